package files

import "github.com/aymanbagabas/go-udiff"

// maxDiffed bounds the cost of a preview: the bytes before and after, together.
const maxDiffed = 4 << 20

// diff returns a whole unified diff, or "".
func diff(oldName, newName, before, after string) string {
	if len(before)+len(after) > maxDiffed {
		return ""
	}
	unified, err := udiff.ToUnified(oldName, newName, before, udiff.Lines(before, after), udiff.DefaultContextLines)
	if err != nil {
		return ""
	}
	return unified
}
