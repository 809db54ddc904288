package extract

import (
	"slices"
	"strings"
)

// maxSpan bounds how many columns one merged cell may claim.
const maxSpan = 1000

// markdownTable takes the first row for the header. Cells aren't padded, since a model pays for each space.
func markdownTable(rows [][]string) string {
	rows = slices.DeleteFunc(rows, func(row []string) bool { return !slices.ContainsFunc(row, filled) })
	width := 0
	for _, row := range rows {
		width = max(width, len(row))
	}
	var lines []string
	for i, row := range rows {
		row = widen(slices.Clone(row), width)
		for j, cell := range row {
			row[j] = strings.ReplaceAll(joinFilled(strings.Split(cell, "\n"), "<br>"), "|", `\|`)
		}
		if lines = append(lines, "| "+strings.Join(row, " | ")+" |"); i == 0 {
			lines = append(lines, "|"+strings.Repeat("---|", width))
		}
	}
	return strings.Join(lines, "\n")
}

// spanned is what a cell that is merged with the one above shows. As in a sheet, words are repeated and numbers aren't.
func spanned(rows [][]string, column int) string {
	if len(rows) == 0 || column >= len(rows[len(rows)-1]) || !isLabel(strings.Trim(rows[len(rows)-1][column], "*")) {
		return ""
	}
	return rows[len(rows)-1][column]
}

// joinFilled trims the texts, and joins those that aren't empty.
func joinFilled(texts []string, separator string) string {
	var kept []string
	for _, text := range texts {
		if text = strings.TrimSpace(text); text != "" {
			kept = append(kept, text)
		}
	}
	return strings.Join(kept, separator)
}

func markdownLink(text, address string) string {
	if address == "" || address == text || !filled(text) {
		return text
	}
	return "[" + text + "](" + address + ")"
}

// labelled marks what is not the document's running text, such as [Picture: a map].
func labelled(label, text string) string {
	return "[" + joinFilled([]string{label, strings.Join(strings.Fields(text), " ")}, ": ") + "]"
}
