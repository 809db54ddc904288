package office

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/xuri/excelize/v2"

	"tidebreak/internal/source"
	"tidebreak/internal/tool"
)

type workbookArgs struct {
	Path   string
	Sheets []sheet
}

type sheet struct {
	Name string
	Rows [][]cell
}

// A cell has its type from its JSON, and never from what its text looks like.
type cell struct {
	value           any // a string, a float64, a bool, a time or nil
	formula, format string
}

// exactDigits is as many as a spreadsheet keeps of a number.
const exactDigits = 15

func (c *cell) UnmarshalJSON(raw []byte) error {
	if raw[0] != '{' {
		if digits := strings.TrimPrefix(string(raw), "-"); len(digits) > exactDigits && strings.Trim(digits, "0123456789") == "" {
			c.value = string(raw) // An id, which would lose its end.
			return nil
		} else if raw[0] == '[' {
			return errors.New("a cell can't be a list")
		}
		return json.Unmarshal(raw, &c.value)
	}
	var typed struct {
		Value                 *cell
		Formula, Date, Format string
	}
	if err := json.Unmarshal(raw, &typed); err != nil {
		return err
	}
	switch c.format = typed.Format; {
	case typed.Formula != "":
		c.formula = strings.TrimPrefix(strings.TrimSpace(typed.Formula), "=")
		return checkFormula(c.formula)
	case typed.Date != "":
		for layout, format := range map[string]string{time.DateOnly: "yyyy-mm-dd", "2006-01-02 15:04": "yyyy-mm-dd hh:mm", time.DateTime: "yyyy-mm-dd hh:mm:ss"} {
			if date, err := time.Parse(layout, strings.Replace(strings.TrimSuffix(typed.Date, "Z"), "T", " ", 1)); err == nil {
				c.value, c.format = date, cmp.Or(c.format, format)
				return nil
			}
		}
		return fmt.Errorf("%.40q is not a date. Write 2027-01-31, or 2027-01-31 14:30", typed.Date)
	case typed.Value != nil:
		c.value = typed.Value.value
	case !strings.Contains(string(raw), `"value"`):
		return fmt.Errorf(`the cell %.100s has no "value", "formula" or "date"`, raw)
	}
	return nil
}

var (
	quotedText = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`('[^']*')|"[^"]*"`) })
	reachesOut = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)[|\[\\]|//|\b(WEBSERVICE|HYPERLINK|INDIRECT|IMAGE|IMPORT\w*|RTD|DDE\w*|CALL|REGISTER[\w.]*|EXEC|RUN|PY|COPILOT)\s*\(`)
	})
)

// checkFormula keeps a workbook from sending data out, or starting a program, when someone opens it.
func checkFormula(formula string) error {
	// A sheet's name stays, and a quotation mark within one starts no text.
	if found := reachesOut().FindString(quotedText().ReplaceAllString(formula, `$1""`)); found != "" {
		return fmt.Errorf("the formula %.100q has %q, which reaches outside the workbook. Use only its own cells, by their addresses", formula, found)
	}
	return nil
}

func (w writers) workbook(_ context.Context, env tool.Env, args workbookArgs) (tool.Prepared, error) {
	file, err := w.target(env, args.Path, ".xlsx")
	if err != nil {
		return tool.Prepared{}, err
	}
	call, err := file.Saving(func(ctx context.Context) ([]byte, string, error) {
		citations := moveCitations(args.Sheets, func(texts []string) ([]string, []source.Citation) { return w.cite(ctx, env, texts) })
		content, err := writeWorkbook(args.Sheets)
		return content, unverified(citations), err
	})
	return showing(call, func() string { return workbookProof(args.Sheets) }), err
}

// moveCitations takes the citations out of each row's text, into a column after the last.
func moveCitations(sheets []sheet, cite func([]string) ([]string, []source.Citation)) []source.Citation {
	type place struct{ sheet, row, column int }
	var places []place
	var texts []string
	for s, each := range sheets {
		for r, row := range each.Rows {
			for c := range row {
				if text, _ := row[c].value.(string); strings.Contains(text, "<cite ") {
					places, texts = append(places, place{s, r, c}), append(texts, text)
				}
			}
		}
	}
	_, citations := cite(texts)
	footnotes := make([]map[int][]string, len(sheets))
	moved := 0
	for i, p := range places {
		text := source.ReplaceReferences(strings.ReplaceAll(texts[i], noteMark, "\uFFFD"), func(int) string {
			if footnotes[p.sheet] == nil {
				footnotes[p.sheet] = map[int][]string{}
			}
			if moved++; moved <= len(citations) {
				footnotes[p.sheet][p.row] = append(footnotes[p.sheet][p.row], citations[moved-1].Footnote())
			}
			return noteMark
		})
		text = strings.NewReplacer(" "+noteMark, "", noteMark, "").Replace(text)
		if sheets[p.sheet].Rows[p.row][p.column].value = text; text == "" {
			sheets[p.sheet].Rows[p.row][p.column].value = nil
		}
	}
	for s, byRow := range footnotes {
		if byRow != nil {
			addSources(sheets[s].Rows, byRow)
		}
	}
	return citations
}

