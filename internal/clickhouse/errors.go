package clickhouse

import (
	"errors"
	"slices"
	"strings"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/ch-go/proto"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/lazy"
)

// Error is a failed query.
type Error struct {
	Code    proto.Error // 0 if the server did not answer
	Message string
}

func (e *Error) Error() string { return e.Message }

// AccessDenied is a code that ch-go has no name for.
const AccessDenied proto.Error = 497

// IsCode reports whether err is an answer from the server with one of the codes.
func IsCode(err error, codes ...proto.Error) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && slices.Contains(codes, failure.Code)
}

// IsRefusal reports whether err is the server's answer, and not a lost connection.
func IsRefusal(err error) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && failure.Code != 0
}

// Readers of files report a memory limit under codes of their own.
var outOfMemory = lazy.Regexp(`(?i)out of memory|memory limit|bad_alloc`)

// IsOutOfMemory reports whether a query failed for lack of memory.
func IsOutOfMemory(err error) bool { return IsRefusal(err) && outOfMemory().MatchString(err.Error()) }

// IsLost reports whether the server went away, so that another try may succeed.
func IsLost(err error) bool { return IsCode(err, 0) }

// IsOutage reports whether another node or the keeper went away, or did not answer in time.
func IsOutage(err error) bool {
	return IsCode(err, proto.ErrKeeperException, proto.ErrNoZookeeper, proto.ErrTableIsReadOnly, proto.ErrAllConnectionTriesFailed, proto.ErrNetworkError,
		proto.ErrSocketTimeout, proto.ErrUnfinished, proto.ErrUnknownStatusOfInsert)
}

var errStalled = &Error{Message: "the connection to the server has stalled: it stays open, but no answer comes"}

func explainLostConnection(failure *Error) error {
	if failure.Code == 0 {
		failure.Message = "the connection to the server was lost (" + failure.Message + "). If the network is sound, the server has crashed or was stopped; its log says why"
	}
	return failure
}

// hidden is the texts to keep out of errors, longest first.
type hidden []string

func (h hidden) with(secrets []string) hidden {
	for _, secret := range secrets {
		if secret != "" {
			h = append(h, secret, chsql.Escape(secret))
		}
	}
	slices.SortFunc(h, func(a, b string) int { return len(b) - len(a) })
	return h
}

// clean keeps the text alone, so that nothing can unwrap its way to a secret.
func (h hidden) clean(err error) *Error {
	failure := &Error{Message: err.Error()}
	if exception, ok := ch.AsException(err); ok {
		failure.Code, failure.Message = exception.Code, strings.TrimPrefix(exception.Message, "DB::Exception: ")
		// After these, the server quotes its stack or our whole query.
		for _, tail := range []string{"Stack trace", ": while executing 'FUNCTION", " in scope ", " In scope "} {
			failure.Message, _, _ = strings.Cut(failure.Message, tail)
		}
	}
	for _, secret := range h {
		failure.Message = strings.ReplaceAll(failure.Message, secret, "[HIDDEN]")
	}
	return failure
}
