package office

import (
	"encoding/xml"
	"fmt"
	"html"
	"net/url"
	"strconv"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"tidebreak/internal/source"
)

// A document turns Markdown into WordprocessingML. Text only ever passes through escape.
type document struct {
	parts
	markdown  []byte
	citations []source.Citation
	readImage func(path string) ([]byte, error)
	fault     error

	body strings.Builder
}

// noteMark stands around a citation's number, since Markdown would take brackets apart.
const noteMark = "\uF8F0"

// noteStart is punctuation, since only that or a space lets the emphasis of "**5%**" close.
const noteStart = "\u2E3F" + noteMark

// writeDocument makes footnotes of references alone, so a [^1] of the text's own stays text.
func writeDocument(markdown string, citations []source.Citation, readImage func(string) ([]byte, error)) ([]byte, error) {
	markdown = source.ReplaceReferences(strings.ReplaceAll(markdown, noteMark, "\uFFFD"), func(n int) string { return fmt.Sprint(noteStart, n, noteMark) })
	markdown = strings.ReplaceAll(markdown, " "+noteStart, noteStart)
	d := &document{markdown: []byte(markdown), citations: citations, readImage: readImage}
	d.blocks(goldmark.New(goldmark.WithExtensions(extension.GFM)).Parser().Parse(text.NewReader(d.markdown)), setting{level: -1})
	if d.fault != nil {
		return nil, d.fault
	}
	return d.pack(d.body.String())
}

func escape(text string) string {
	var out strings.Builder
	_ = xml.EscapeText(&out, []byte(text)) // A builder takes anything.
	return out.String()
}

// A setting is what the blocks around a paragraph make of it.
type setting struct {
	style       string
	list, level int
	first       bool // of a list's item, so it has the bullet or the number
}

const (
	deepestLevel = 8
	indent       = 360  // twentieths of a point, for each level
	textWidth    = 9026 // likewise: A4 within its margins
)

func (s setting) properties() string {
	var properties string
	if s.style != "" {
		properties = `<w:pStyle w:val="` + s.style + `"/>`
	}
	if s.first {
		return properties + fmt.Sprintf(`<w:numPr><w:ilvl w:val="%d"/><w:numId w:val="%d"/></w:numPr>`, s.level, s.list)
	} else if s.level >= 0 {
		return properties + fmt.Sprintf(`<w:ind w:left="%d"/>`, (s.level+2)*indent)
	}
	return properties
}

func (d *document) paragraph(properties string, content func()) {
	d.body.WriteString("<w:p><w:pPr>" + properties + "</w:pPr>")
	content()
	d.body.WriteString("</w:p>")
}

func (d *document) blocks(parent ast.Node, s setting) {
	for node := parent.FirstChild(); node != nil; node, s.first = node.NextSibling(), false {
		inner := s
		switch n := node.(type) {
		case *ast.Heading:
			inner.style = fmt.Sprint("Heading", n.Level)
			d.paragraph(inner.properties(), func() { d.inlines(n, look{}) })
		case *ast.Blockquote:
			inner.style = "Quote"
			d.blocks(n, inner)
		case *ast.List:
			level := min(s.level+1, deepestLevel)
			inner = setting{"ListParagraph", d.addList(n.IsOrdered(), level, n.Start), level, true}
			for item := n.FirstChild(); item != nil; item = item.NextSibling() {
				d.blocks(item, inner)
			}
		case *ast.FencedCodeBlock, *ast.CodeBlock, *ast.HTMLBlock:
			inner.style = "Code"
			d.paragraph(inner.properties(), func() { d.run(strings.TrimSuffix(string(n.Lines().Value(d.markdown)), "\n"), look{}) })
		case *ast.ThematicBreak:
			d.paragraph(`<w:pBdr><w:bottom w:val="single" w:sz="4" w:space="1" w:color="CFCFCA"/></w:pBdr>`, func() {})
		case *gfm.Table:
			d.table(n)
		case *ast.Paragraph, *ast.TextBlock:
			d.paragraph(s.properties(), func() { d.inlines(n, look{}) })
		}
	}
}

