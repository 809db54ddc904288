package problem

import "net/http"

var statuses = map[Kind]int{
	Unexpected:  http.StatusInternalServerError,
	Invalid:     http.StatusUnprocessableEntity,
	NotFound:    http.StatusNotFound,
	Conflict:    http.StatusConflict,
	Unavailable: http.StatusServiceUnavailable,
	TooMany:     http.StatusTooManyRequests,
	Forbidden:   http.StatusForbidden,
	DiskFull:    http.StatusInsufficientStorage,
}

// Status returns the HTTP status of a kind.
func (k Kind) Status() int { return statuses[k] }

// OfStatus returns the kind that an HTTP status stands for.
func OfStatus(status int) Kind {
	for kind, s := range statuses {
		if s == status {
			return kind
		}
	}
	return Unexpected
}
