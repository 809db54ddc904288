package stream

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"

	"tidebreak/internal/model"
	"tidebreak/internal/problem"
)

const (
	maxErrorBody = 64 << 10
	maxMessage   = 2000 // bytes of an error's message
	// A shorter key is a placeholder, and hiding it would garble the message.
	minSecretKey = 4
)

// Transient formats the error of an attempt that is worth repeating.
func Transient(format string, args ...any) error {
	return &model.Error{Message: fmt.Sprintf(format, args...), Transient: true}
}

// Final formats the error of an attempt that would only fail again.
func Final(format string, args ...any) error {
	return &model.Error{Message: fmt.Sprintf(format, args...)}
}

// Reported returns the error for an event in which the provider gave up.
func Reported(event []byte) error { return report(event) }

// A report is an error event, which explain diagnoses.
type report string

func (r report) Error() string { return string(r) }

const rephrase = "Rephrase the request, start a new chat, or choose another model."

// Declined returns the error for a reply that the model or a filter withheld.
func Declined(reason string) error {
	reason = sentence(cmp.Or(strings.TrimSpace(reason), "the provider's content filter stopped it"))
	return &model.Error{Message: "The model declined to answer: " + reason + " " + rephrase, Declined: true}
}

// explain turns whatever ended an exchange into what the caller is promised.
func (s Server) explain(ctx context.Context, cause, err error) error {
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if event, ok := errors.AsType[report](err); ok {
		body := []byte(event)
		err = s.diagnose("The provider failed in the middle of its reply: "+cmp.Or(wordsOf(body), "it gave no reason"), statusIn(body), body)
	}
	failure, known := errors.AsType[*model.Error](err)
	_, answered := errors.AsType[statusError](err)
	switch {
	case errors.Is(cause, errStalled) && !answered:
		failure = &model.Error{Transient: true, Message: s.BaseURL +
			" went silent for too long. If the model is only slow, set TIDEBREAK_MODEL_TIMEOUT to a longer wait, such as 30m."}
	case !known:
		failure = &model.Error{Transient: true, Message: fmt.Sprintf("The connection to %s broke in the middle of the reply: %v.", s.BaseURL, err)}
	}
	failure.Message = s.presentable(failure.Message)
	return failure
}

// Presented is for a failure that an adapter finds after the exchange.
func (s Server) Presented(err error) error { return s.explain(context.Background(), nil, err) }

// presentable makes a server's words fit to store and to print.
func (s Server) presentable(message string) string {
	if len(s.Key) >= minSecretKey {
		message = strings.ReplaceAll(message, s.Key, "[key]")
	}
	if len(message) > maxMessage { // The remedy is at the end.
		message = message[:maxMessage*3/4] + " … " + message[len(message)-maxMessage/4:]
	}
	words := strings.FieldsFunc(strings.ToValidUTF8(message, ""), func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	return strings.Join(words, " ")
}

func (s Server) unreachable(err error) error {
	if problem.KindOf(err) == problem.Forbidden {
		return Final("%v. Choose a provider with a public address.", err)
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return Final("The certificate of %s is not trusted: %v. Check the address, or add its authority to this system's.", s.BaseURL, err)
	}
	if _, ok := errors.AsType[tls.RecordHeaderError](err); ok {
		return Final("%s does not speak HTTPS. If it is a local server, its address starts with http://.", s.BaseURL)
	}
	return Transient("%s can't be reached: %v. Check the network, and that the server is running at that address.", s.BaseURL, err)
}

func (s Server) notAStream(kind string, body []byte) error {
	if reason := messageIn(body); reason != "" {
		return Final("%s answered with an error in place of a reply: %s %s", s.BaseURL, sentence(reason), s.checkAddress())
	}
	return Final("%s answered with %s, not an event stream. It must be a model's API that can stream. %s",
		s.BaseURL, cmp.Or(kind, "something else"), s.checkAddress())
}

// A statusError is a failure that the server stated in its status line.
type statusError struct{ failure *model.Error }

func (e statusError) Error() string { return e.failure.Message }
func (e statusError) Unwrap() error { return e.failure }

func (s Server) refused(res *http.Response, body []byte) error {
	message := fmt.Sprintf("%s answered %s", s.BaseURL, strings.TrimSpace(res.Status))
	if words := wordsOf(body); words != "" {
		message += ": " + words
	}
	failure := s.diagnose(message, res.StatusCode, body)
	if res.StatusCode/100 == 3 {
		failure.Message += fmt.Sprintf(" It points to %q, and redirects are not followed. %s", res.Header.Get("Location"), s.checkAddress())
	}
	if should, err := strconv.ParseBool(res.Header.Get("X-Should-Retry")); err == nil && !failure.TooLong {
		failure.Transient = should
	}
	failure.RetryAfter = cmp.Or(retryAfter(res.Header), failure.RetryAfter)
	return statusError{failure}
}

func (s Server) checkAddress() string {
	return fmt.Sprintf("Check the address: those of Anthropic, Gemini and Ollama have no version, and most others end in /v1. "+
		"Change it in Settings → Models, or with `tidebreak provider set %s --base-url URL`.", s.Provider)
}

func retryAfter(header http.Header) time.Duration {
	after := header.Get("Retry-After")
	for _, text := range []string{header.Get("Retry-After-Ms") + "ms", after + "s"} {
		if wait, err := time.ParseDuration(text); err == nil {
			return max(wait, 0)
		}
	}
	if date, err := http.ParseTime(after); err == nil {
		return max(time.Until(date), 0)
	}
	return 0
}

// wordsOf returns what a server has to say in an error's body. A web page says nothing.
func wordsOf(body []byte) string {
	if body = bytes.TrimSpace(body); bytes.HasPrefix(body, []byte("<")) {
		return ""
	}
	return cmp.Or(messageIn(body), string(body))
}

// messageIn finds the message in the shapes that servers give their errors.
func messageIn(body jsontext.Value) string {
	var text string
	var list []jsontext.Value
	var object struct {
		Error   jsontext.Value `json:"error"`
		Message jsontext.Value `json:"message"`
		Detail  jsontext.Value `json:"detail"`
	}
	switch kind := body.Kind(); {
	case kind == '"' && Decode(body, &text) == nil:
		return text
	case kind == '[' && Decode(body, &list) == nil && len(list) > 0 && list[0].Kind() == '{':
		return messageIn(list[0])
	case kind == '{' && Decode(body, &object) == nil:
		return cmp.Or(messageIn(object.Message), messageIn(object.Error), messageIn(object.Detail))
	}
	return ""
}

func sentence(text string) string {
	if text = strings.TrimSpace(text); strings.TrimRight(text, ".!?") == text {
		return text + "."
	}
	return text
}
