package openai

import (
	"strings"

	"tidebreak/internal/model"
)

const (
	openTag  = "<think>"
	closeTag = "</think>"
	space    = " \t\r\n"
)

// A thinkSplitter takes the reasoning out of text that opens with a <think>
// block, wherever the chunks divide it. A tag anywhere later is only text.
type thinkSplitter struct {
	state thinkState
	held  string // what may yet turn out to be a tag
}

type thinkState int

const (
	beforeBlock thinkState = iota
	inBlock
	afterBlock // in the white space that follows it
	inAnswer
)

func (s *thinkSplitter) split(chunk string) (d model.Delta) {
	rest := s.held + chunk
	s.held = ""
	if s.state == beforeBlock {
		opening := strings.TrimLeft(rest, space)
		switch {
		case strings.HasPrefix(opening, openTag):
			s.state, rest = inBlock, opening[len(openTag):]
		case strings.HasPrefix(openTag, opening):
			s.held = rest
			return d
		default:
			s.state = inAnswer
		}
	}
	if s.state == inBlock {
		var closed bool
		if d.Reasoning, rest, closed = strings.Cut(rest, closeTag); !closed {
			if i := strings.LastIndexByte(d.Reasoning, '<'); i >= 0 && strings.HasPrefix(closeTag, d.Reasoning[i:]) {
				d.Reasoning, s.held = d.Reasoning[:i], d.Reasoning[i:]
			}
			return d
		}
		s.state = afterBlock
	}
	if s.state == afterBlock {
		if rest = strings.TrimLeft(rest, space); rest != "" {
			s.state = inAnswer
		}
	}
	d.Text = rest
	return d
}

// flush returns what was held back, once the text has ended.
func (s *thinkSplitter) flush() model.Delta {
	if s.state == inBlock {
		return model.Delta{Reasoning: s.held}
	}
	return model.Delta{Text: s.held}
}
