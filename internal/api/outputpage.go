package api

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"net/url"
	"slices"
	"sync"
	"weak"

	"tidebreak/internal/blob"
	"tidebreak/internal/frame"
	"tidebreak/internal/problem"
	"tidebreak/internal/turn/chat"
)

// maxPageFiles bounds a page together with the outputs that it can load, the smallest first.
const maxPageFiles = 64 << 20

// greeting lets a page link to another output, since a frame that moves to a page without
// one is stopped. It also reports that the page was kept from loading something.
const greeting = `<script>parent.postMessage("hello","*");` +
	`addEventListener("securitypolicyviolation",()=>parent.postMessage("blocked","*"),{once:true})</script>`

func openOutputPage(ctx context.Context, s session, in OutputRef) (PageFrame, error) {
	page, _, err := s.output(ctx, in)
	switch {
	case err != nil:
		return PageFrame{}, err
	case outputKind(page.Path) != kindPage:
		return PageFrame{}, problem.Invalid.Errorf("%s is not an HTML page.", page.Path)
	case page.Size > maxPageFiles:
		return PageFrame{}, problem.Invalid.Errorf("A page over %d MiB is not shown. Download it instead.", maxPageFiles>>20)
	}
	root, err := s.openFrame(ctx, framed{Chat: in.Chat, Output: page.Path, Version: page.Version})
	return PageFrame{(&url.URL{Path: root + page.Path}).EscapedPath()}, err
}

func (s session) outputLoader(ctx context.Context, in OutputRef) (frame.Loader, error) {
	page, beside, err := s.output(ctx, in)
	if err != nil {
		return nil, err
	}
	c := s.chat(in.Chat)
	var mu sync.Mutex
	var recent weak.Pointer[frame.Files] // A frame's ticket lasts long after its files are needed.
	return func(ctx context.Context) (frame.Content, error) {
		if _, err := c.Summary(ctx); err != nil {
			return frame.Content{}, err
		}
		mu.Lock()
		defer mu.Unlock()
		if files := recent.Value(); files != nil {
			return frame.Content{Files: *files}, nil
		}
		files, err := pageFiles(c.Blobs(), page, beside)
		if err == nil {
			recent = weak.Make(&files)
		}
		return frame.Content{Files: files}, err
	}, nil
}

func pageFiles(blobs blob.Dir, page chat.Output, beside map[string]chat.Output) (frame.Files, error) {
	bySize := slices.SortedFunc(maps.Values(beside), func(a, b chat.Output) int {
		return cmp.Or(cmp.Compare(a.Size, b.Size), cmp.Compare(a.Path, b.Path))
	})
	files, room := frame.Files{}, int64(maxPageFiles)
	for _, output := range slices.Insert(bySize, 0, page) {
		if _, have := files[output.Path]; have || output.Size > room {
			continue
		}
		data, err := blobs.Read(output.Blob)
		if err != nil {
			return nil, err
		}
		if outputKind(output.Path) == kindPage {
			data = slices.Concat([]byte(greeting), bytes.TrimPrefix(data, []byte("\uFEFF")))
		}
		files[output.Path], room = data, room-output.Size
	}
	return files, nil
}
