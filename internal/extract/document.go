package extract

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"tidebreak/internal/problem"
)

// Info is what is known of a document as a whole.
type Info struct {
	Kind   string      `json:"kind" enum:"pdf,document,slides,table,page,text,image"`
	Title  string      `json:"title,omitempty"`
	Pages  int         `json:"pages,omitzero"`
	Slides int         `json:"slides,omitzero"`
	Lines  int         `json:"lines,omitzero"`
	Sheets []SheetInfo `json:"sheets,omitempty"`
	// Pictures are the pages that have no text, or for an image just 1.
	Pictures []int    `json:"pictures,omitempty"`
	Notes    []string `json:"notes,omitempty" doc:"Whatever was left out or changed in reading"`
}

// SheetInfo describes one sheet.
type SheetInfo struct {
	Name    string `json:"name"`
	Rows    int    `json:"rows" doc:"The number of its last row"`
	Columns int    `json:"columns"`
	Header  int    `json:"header,omitzero" doc:"The row that names its columns"`
	Hidden  bool   `json:"hidden,omitzero"`
}

// Options say how to read a file.
type Options struct {
	Name     string       // by whose extension its format is told, where its content doesn't tell
	URL      string       // set for a web page, of which only the readable part is kept
	Encoding string       // of text, if the user or a server has named one
	Cache    string       // a directory for what speeds up later runs
	Progress func(string) `json:"-"` // optional
	// ForDisplay keeps a Word document's bold and italics.
	ForDisplay bool
}

// An EncodingError says that text is not UTF-8, and shows it in the encodings that it may be in.
type EncodingError struct {
	Message string
	Choices []EncodingChoice
}

// An EncodingChoice is how the doubtful part of a text reads in one encoding.
type EncodingChoice struct {
	Encoding string `json:"encoding"`
	Name     string `json:"name" doc:"Such as: Western European"`
	Preview  string `json:"preview"`
}

func (e *EncodingError) Error() string { return e.Message }

// Unwrap makes it a problem with the request.
func (e *EncodingError) Unwrap() error { return refuse("%s", e.Message) }

var errEmpty = refuse("The file is empty. Check that it was saved or downloaded in full.")

func refuse(format string, args ...any) error { return problem.Invalid.Errorf(format, args...) }

func damaged(what string, cause error) error {
	if problem.KindOf(cause) != problem.Unexpected {
		return cause
	}
	return refuse("The file is damaged, or is not %s (%.200s). Save or download it again.", what, cause.Error())
}

// A reading is one pass over one file.
type reading struct {
	Options
	info    Info
	file    *io.SectionReader
	out     io.Writer // takes one part a write
	scratch string    // only a child has one
}

// open returns the file from its start.
func (r *reading) open() *io.SectionReader { return io.NewSectionReader(r.file, 0, r.file.Size()) }

func (r *reading) note(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(r.info.Notes, text) {
		r.info.Notes = append(r.info.Notes, text)
	}
}

func (r *reading) progress(format string, args ...any) {
	if r.Progress != nil {
		r.Progress(fmt.Sprintf(format, args...))
	}
}

// Document writes a file's parts to out with [WritePart]. Its errors are problems that name the cause.
func Document(ctx context.Context, path string, out io.Writer, options Options) (Info, error) {
	file, content, err := openFile(path)
	if err != nil {
		return Info{}, err
	}
	defer file.Close() //nolint:errcheck // It was only read.
	r := &reading{Options: options, file: content, out: untilDone{ctx, out}}
	format, err := r.format()
	switch {
	case err != nil:
	case format == "text":
		err = r.text()
	case format == "csv":
		err = r.delimited()
	default:
		return inChild[Info](ctx, job{Task: format, Options: options}, file, out, documentLimits)
	}
	return r.info, err
}

// Picture returns a page of a PDF, or an image, as a PNG or JPEG that is upright and scaled to what every provider takes.
func Picture(ctx context.Context, path string, page int, options Options) ([]byte, error) {
	file, content, err := openFile(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // It was only read.
	format, err := (&reading{Options: options, file: content}).format()
	if err != nil {
		return nil, err
	}
	if format != "pdf" && format != "image" {
		return nil, refuse("Only an image or a page of a PDF can be shown as a picture. Read this file as text.")
	}
	return inChild[[]byte](ctx, job{Task: format + " picture", Options: options, Page: page}, file, io.Discard, pictureLimits)
}

func openFile(path string) (*os.File, *io.SectionReader, error) {
	stat, err := os.Stat(path) // Opening a pipe would block.
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil, problem.NotFound.Errorf("There is no file %s. Check its name.", path)
	case err == nil && !stat.Mode().IsRegular():
		return nil, nil, refuse("%s is a folder, a pipe or a device. Name a file.", path)
	}
	var file *os.File
	if err == nil {
		file, err = os.Open(path)
	}
	if err != nil {
		return nil, nil, refuse("The file can't be opened: %w. Check its permissions.", err)
	}
	return file, io.NewSectionReader(file, 0, stat.Size()), nil
}

// untilDone stops a reading in this process when its context ends.
type untilDone struct {
	ctx context.Context
	out io.Writer
}

func (u untilDone) Write(p []byte) (int, error) {
	if err := u.ctx.Err(); err != nil {
		return 0, err
	}
	return u.out.Write(p)
}
