package formats

import "errors"

// Every error from this package matches one of these under [errors.Is].
var (
	ErrInvalid     = errors.New("not a valid bitmap")
	ErrRange       = errors.New("member out of range")
	ErrUnsupported = errors.New("unsupported")
)