func (d *document) table(table *gfm.Table) {
	columns := len(table.Alignments)
	d.body.WriteString(`<w:tbl><w:tblPr><w:tblStyle w:val="Table"/><w:tblW w:w="5000" w:type="pct"/></w:tblPr><w:tblGrid>` +
		strings.Repeat(fmt.Sprintf(`<w:gridCol w:w="%d"/>`, textWidth/columns), columns) + `</w:tblGrid>`)
	for row := table.FirstChild(); row != nil; row = row.NextSibling() {
		isHeader, shading := row.Kind() == gfm.KindTableHeader, ""
		if d.body.WriteString("<w:tr>"); isHeader {
			d.body.WriteString("<w:trPr><w:tblHeader/></w:trPr>")
			shading = `<w:tcPr><w:shd w:val="clear" w:color="auto" w:fill="E5F2F2"/></w:tcPr>`
		}
		for i, cell := 0, row.FirstChild(); cell != nil; i, cell = i+1, cell.NextSibling() {
			align := map[gfm.Alignment]string{gfm.AlignRight: `<w:jc w:val="right"/>`, gfm.AlignCenter: `<w:jc w:val="center"/>`}[table.Alignments[i]]
			d.body.WriteString("<w:tc>" + shading)
			d.paragraph(`<w:pStyle w:val="TableText"/>`+align, func() { d.inlines(cell, look{bold: isHeader}) })
			d.body.WriteString("</w:tc>")
		}
		d.body.WriteString("</w:tr>")
	}
	d.body.WriteString("</w:tbl><w:p/>") // Two tables in a row would become one.
}

// A look is how a run of text is set.
type look struct {
	style                string
	bold, italic, struck bool
}

func (d *document) inlines(parent ast.Node, l look) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		inner := l
		switch n := node.(type) {
		case *ast.Text:
			words := string(n.Value(d.markdown))
			if !n.IsRaw() {
				words = html.UnescapeString(string(util.UnescapePunctuations([]byte(words))))
			}
			if n.HardLineBreak() {
				words += "\n"
			} else if n.SoftLineBreak() {
				words += " "
			}
			d.run(words, l)
		case *ast.RawHTML:
			if tag := string(n.Segments.Value(d.markdown)); strings.Trim(strings.ToLower(tag), "</ >") == "br" {
				d.run("\n", l)
			} else {
				d.run(tag, l)
			}
		case *gfm.TaskCheckBox:
			d.run(map[bool]string{false: "☐ ", true: "☑ "}[n.IsChecked], l)
		case *ast.Link:
			d.link(string(n.Destination), l, func(l look) { d.inlines(n, l) })
		case *ast.AutoLink:
			d.link(string(n.URL(d.markdown)), l, func(l look) { d.run(string(n.Label(d.markdown)), l) })
		case *ast.Image:
			d.image(n)
		case *ast.Emphasis:
			inner.italic, inner.bold = l.italic || n.Level == 1, l.bold || n.Level == 2
			d.inlines(n, inner)
		case *gfm.Strikethrough:
			inner.struck = true
			d.inlines(n, inner)
		case *ast.CodeSpan:
			inner.style = "CodeText"
			d.inlines(n, inner)
		}
	}
}

func (d *document) run(words string, l look) {
	var properties string
	if l.style != "" {
		properties = `<w:rStyle w:val="` + l.style + `"/>`
	}
	for i, set := range []bool{l.bold, l.italic, l.struck} {
		if set {
			properties += []string{"<w:b/>", "<w:i/>", "<w:strike/>"}[i]
		}
	}
	const start = `<w:t xml:space="preserve">`
	breaks := strings.NewReplacer("&#xA;", "</w:t><w:br/>"+start, "&#x9;", "</w:t><w:tab/>"+start)
	for i, piece := range strings.Split(strings.ReplaceAll(words, noteStart, noteMark), noteMark) {
		if n, _ := strconv.Atoi(piece); i%2 == 1 && n >= 1 && n <= len(d.citations) {
			fmt.Fprintf(&d.body, `<w:r><w:rPr><w:rStyle w:val="FootnoteReference"/></w:rPr><w:footnoteReference w:id="%d"/></w:r>`, d.addFootnote(d.citations[n-1].Footnote()))
		} else if piece != "" {
			d.body.WriteString("<w:r><w:rPr>" + properties + "</w:rPr>" + start + breaks.Replace(escape(piece)) + "</w:t></w:r>")
		}
	}
}

// link leaves any other kind of address as text, since a click on one could open a file or a program.
func (d *document) link(address string, l look, content func(look)) {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" && parsed.Scheme != "mailto" {
		content(l)
		return
	}
	l.style = "Hyperlink"
	d.body.WriteString(`<w:hyperlink r:id="` + d.relate("hyperlink", parsed.String()) + `">`)
	content(l)
	d.body.WriteString("</w:hyperlink>")
}

func (d *document) image(n *ast.Image) {
	path, err := url.PathUnescape(string(n.Destination))
	var content []byte
	if err == nil {
		content, err = d.readImage(path)
	}
	var alt, drawing string
	if words, ok := n.FirstChild().(*ast.Text); ok {
		alt = string(words.Value(d.markdown))
	}
	if err == nil {
		drawing, err = d.addImage(content, alt)
	}
	if d.body.WriteString(drawing); err != nil {
		d.fault = fmt.Errorf("Nothing was written: the image %.200q can't be used. %w", n.Destination, err)
	}
}
