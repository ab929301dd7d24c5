package ops

import (
	"fmt"
	"strconv"

	"github.com/toise/toise/extension/toiseextension/internal/query"
)

// RefusalError is an error that the caller can mend. Its text is one plain sentence that says how.
type RefusalError struct {
	Reason Reason
	cause  error
}

// Reason classifies a RefusalError, for transports that have status codes.
type Reason uint8

// The reasons.
const (
	Invalid Reason = iota
	NotFound
	TooSlow
)

func (r *RefusalError) Error() string { return r.cause.Error() }

func (r *RefusalError) Unwrap() error { return r.cause }

func refuse(reason Reason, format string, args ...any) error {
	return &RefusalError{reason, fmt.Errorf(format, args...)}
}

func invalid(format string, args ...any) error { return refuse(Invalid, format, args...) }

// quote shows a caller's text in an error, without letting it run on.
func quote(text string) string { return strconv.Quote(query.Clip(text, 200)) }
