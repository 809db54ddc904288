package api

import (
	"context"
	"io"
	"mime"
	"net/http"
	"reflect"
	"strconv"

	"github.com/danielgtaylor/huma/v2"
)

// A Download is an operation that streams a file. Whatever the file holds, no browser shows it as a page.
type Download[In any] struct {
	path   string
	handle func(context.Context, session, In) (attachment, error)
}

type attachment struct {
	name    string
	size    int64
	content io.ReadCloser
}

const anyBytes = "application/octet-stream"

func defineDownload[In any](id, path, summary string, handle func(context.Context, session, In) (attachment, error)) Download[In] {
	handle = despiteTheDisk(false, handle)
	routes = append(routes, func(api huma.API, server *Server) {
		described := huma.Operation{OperationID: id, Method: http.MethodGet, Path: prefix + path, Summary: summary, Responses: map[string]*huma.Response{
			"200": {Description: "The file", Content: map[string]*huma.MediaType{anyBytes: {Schema: &huma.Schema{Type: "string", Format: "binary"}}}},
		}}
		huma.Register(api, described, func(ctx context.Context, in *In) (*huma.StreamResponse, error) {
			file, err := handle(ctx, server.sessionOf(ctx), *in)
			return &huma.StreamResponse{Body: file.send}, server.httpError(err)
		})
	})
	return Download[In]{prefix + path, handle}
}

func (a attachment) send(response huma.Context) {
	defer a.content.Close()
	response.SetHeader("Content-Type", anyBytes)
	response.SetHeader("Content-Length", strconv.FormatInt(a.size, 10))
	response.SetHeader("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": a.name}))
	response.SetHeader("Content-Security-Policy", "sandbox; default-src 'none'")
	_, _ = io.Copy(response.BodyWriter(), a.content) // The client can tell from the length.
}

// Open starts the download.
func (d Download[In]) Open(ctx context.Context, c *Client, in In) (io.ReadCloser, error) {
	if c.direct != nil {
		file, err := d.handle(ctx, *c.direct, in)
		return file.content, err
	}
	request, err := c.request(ctx, http.MethodGet, d.path, reflect.ValueOf(in))
	if err != nil {
		return nil, err
	}
	response, err := c.do(request)
	if err != nil {
		return nil, err
	}
	return response.Body, nil
}
