package mcp

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// resultText renders a result for the model, or returns ifEmpty.
func resultText(result *sdk.CallToolResult, ifEmpty string) string {
	var parts []string
	for _, content := range result.Content {
		if text := contentText(content); text != "" {
			parts = append(parts, text)
		}
	}
	if result.StructuredContent != nil && !repeatsText(result.StructuredContent, parts) {
		parts = append(parts, encode(result.StructuredContent))
	}
	return cmp.Or(strings.Join(parts, "\n"), ifEmpty)
}

func contentText(content sdk.Content) string {
	switch c := content.(type) {
	case *sdk.TextContent:
		return c.Text
	case *sdk.ImageContent:
		return fmt.Sprintf("[An image (%s, %d bytes)]", cmp.Or(c.MIMEType, "of unknown type"), len(c.Data))
	case *sdk.AudioContent:
		return notShown("Audio", c.MIMEType, c.Data)
	case *sdk.ResourceLink:
		return fmt.Sprintf("[A link to the resource %s: %s]", c.Name, c.URI)
	case *sdk.EmbeddedResource:
		switch r := c.Resource; {
		case r == nil:
			return ""
		case isImage(r):
			return fmt.Sprintf("[The resource %s, an image]", r.URI)
		case isBinary(r):
			return notShown("The resource "+r.URI, r.MIMEType, r.Blob)
		}
		return fmt.Sprintf("[The resource %s]\n%s%s", c.Resource.URI, c.Resource.Text, c.Resource.Blob)
	}
	return "[Content of a kind that can't be shown]"
}

func isImage(r *sdk.ResourceContents) bool {
	return r != nil && len(r.Blob) > 0 && strings.HasPrefix(r.MIMEType, "image/")
}

// isBinary goes by the bytes, since servers send plain text as blobs too.
func isBinary(r *sdk.ResourceContents) bool {
	return !utf8.Valid(r.Blob) || slices.Contains(r.Blob, 0)
}

func resultImages(result *sdk.CallToolResult) (images [][]byte) {
	for _, content := range result.Content {
		switch c := content.(type) {
		case *sdk.ImageContent:
			images = append(images, c.Data)
		case *sdk.EmbeddedResource:
			if isImage(c.Resource) {
				images = append(images, c.Resource.Blob)
			}
		}
	}
	return images
}

func notShown(what, mimeType string, data []byte) string {
	return fmt.Sprintf("[%s (%s, %d bytes), which can't be shown]", what, cmp.Or(mimeType, "of unknown type"), len(data))
}

// repeatsText reports whether structured content says only what the text does.
// Most servers send both, and the model shouldn't pay twice.
func repeatsText(structured any, parts []string) bool {
	if fields, ok := structured.(map[string]any); ok && len(fields) == 1 {
		for _, wrapped := range fields {
			if repeatsText(wrapped, parts) {
				return true
			}
		}
	}
	if text, ok := structured.(string); ok && text == strings.Join(parts, "\n") {
		return true
	}
	return slices.ContainsFunc(parts, func(part string) bool {
		if !json.Valid([]byte(part)) {
			return false
		}
		decoder := json.NewDecoder(strings.NewReader(part))
		decoder.UseNumber() // as the SDK does
		var value any
		return decoder.Decode(&value) == nil && reflect.DeepEqual(value, structured)
	})
}
