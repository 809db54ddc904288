package api

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"path"
	"reflect"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/danielgtaylor/huma/v2"

	"tidebreak/internal/disk"
	"tidebreak/internal/extract"
	"tidebreak/internal/problem"
	"tidebreak/internal/source"
)

const (
	uploadPath    = prefix + "/uploads"
	maxUploadName = 255 // characters, as macOS and Windows count them
)

// An UploadUpdate is one line of an upload's response. The last has the source or the error.
type UploadUpdate struct {
	Progress  string                   `json:"progress,omitempty"`
	Source    *source.Source           `json:"source,omitempty" doc:"Name its id in a message's attachments, within 14 days"`
	Error     string                   `json:"error,omitempty"`
	Code      int                      `json:"code,omitzero" doc:"The HTTP status that the error would have"`
	Encodings []extract.EncodingChoice `json:"encodings,omitempty" doc:"Upload it again with one of these"`
}

func (s session) upload(ctx context.Context, content io.Reader, name, encoding string, progress func(string)) UploadUpdate {
	name = baseName(name)
	added, err := source.Source{}, problem.Invalid.Errorf("An upload needs a name of up to %d characters, such as ?name=report.pdf.", maxUploadName)
	if strings.Trim(name, "./ ") != "" && utf8.RuneCountInString(name) <= maxUploadName {
		if err = s.checkRoom(ctx, 0); err == nil {
			added, err = s.Sources.Add(ctx, s.owner, content, source.Origin{Name: name, Encoding: encoding}, progress)
			_ = s.checkRoom(ctx, added.Size+added.TextSize) // Only now is its size known, and it counts against the next.
		}
	}
	if doubt, ok := errors.AsType[*extract.EncodingError](err); ok {
		return UploadUpdate{Error: err.Error(), Code: problem.Invalid.Status(), Encodings: doubt.Choices}
	} else if err = disk.Explain(err); err != nil {
		return UploadUpdate{Error: err.Error(), Code: problem.KindOf(err).Status()}
	}
	return UploadUpdate{Source: &added}
}

// baseName returns the last part of a path from any system, as one line of valid text.
func baseName(name string) string {
	return path.Base(strings.Map(func(r rune) rune {
		if r == '\\' {
			return '/'
		} else if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, name))
}

// serveUpload stands outside the operations, since both its request and its response are streams.
func (s *Server) serveUpload(w http.ResponseWriter, r *http.Request) {
	if r.ContentLength > source.MaxFile {
		refuse(w, http.StatusRequestEntityTooLarge, source.ErrTooLarge.Error())
		return
	}
	if strings.HasPrefix(strings.ToLower(r.Header.Get("Content-Type")), "multipart/form-data") { // Its wrapping would read as the file's text.
		refuse(w, http.StatusUnsupportedMediaType, "An upload is the file's bytes alone, and not a form. With curl, use --data-binary @FILE.")
		return
	}
	release, err := s.limits.uploads.Take(r.Context(), nil)
	if err != nil {
		return // The client has gone.
	}
	defer release()
	w.Header().Set("Content-Type", "application/x-ndjson")
	send := func(update UploadUpdate) {
		_ = json.NewEncoder(w).Encode(update) // The client has gone.
		_ = http.NewResponseController(w).Flush()
	}
	query := r.URL.Query()
	send(s.sessionOf(r.Context()).upload(r.Context(), r.Body, query.Get("name"), query.Get("encoding"), func(text string) { send(UploadUpdate{Progress: text}) }))
}

// Upload has a file read as a source. Beside an error, the update may offer encodings.
func (c *Client) Upload(ctx context.Context, content io.Reader, name, encoding string, progress func(string)) (last UploadUpdate, err error) {
	if c.direct != nil {
		last = c.direct.upload(ctx, content, name, encoding, progress)
	} else if last, err = c.uploadRemotely(ctx, content, url.Values{"name": {name}, "encoding": {encoding}}, progress); err != nil {
		return last, err
	}
	if last.Source == nil {
		err = problem.OfStatus(last.Code).Errorf("%s", last.Error)
	}
	return last, err
}

func (c *Client) uploadRemotely(ctx context.Context, content io.Reader, query url.Values, progress func(string)) (UploadUpdate, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url+uploadPath+"?"+query.Encode(), io.NopCloser(content))
	if err != nil {
		return UploadUpdate{}, err
	}
	request.Header = c.header()
	response, err := c.do(request)
	if err != nil {
		return UploadUpdate{}, err
	}
	defer response.Body.Close()
	for lines := json.NewDecoder(response.Body); ; {
		var update UploadUpdate
		if err := lines.Decode(&update); err != nil {
			return update, c.unreachable(err)
		} else if update.Progress == "" {
			return update, nil
		}
		progress(update.Progress)
	}
}

func describeUpload(document *huma.OpenAPI) {
	text := &huma.Schema{Type: huma.TypeString}
	document.AddOperation(&huma.Operation{
		OperationID: "upload", Method: http.MethodPost, Path: uploadPath, Summary: "Have a file read, to attach it to a message",
		Parameters:  []*huma.Param{{Name: "name", In: "query", Required: true, Schema: text}, {Name: "encoding", In: "query", Schema: text}},
		RequestBody: &huma.RequestBody{Required: true, Content: map[string]*huma.MediaType{anyBytes: {Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}}}},
		Responses: map[string]*huma.Response{"200": {Description: "One update a line", Content: map[string]*huma.MediaType{
			"application/x-ndjson": {Schema: document.Components.Schemas.Schema(reflect.TypeFor[UploadUpdate](), true, "")},
		}}},
	})
}
