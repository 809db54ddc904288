// Package sources has the tools that read and search documents, and checks what a model cites.
// A file within a chat's reach becomes one of its sources when it is first read or cited.
package sources

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"tidebreak/internal/blob"
	"tidebreak/internal/extract"
	"tidebreak/internal/permit"
	"tidebreak/internal/source"
	"tidebreak/internal/tool"
	"tidebreak/internal/tool/files"
)

// A Shelf gives chats their sources. It is the data folder's path.
type Shelf string

func (sh Shelf) store() source.Store { return source.Store(sh) }

// Tools returns read_source and search_sources.
func (sh Shelf) Tools() []tool.Tool {
	return []tool.Tool{
		tool.New("read_source", `Read a source by its id, or a document (PDF, Office, CSV, HTML, image) by its path. at is a place such as "page 3", "pages 3-", "lines 1-80" or "Sheet1!A1:F50".`,
			`{"type":"object","properties":{"source":{"type":"string"},"at":{"type":"string"},"pictures":{"type":"boolean","description":"Also see the PDF's pages"},`+
				`"encoding":{"type":"string"}},"required":["source"],"additionalProperties":false}`, sh.prepareRead),
		tool.New("search_sources", "Find words in all sources, or in one by its id or path.",
			`{"type":"object","properties":{"query":{"type":"string"},"source":{"type":"string"}},"required":["query"],"additionalProperties":false}`, sh.prepareSearch),
	}
}

var documents = strings.Fields(".pdf .docx .pptx .xlsx .xlsm .doc .ppt .xls .odt .ods .odp .png .jpg .jpeg .gif .webp .bmp .tif .tiff .heic")

// WithDocuments makes read_file, among some tools, read what isn't text as read_source does.
func (sh Shelf) WithDocuments(tools []tool.Tool) []tool.Tool {
	readFile := &tools[slices.IndexFunc(tools, func(t tool.Tool) bool { return t.Name == "read_file" })]
	asText := readFile.Prepare
	readFile.Prepare = func(ctx context.Context, env tool.Env, raw json.RawMessage) (tool.Prepared, error) {
		var args struct{ Path string }
		if json.Unmarshal(raw, &args) != nil || !slices.Contains(documents, strings.ToLower(filepath.Ext(args.Path))) {
			return asText(ctx, env, raw)
		}
		found, err := sh.file(env, args.Path, "")
		return sh.reading(env, found, readArgs{}), err
	}
	return tools
}

// A finding is a source that a model has named, which may not have been read yet.
type finding struct {
	label string
	get   func(context.Context) (source.Source, error)
}

// find takes an id, a web address or the name of an attachment, and else a path, which is read as it is now.
func (sh Shelf) find(env tool.Env, name, encoding string) (finding, error) {
	for _, s := range slices.Backward(env.Sources) {
		if s.ID == name || s.URL == name && name != "" || s.Path == "" && s.Name == name {
			return finding{s.Name, func(context.Context) (source.Source, error) { return s, nil }}, nil
		}
	}
	if source.IsID(name) {
		return finding{}, fmt.Errorf("This chat has no source %s.", name)
	}
	return sh.file(env, name, encoding)
}

func (sh Shelf) file(env tool.Env, name, encoding string) (finding, error) {
	f, err := files.Find(string(sh), env, name)
	if err != nil {
		return finding{}, err
	}
	return finding{f.Label(), func(ctx context.Context) (source.Source, error) {
		content, err := f.Open()
		if err != nil {
			return source.Source{}, err
		}
		defer content.Close() //nolint:errcheck // It was only read.
		if info, err := content.Stat(); err == nil && info.Size() > source.MaxFile {
			return source.Source{}, source.ErrTooLarge
		}
		if s, err := unchanged(env, content, f.Path(), encoding); s.ID != "" || err != nil {
			return s, err
		}
		s, err := sh.store().Add(ctx, env.Owner, content, source.Origin{Name: filepath.Base(f.Path()), Path: f.Path(), Encoding: encoding}, env.Progress)
		if doubt, ok := errors.AsType[*extract.EncodingError](err); ok {
			choices, _ := json.Marshal(doubt.Choices) // They are strings.
			return s, fmt.Errorf("%w Call read_source with the encoding in which this reads right, or ask the user: %s", err, choices)
		} else if err != nil {
			return s, err
		}
		return s, sh.store().Keep(env.Owner, s, env.Blobs)
	}}, nil
}

// unchanged returns the chat's source for a file, if it has one of this content, so that paging through it copies nothing.
func unchanged(env tool.Env, content io.ReadSeeker, path, encoding string) (source.Source, error) {
	for _, s := range slices.Backward(env.Sources) {
		if s.Path != path || s.Encoding != encoding {
			continue
		}
		if name, _, err := blob.NameOf(content); err != nil || name == s.Blob {
			return s, err
		}
		break
	}
	_, err := content.Seek(0, io.SeekStart)
	return source.Source{}, err
}

