package pipe

import (
	"runtime/debug"
	"sync"
	"time"

	"github.com/chroaring/chroaring/internal/pages"
)

// idleAfter is our choice.
const idleAfter = 3 * time.Second

// IdleWatch gives memory back between chunks. A worker cannot exit to do so:
// the next query to borrow it would fail.
//
// Pipes shrink too. Linux allows each user 64 MiB of them by default, and past
// that gives the server's new pipes only a page or two.
type IdleWatch struct {
	pipes   []any
	dropOwn func()
	timer   *time.Timer

	mutex     sync.Mutex
	resting   bool
	widePipes bool
	spare     []byte
}

// NewIdleWatch watches those of the streams that are pipes. dropOwn lets go of
// the caller's buffers. It runs only between Rest and Wake, on any goroutine.
func NewIdleWatch(dropOwn func(), streams ...any) *IdleWatch {
	watch := &IdleWatch{pipes: streams, dropOwn: dropOwn}
	watch.timer = time.AfterFunc(idleAfter, watch.Release)
	return watch
}

// Wake starts a chunk.
func (i *IdleWatch) Wake() {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	i.resting = false
	i.setPipes(true)
}

// Rest ends a chunk. spare is mapped memory whose content is no longer needed.
func (i *IdleWatch) Rest(spare []byte) {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	i.resting, i.spare = true, spare
	i.timer.Reset(idleAfter)
}

// Release gives memory back now, unless a chunk is under way.
func (i *IdleWatch) Release() {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	if !i.resting {
		return
	}
	pages.Drop(i.spare)
	i.dropOwn()
	debug.FreeOSMemory()
	i.setPipes(false)
}

// Stop ends the watch. No memory is touched once it has returned.
func (i *IdleWatch) Stop() {
	i.timer.Stop()
	i.mutex.Lock()
	defer i.mutex.Unlock()
	i.resting = false
}

func (i *IdleWatch) setPipes(wide bool) {
	if wide == i.widePipes {
		return
	}
	size := idlePipeBytes
	if i.widePipes = wide; wide {
		size = busyPipeBytes
	}
	for _, pipe := range i.pipes {
		resizePipe(pipe, size)
	}
}