// addSources uses a last column that held only citations, and else adds one.
func addSources(rows [][]cell, footnotes map[int][]string) {
	column := len(slices.MaxFunc(rows, func(a, b []cell) int { return len(a) - len(b) }))
	holdsData := func(row []cell) bool { return len(row) == column && row[column-1] != cell{} }
	data := rows
	if _, named := slices.Concat(rows[0], make([]cell, column))[column-1].value.(string); named && len(rows) > 1 {
		data = rows[1:]
	}
	if !slices.ContainsFunc(data, holdsData) {
		column--
	}
	for r := range rows {
		rows[r] = append(rows[r], make([]cell, column+1-len(rows[r]))...)
		lines := footnotes[r]
		if name, _ := rows[r][column].value.(string); r == 0 {
			lines = append([]string{cmp.Or(name, "Source")}, lines...)
		}
		if lines != nil {
			rows[r][column].value = strings.Join(lines, "\n")
		}
	}
}

func writeWorkbook(sheets []sheet) ([]byte, error) {
	book := excelize.NewFile()
	defer book.Close() //nolint:errcheck // It is only in memory.
	for i, each := range sheets {
		name := cmp.Or(strings.TrimSpace(each.Name), fmt.Sprint("Sheet", i+1))
		err := errors.New("another sheet has that name")
		if i == 0 {
			err = book.SetSheetName("Sheet1", name)
		} else if taken, _ := book.GetSheetIndex(name); taken < 0 {
			_, err = book.NewSheet(name)
		}
		if err == nil {
			err = fill(book, name, each.Rows)
		}
		if err != nil {
			return nil, fmt.Errorf("Nothing was written. In the sheet %.40q: %w.", name, err)
		}
	}
	// The file holds no results, so whoever opens it must work them out.
	if err := book.SetCalcProps(&excelize.CalcPropsOptions{FullCalcOnLoad: new(true)}); err != nil {
		return nil, err
	}
	content, err := book.WriteToBuffer()
	return content.Bytes(), err
}

func fill(book *excelize.File, name string, rows [][]cell) error {
	out, err := book.NewStreamWriter(name)
	if err != nil {
		return err
	}
	err = out.SetPanes(&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"})
	for i, width := range widths(rows) {
		err = cmp.Or(err, out.SetColWidth(i+1, i+1, float64(width)))
	}
	for r := 0; r < len(rows) && err == nil; r++ {
		values := make([]any, len(rows[r]))
		for i := 0; i < len(values) && err == nil; i++ {
			values[i], err = styled(book, rows[r][i], r == 0)
		}
		if err = cmp.Or(err, out.SetRow(fmt.Sprint("A", r+1), values)); err != nil {
			err = fmt.Errorf("row %d: %w", r+1, err)
		}
	}
	return cmp.Or(err, out.Flush())
}

const widestColumn = 60

func styled(book *excelize.File, c cell, isHeader bool) (_ excelize.Cell, err error) {
	styled, style := excelize.Cell{Value: c.value, Formula: c.formula}, excelize.Style{}
	text, _ := c.value.(string)
	if len(utf16.Encode([]rune(text))) > excelize.TotalCellChars {
		return styled, fmt.Errorf("a cell holds at most %d characters", excelize.TotalCellChars)
	}
	if isHeader {
		style.Font, style.Fill = &excelize.Font{Bold: true}, excelize.Fill{Type: "pattern", Pattern: 1, Color: []string{"E5F2F2"}}
	}
	if c.format != "" {
		style.CustomNumFmt = &c.format
	} else if strings.IndexAny(strings.TrimSpace(text), "=+-@") == 0 {
		style.NumFmt = 49 // "Text", so that editing the cell doesn't make it a formula either.
	}
	if len(text) > widestColumn || strings.Contains(text, "\n") {
		style.Alignment = &excelize.Alignment{WrapText: true, Vertical: "top"}
	}
	if isHeader || c.format != "" || style.NumFmt != 0 || style.Alignment != nil {
		styled.StyleID, err = book.NewStyle(&style) // It gives like styles one id.
	}
	return styled, err
}

func widths(rows [][]cell) (all []int) {
	for _, row := range rows {
		for i, c := range row {
			if i == len(all) {
				all = append(all, 12)
			}
			text, _ := c.value.(string)
			all[i] = min(max(all[i], utf8.RuneCountInString(text)+2, len(c.format)+4), widestColumn)
		}
	}
	return all
}