type readArgs struct {
	Source, At, Encoding string
	Pictures             bool
}

func (sh Shelf) prepareRead(_ context.Context, env tool.Env, args readArgs) (tool.Prepared, error) {
	found, err := sh.find(env, args.Source, args.Encoding)
	return sh.reading(env, found, args), err
}

func (sh Shelf) reading(env tool.Env, found finding, args readArgs) tool.Prepared {
	read := sh.store().Read
	if args.Pictures {
		read = sh.store().Look
	}
	return tool.Prepared{
		Summary: strings.TrimSuffix(fmt.Sprintf("Read %s, %.60s", found.label, args.At), ", "), Action: permit.Action{Class: permit.Read},
		Run: func(ctx context.Context) (tool.Result, error) {
			s, err := found.get(ctx)
			if err != nil {
				return tool.Result{}, source.DefusedError(err)
			}
			reading, err := read(ctx, env.Blobs, s, args.At)
			return tool.Result{Text: source.Defused(reading.Text), Images: reading.Pictures, Sources: unknown(env, s)}, source.DefusedError(err)
		},
	}
}

// unknown returns the source if the chat doesn't have it yet.
func unknown(env tool.Env, s source.Source) []source.Source {
	if slices.ContainsFunc(env.Sources, func(had source.Source) bool { return had.ID == s.ID }) {
		return nil
	}
	return []source.Source{s}
}

func (sh Shelf) prepareSearch(_ context.Context, env tool.Env, args struct{ Query, Source string }) (_ tool.Prepared, err error) {
	found := finding{label: "the sources"}
	if args.Source != "" {
		found, err = sh.find(env, args.Source, "")
	}
	return tool.Prepared{
		Summary: fmt.Sprintf("Search %s for %.80q", found.label, args.Query), Action: permit.Action{Class: permit.Read},
		Run: func(ctx context.Context) (result tool.Result, err error) {
			searched := env.Sources
			if found.get != nil {
				s, err := found.get(ctx)
				if err != nil {
					return result, source.DefusedError(err)
				}
				searched, result.Sources = []source.Source{s}, unknown(env, s)
			}
			hits, total, err := source.Search(ctx, env.Blobs, searched, args.Query)
			result.Text = source.Defused(describe(searched, hits, total))
			return result, err
		},
	}, err
}

func describe(searched []source.Source, hits []source.Hit, total int) string {
	if len(searched) == 0 {
		return "This chat has no source yet. Give a document's path as source, or use search_files."
	}
	var text strings.Builder
	fmt.Fprintf(&text, "Places with any of the words: %d. The best %d:\n", total, len(hits))
	for _, hit := range hits {
		fmt.Fprintf(&text, "- %s (%s), %s: %s\n", hit.Source, hit.Name, hit.At, hit.Snippet)
	}
	for _, s := range searched {
		if len(s.Pictures) > 0 {
			fmt.Fprintf(&text, "[%s has pictures without text, which were not searched. See them with read_source.]\n", s.ID)
		}
	}
	return text.String()
}

// cited is what a name stands for now, or else what was last read there: a file may be renamed between being read and being cited.
func (sh Shelf) cited(ctx context.Context, env tool.Env, name string) (s source.Source, err error) {
	found, err := sh.find(env, name, "")
	if err == nil {
		s, err = found.get(ctx)
	}
	for _, had := range slices.Backward(env.Sources) {
		if err != nil && name != "" && had.Path == name {
			return had, nil
		}
	}
	return s, err
}

// maxChecked bounds the work that one text can ask for.
const maxChecked = 5000

// Cite puts marks in place of the references in some texts, and checks each. It also returns the files that became sources by being cited.
func (sh Shelf) Cite(ctx context.Context, env tool.Env, texts []string) (marked []string, citations []source.Citation, added []source.Source) {
	var marks source.Marks
	for _, text := range texts {
		marked = append(marked, marks.All(text))
	}
	named := map[string]func() (source.Source, error){}
	for i, r := range marks.References {
		if named[r.Source] == nil {
			named[r.Source] = sync.OnceValues(func() (source.Source, error) {
				s, err := sh.cited(ctx, env, r.Source)
				if err == nil {
					added = append(added, unknown(env, s)...)
				}
				return s, err
			})
		}
		c := source.Citation{Name: fmt.Sprintf("%.100s", r.Source), At: r.At, Quote: r.Quote, Problem: "This chat has no such source."}
		if i >= maxChecked {
			c.Problem = fmt.Sprintf("Only the first %d citations are checked.", maxChecked)
		} else if s, err := named[r.Source](); err == nil {
			c = s.Check(ctx, env.Blobs, r)
		}
		citations = append(citations, c)
	}
	return marked, citations, added
}
