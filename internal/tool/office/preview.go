package office

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"tidebreak/internal/source"
	"tidebreak/internal/tool"
)

// showing puts text on a call's card in place of its arguments, in which nobody could check a table.
func showing(call tool.Prepared, text func() string) tool.Prepared {
	base := call.Preview
	call.Preview = func() *tool.Preview {
		preview := base()
		preview.Text = text()
		return preview
	}
	return call
}

// A proof is a file's content as the lines that a diff adds, with its citations after them.
type proof struct {
	lines strings.Builder
	cited source.Marks
}

func (p *proof) numbered(text string) string {
	before := len(p.cited.References)
	p.cited.All(text)
	return source.ReplaceReferences(text, func(n int) string { return fmt.Sprintf("[%d]", before+n) })
}

func (p *proof) heading(text string) { p.lines.WriteString("=== " + text + "\n") }

func (p *proof) add(text string) {
	p.lines.WriteString("+" + strings.ReplaceAll(text, "\n", "\n+") + "\n")
}

func (p *proof) finish() string {
	for i, r := range p.cited.References {
		if i == 0 {
			p.heading("Citations, which are checked as it is written")
		}
		p.add(fmt.Sprintf("[%d] %s, %s: “%s”", i+1, r.Source, r.At, r.Quote))
	}
	return p.lines.String()
}

func documentProof(markdown string) string {
	var p proof
	p.add(p.numbered(strings.TrimSuffix(markdown, "\n")))
	return p.finish()
}

// widestPadding keeps one long cell from pushing the rest of its sheet off the card.
const widestPadding = 28

func workbookProof(sheets []sheet) string {
	var p proof
	for i, each := range sheets {
		p.heading(fmt.Sprintf("The sheet %q", cmp.Or(strings.TrimSpace(each.Name), fmt.Sprint("Sheet", i+1))))
		rows, widths := make([][]string, len(each.Rows)), map[int]int{}
		for r, row := range each.Rows {
			for column, c := range row {
				text := p.spell(c)
				rows[r], widths[column] = append(rows[r], text), min(max(widths[column], utf8.RuneCountInString(text)), widestPadding)
			}
		}
		for _, row := range rows {
			for column := range len(row) - 1 {
				row[column] = fmt.Sprintf("%-*s", widths[column], row[column])
			}
			p.add(strings.Join(row, " │ "))
		}
	}
	return p.finish()
}

// spell quotes text that could pass for a formula, or for more than one cell.
func (p *proof) spell(c cell) (text string) {
	switch value := c.value.(type) {
	case string:
		if text = p.numbered(value); strings.ContainsAny(text, "│\n") || strings.IndexAny(text, `="`) == 0 {
			text = strconv.Quote(text)
		}
	case float64:
		text = strconv.FormatFloat(value, 'f', -1, 64)
	case bool:
		text = strconv.FormatBool(value)
	case time.Time:
		if text = strings.TrimSuffix(value.Format(time.DateTime), " 00:00:00"); c.format == "yyyy-mm-dd" {
			return text
		}
	}
	if c.formula != "" {
		text = "=" + c.formula
	}
	if c.format != "" {
		text += fmt.Sprintf(" as %q", c.format)
	}
	return text
}
