package api

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"reflect"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"tidebreak/internal/loopback"
	"tidebreak/internal/problem"
	"tidebreak/internal/team/users"
)

// A Client calls operations, in this process or on a server.
type Client struct {
	direct     *session
	url, token string
}

// Direct returns a client that acts as the operator, with no HTTP in between.
func (s *Server) Direct() *Client { return &Client{direct: new(s.as(caller{user: users.Operator()}))} }

// ServerURL reads an address to which a token may be sent. Its errors don't quote it, since it may be a sign-in link.
func ServerURL(address string) (*url.URL, error) {
	parsed, err := url.Parse(address)
	switch {
	case err != nil || parsed.Hostname() == "" || parsed.User != nil || parsed.Scheme != "http" && parsed.Scheme != "https":
		return nil, problem.Invalid.Errorf("That is not a Tidebreak's address. Use the one that `tidebreak serve` prints, such as http://127.0.0.1:7460.")
	case parsed.Scheme == "http" && !loopback.Is(parsed.Hostname()):
		return nil, problem.Invalid.Errorf("Your work would cross the network unencrypted to %s. Use https, or a tunnel: `ssh -L 7470:127.0.0.1:7460 %s`, and then http://127.0.0.1:7470.", parsed.Host, parsed.Hostname())
	}
	return parsed, nil
}

// Remote returns a client of the server at an address.
func Remote(address, token string) (*Client, error) {
	switch _, err := ServerURL(address); {
	case err != nil:
		return nil, err
	case token == "":
		return nil, problem.Invalid.Errorf("Set TIDEBREAK_TOKEN to an API token, or to the token in the server's listen.json.")
	}
	return &Client{url: strings.TrimRight(address, "/"), token: token}, nil
}

// Call performs the operation.
func (op Operation[In, Out]) Call(ctx context.Context, c *Client, in In) (out Out, err error) {
	if c.direct != nil {
		return op.handle(ctx, *c.direct, in)
	}
	request, err := c.request(ctx, op.method, op.path, reflect.ValueOf(in))
	if err != nil {
		return out, err
	}
	response, err := c.do(request)
	if err != nil {
		return out, err
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusNoContent {
		return out, nil
	}
	return out, json.NewDecoder(response.Body).Decode(&out)
}

// do returns only a response that reports success.
func (c *Client) do(request *http.Request) (*http.Response, error) {
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, c.unreachable(err)
	} else if response.StatusCode >= http.StatusMultipleChoices {
		defer response.Body.Close()
		return nil, c.refusal(response)
	}
	return response, nil
}

// request reads the same field tags as the server does.
func (c *Client) request(ctx context.Context, method, path string, in reflect.Value) (*http.Request, error) {
	query, header := url.Values{}, c.header()
	var body io.Reader
	for field, value := range in.Fields() {
		text := fmt.Sprint
		switch name := field.Tag.Get("path"); {
		case field.Name == "Body":
			encoded, err := json.Marshal(value.Interface())
			if err != nil {
				return nil, err
			}
			body = bytes.NewReader(encoded)
			header.Set("Content-Type", "application/json")
		case name != "":
			if strings.Trim(text(value), ".") == "" {
				return nil, problem.NotFound.Errorf("There is no %s %q.", name, value)
			}
			path = strings.Replace(path, "{"+name+"}", url.PathEscape(text(value)), 1)
		case value.IsZero():
		case field.Tag.Get("query") != "":
			query.Set(field.Tag.Get("query"), text(value))
		default:
			header.Set(field.Tag.Get("header"), text(value))
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, c.url+path, body)
	if err != nil {
		return nil, err
	}
	request.Header, request.URL.RawQuery = header, query.Encode()
	return request, nil
}

func (c *Client) header() http.Header { return http.Header{"Authorization": {"Bearer " + c.token}} }

func (c *Client) unreachable(err error) error {
	return problem.Unavailable.Errorf("The server at %s did not answer (%w). Check that `tidebreak serve` is running there.", c.url, err)
}

// refusal turns a response back into the problem that caused it.
func (c *Client) refusal(response *http.Response) error {
	var body huma.ErrorModel
	if json.NewDecoder(response.Body).Decode(&body) != nil || body.Detail == "" {
		return fmt.Errorf("%s answered %s. Check that it is a Tidebreak server of this version.", c.url, response.Status)
	}
	lines := []string{body.Detail}
	for _, detail := range body.Errors {
		lines = append(lines, detail.Location+": "+detail.Message)
	}
	return problem.OfStatus(response.StatusCode).Errorf("%s", strings.Join(lines, "\n"))
}
