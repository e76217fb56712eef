package udf

import (
	"runtime/debug"
	"sync"
	"time"

	"github.com/chroaring/chroaring/formats"
	"github.com/chroaring/chroaring/internal/pages"
)

// Our choices, but for Linux's default pipe size.
const (
	idleAfter     = 3 * time.Second
	busyPipeBytes = 1 << 20
	idlePipeBytes = 64 << 10
	maxKeptInput  = 64 << 20
)

// idleWatch gives memory back between chunks. A worker cannot exit to do so:
// the next query to borrow it would fail.
//
// Pipes shrink too. Linux allows each user 64 MiB of them by default, and past
// that gives the server's new pipes only a page or two.
type idleWatch struct {
	worker *worker
	pipes  [2]any
	timer  *time.Timer

	mutex     sync.Mutex
	resting   bool
	widePipes bool
	buffer    []byte // the worker's input, as it was when the chunk ended
}

func newIdleWatch(w *worker, in, out any) *idleWatch {
	watch := &idleWatch{worker: w, pipes: [2]any{in, out}}
	watch.timer = time.AfterFunc(idleAfter, watch.release)
	return watch
}

// wake starts a chunk.
func (i *idleWatch) wake() {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	i.resting = false
	i.setPipes(true)
}

// rest ends a chunk.
func (i *idleWatch) rest() {
	in := &i.worker.in
	i.mutex.Lock()
	// A server waits for each answer, so input is left only if fed from a file.
	i.resting, i.buffer = in.at == in.end, in.buffer
	i.mutex.Unlock()
	// A stream of small queries must not keep a huge blob's memory.
	if in.largest > maxKeptInput {
		i.release()
	}
	in.largest = 0
	i.timer.Reset(idleAfter)
}

func (i *idleWatch) release() {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	if !i.resting {
		return
	}
	// The worker may be reading the next chunk into the window just now.
	pages.Drop(i.buffer[min(len(i.buffer), 2*windowBytes):])
	pages.Drop(i.worker.lender.ring)
	i.worker.bitmap = new(formats.Bitmap)
	debug.FreeOSMemory()
	i.setPipes(false)
}

func (i *idleWatch) stop() {
	i.timer.Stop()
	i.mutex.Lock()
	defer i.mutex.Unlock()
	i.resting = false
}

func (i *idleWatch) setPipes(wide bool) {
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
