package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"tidebreak/internal/api"
	"tidebreak/internal/problem"
	"tidebreak/internal/source"
)

// chatSourceCommands are about the sources that a chat has.
func (a *app) chatSourceCommands() []*cobra.Command {
	return []*cobra.Command{
		listing(a, "list CHAT", "List a chat's sources", table[source.Source]{
			empty: "It has no source. Attach one with --file.", header: "ID\tNAME\tHOLDS",
			row: func(s source.Source) []string {
				return []string{s.ID, strings.TrimSpace(s.Name + " " + s.URL), s.Extent()}
			},
		}, func(ctx context.Context, args []string) ([]source.Source, error) {
			return api.ListSources.Call(ctx, a.client, api.ChatRef{Chat: args[0]})
		}),
		listing(a, "search CHAT TEXT", "Find words in a chat's sources", table[source.Hit]{
			empty: "No source has any of those words.", header: "ID\tNAME\tAT\tTEXT",
			row: func(h source.Hit) []string { return []string{h.Source, h.Name, h.At, h.Snippet} },
		}, func(ctx context.Context, args []string) ([]source.Hit, error) {
			return api.SearchSources.Call(ctx, a.client, api.SourceQuery{Chat: args[0], Query: args[1]})
		}),
		a.command("show CHAT SOURCE PLACE", "Print a place that was cited, such as \"page 3\"", a.showPlace),
	}
}

func (a *app) showPlace(ctx context.Context, args []string) error {
	sources, err := api.ListSources.Call(ctx, a.client, api.ChatRef{Chat: args[0]})
	if i := slices.IndexFunc(sources, func(s source.Source) bool { return s.Name == args[1] }); i >= 0 {
		args[1] = sources[i].ID // A footnote gives the name.
	} else if err != nil {
		return err
	}
	open, err := api.GetPassage.Call(ctx, a.client, api.PlaceRef{Chat: args[0], Source: args[1], At: args[2]})
	if err == nil {
		_, err = open.Source.Find(args[2])
	}
	if err != nil {
		return err
	}
	for _, u := range open.Units {
		if u.Number >= open.Spot.From && u.Number <= open.Spot.To {
			a.out.exact(strconv.Itoa(u.Number) + ": " + u.Text + strings.Join(u.Cells, " | "))
		}
	}
	if open.Later != "" && open.Units[len(open.Units)-1].Number < open.Spot.To {
		a.log.line(dim, "There is more from "+open.Later+" on.")
	}
	return nil
}

// errUnopened marks a file that isn't there to be read, as against one whose content can't be.
var errUnopened = errors.New("can't be attached")

// upload has a file read as a source. Only text that isn't UTF-8 is read in the fallback encoding, which a terminal asks for if there is none.
func (a *app) upload(ctx context.Context, path, fallback string) (source.Source, error) {
	return a.uploadAs(ctx, path, "", fallback)
}

func (a *app) uploadAs(ctx context.Context, path, encoding, fallback string) (source.Source, error) {
	file, err := os.Open(path)
	if err != nil {
		return source.Source{}, problem.Invalid.Errorf("%s %w (%w). Check its path.", path, errUnopened, errors.Unwrap(err))
	}
	defer file.Close() //nolint:errcheck // It was only read.
	if info, err := file.Stat(); err == nil && info.IsDir() {
		return source.Source{}, problem.Invalid.Errorf("%s is a folder, which %w. Use --folder.", path, errUnopened)
	} else if err == nil && info.Size() > source.MaxFile {
		return source.Source{}, source.ErrTooLarge
	}
	name := filepath.Base(path)
	last, err := a.client.Upload(ctx, file, name, encoding, func(text string) { a.log.status(name + ": " + text) })
	if a.log.clearStatus(); err == nil {
		return *last.Source, nil
	}
	if len(last.Encodings) == 0 {
		return source.Source{}, err
	} else if fallback != "" {
		return a.uploadAs(ctx, path, fallback, "")
	}
	var choices strings.Builder
	for _, choice := range last.Encodings {
		fmt.Fprintf(&choices, "\n  %-14s %s", choice.Encoding, oneLine(excerpt(choice.Preview, 60)))
	}
	if !a.interactive() {
		return source.Source{}, problem.Invalid.Errorf("%s %w yet. %w Add --encoding with the one that reads right:%s", name, errUnopened, err, &choices)
	}
	a.log.line(yellow, fmt.Sprintf("%s: %s%s", name, err, &choices))
	if encoding, err = a.ask(ctx, "Which encoding reads right?"); err != nil {
		return source.Source{}, err
	}
	return a.uploadAs(ctx, path, encoding, "")
}

// attachFlags are the flags that attach files to a message.
type attachFlags struct {
	files    []string
	encoding string
}

func (f *attachFlags) addTo(command *cobra.Command) {
	command.Flags().StringArrayVar(&f.files, "file", nil, "attach a `FILE` as a source (repeatable)")
	command.Flags().StringVar(&f.encoding, "encoding", "", "read attached text that isn't UTF-8 in this `ENCODING`")
}

// attach stops at a wrong path. If a file's content can't be read, the rest goes, and both the user and the model are told.
func (a *app) attach(ctx context.Context, f attachFlags, message *api.NewMessage) (remarks []string, err error) {
	for _, path := range f.files {
		attached, err := a.upload(ctx, path, f.encoding)
		switch {
		case err == nil:
			message.Attachments = append(message.Attachments, attached.ID)
			for _, note := range attached.Notes {
				remarks = append(remarks, attached.Name+": "+note)
			}
		case problem.KindOf(err) != problem.Invalid, errors.Is(err, errUnopened):
			return nil, err
		default:
			reason := fmt.Sprintf("%s could not be attached. %s", filepath.Base(path), err)
			remarks, message.Text = append(remarks, reason), "["+reason+"]\n\n"+message.Text
		}
	}
	return remarks, nil
}

func (s *screen) remarks(lines []string) {
	for _, line := range lines {
		s.line(yellow, line)
	}
}
