package extract

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A wordReader turns a Word document into Markdown.
type wordReader struct {
	*archive
	links     links // of the part that is being read
	styles    map[string]*node
	numbering numbering
	cited     map[string][]string // the ids of footnotes, endnotes and comments, in the order of their marks
	margins   []link              // headers and footers
	carried   string              // the text of a paragraph whose end was deleted
	boxes     []string            // blocks that float beside the present paragraph
}

// word streams the body a block at a time.
func (a *archive) word(part string, s *xmlScanner) error {
	a.info.Kind = "document"
	own := a.links(part)
	w := &wordReader{archive: a, links: own, styles: map[string]*node{}, cited: map[string][]string{}}
	for _, style := range a.tree(a.optional(own, "styles")).all("style") {
		w.styles[style.attr("styleId")] = style
	}
	w.numbering = newNumbering(a.tree(a.optional(own, "numbering")), w.styles)
	out, previous := lineWriter{r: a.reading}, ""
	write := func(blocks ...string) {
		for _, block := range blocks {
			if previous != "" && (!isListItem(previous) || !isListItem(block)) {
				_ = out.copy(strings.NewReader("\n")) // It sticks.
			}
			_, previous = out.copy(strings.NewReader(block)), block
		}
	}
	for s.next() && out.err == nil {
		if !s.closing && s.depth == 3 {
			write(w.blocks([]*node{s.node()})...)
			a.progress("Line %d", a.info.Lines)
		}
	}
	if filled(w.carried) {
		write(w.carried)
	}
	w.carried = ""
	write(w.marginals()...)
	for _, kind := range []string{"footnote", "endnote", "comment"} {
		write(w.annotations(kind, a.optional(own, kind+"s"))...)
	}
	if a.info.Lines == 0 {
		a.note("The document has no text.")
	}
	return out.flush()
}

func isListItem(block string) bool {
	marker, _, _ := strings.Cut(strings.TrimLeft(block, " "), " ")
	return marker == "-" || strings.HasSuffix(marker, ".") && atoi(marker[:len(marker)-1]) > 0
}

func (w *wordReader) blocks(nodes []*node) (blocks []string) {
	for _, n := range nodes {
		switch n.name {
		case "p":
			outer := w.boxes
			w.boxes = nil
			blocks = append(append(blocks, w.paragraph(n)), w.boxes...)
			w.boxes = outer
			w.section(n.child("pPr", "sectPr"))
		case "tbl":
			blocks = append(blocks, w.table(n))
		case "sectPr":
			w.section(n)
		case "altChunk":
			w.note("Content that is embedded in another format is left out. Save the document in Word to include it.")
		case "del", "moveFrom":
			w.tracked()
		default:
			blocks = append(blocks, w.blocks(n.each())...)
		}
	}
	return slices.DeleteFunc(blocks, func(block string) bool { return !filled(block) })
}

func (w *wordReader) tracked() {
	w.note("The document has tracked changes. It is read as if they were all accepted.")
}

// property looks in a paragraph's own properties, and then in its style and those that it is based on.
func (w *wordReader) property(p *node, path ...string) string {
	value, style := p.child("pPr").val(path...), w.styles[p.val("pPr", "pStyle")]
	for hops := 0; value == "" && style != nil && hops < 20; hops++ {
		value, style = style.child("pPr").val(path...), w.styles[style.val("basedOn")]
	}
	return value
}

func (w *wordReader) headingLevel(p *node) int {
	id := p.val("pPr", "pStyle")
	name := strings.ToLower(cmp.Or(w.styles[id].val("name"), id))
	if level, ok := strings.CutPrefix(name, "heading"); ok && atoi(strings.TrimSpace(level)) > 0 {
		return atoi(strings.TrimSpace(level))
	}
	if level := w.property(p, "outlineLvl"); name == "title" || level != "" && atoi(level) < 9 {
		return atoi(level) + 1
	}
	return 0
}

func (w *wordReader) paragraph(p *node) string {
	text, heading := w.carried, w.headingLevel(p)
	w.carried = ""
	switch own := w.inline(p); {
	case !w.ForDisplay:
		text += own
	case heading > 0:
		text += untagged(own)
	default:
		text += emphasised(own)
	}
	if mark := p.child("pPr", "rPr"); mark.child("del") != nil || mark.child("moveFrom") != nil {
		w.tracked()
		w.carried = text
		return ""
	}
	level := min(max(atoi(w.property(p, "numPr", "ilvl")), 0), 8)
	marker := w.numbering.next(w.property(p, "numPr", "numId"), level)
	switch {
	case !filled(text):
		return ""
	case heading > 0:
		return strings.Repeat("#", min(heading, 6)) + " " + joinFilled(append([]string{marker}, strings.Split(text, "\n")...), " ")
	case w.ForDisplay && !isListItem(marker): // Markdown would take an indented line for code.
		return joinFilled([]string{marker, text}, " ")
	case marker != "":
		return strings.Repeat("    ", level) + marker + " " + strings.TrimSpace(text)
	}
	return strings.TrimRight(strings.TrimLeft(text, "\n"), " \t\n")
}

func (w *wordReader) inline(parent *node) string {
	var text strings.Builder
	for _, n := range parent.each() {
		text.WriteString(w.piece(n))
	}
	return text.String()
}

func (w *wordReader) piece(n *node) string {
	switch n.name {
	case "t":
		if w.ForDisplay {
			return literal.Replace(n.text)
		}
		return n.text
	case "tab", "ptab":
		return "\t"
	case "br", "cr":
		return "\n"
	case "noBreakHyphen":
		return "-"
	case "sym":
		return symbol(n.attr("font"), n.attr("char"))
	case "checkBox":
		if on(n.child("checked")) || n.child("checked") == nil && on(n.child("default")) {
			return "☒"
		}
		return "☐"
	case "pPr", "rPr", "sdtPr", "rt":
		return ""
	case "del", "moveFrom":
		w.tracked()
		return ""
	case "ins", "moveTo":
		w.tracked()
	case "r":
		return w.run(n)
	case "hyperlink":
		return markdownLink(w.inline(n), w.links[n.attr(":id")].target)
	case "footnoteReference", "endnoteReference", "commentReference":
		return w.mark(strings.TrimSuffix(n.name, "Reference"), n.attr("id"))
	case "oMath":
		return equation(n)
	case "drawing", "pict", "object":
		return w.drawing(n)
	}
	return w.inline(n)
}

// on reads a switch, which is on unless it says otherwise.
func on(n *node) bool { return n != nil && (n.attr("val") == "" || isTrue(n.attr("val"))) }

// run keeps the formatting that changes what text means. Bold and italics would get in the way of quoting it, so they are only for display.
func (w *wordReader) run(n *node) string {
	text, format := w.inline(n), n.child("rPr")
	switch {
	case !filled(text), strings.HasPrefix(text, "[^"):
	case on(format.child("vanish")):
		w.note("Text that is formatted as hidden is left out.")
		return ""
	case on(format.child("strike")), on(format.child("dstrike")):
		return "~~" + text + "~~"
	case format.val("vertAlign") == "superscript":
		return superscript(text)
	case w.ForDisplay:
		return w.tagged(text, format)
	}
	return text
}

func (w *wordReader) drawing(n *node) string {
	for _, box := range n.all("txbxContent") {
		w.boxes = append(w.boxes, w.blocks(box.each())...)
	}
	for _, graphic := range n.all("graphicData") {
		w.boxes = append(w.boxes, w.graphic(graphic, w.links))
	}
	if n.first("blip") == nil && n.first("imagedata") == nil || n.first("txbxContent") != nil {
		return n.first("textpath").attr("string") // A watermark has one.
	}
	return w.picture(n.first("docPr").attr("descr"))
}

func (w *wordReader) table(n *node) string {
	var rows [][]string
	for _, row := range n.all("tr") {
		if row.child("trPr", "del") != nil {
			w.tracked()
			continue
		}
		cells := widen(nil, min(atoi(row.val("trPr", "gridBefore")), maxSpan))
		for _, cell := range row.all("tc") {
			text := strings.Join(append(w.blocks(cell.each()), w.carried), "\n")
			w.carried = ""
			if merge := cell.child("tcPr", "vMerge"); merge != nil && merge.attr("val") != "restart" {
				text = spanned(rows, len(cells))
			}
			cells = widen(append(cells, text), len(cells)+min(atoi(cell.val("tcPr", "gridSpan")), maxSpan))
		}
		rows = append(rows, cells)
	}
	return markdownTable(rows)
}

func (w *wordReader) mark(kind, id string) string {
	i := slices.Index(w.cited[kind], id)
	if i < 0 {
		i, w.cited[kind] = len(w.cited[kind]), append(w.cited[kind], id)
	}
	return "[^" + strings.TrimPrefix(kind, "footnote") + strconv.Itoa(i+1) + "]"
}

// annotations are those that the text refers to, as Markdown's footnotes.
func (w *wordReader) annotations(kind, part string) (blocks []string) {
	if len(w.cited[kind]) == 0 {
		return nil
	}
	byID := map[string]*node{}
	for _, n := range w.tree(part).each() {
		byID[n.attr("id")] = n
	}
	w.links = w.archive.links(part)
	for _, id := range w.cited[kind] {
		text := joinFilled(w.blocks(byID[id].each()), " ")
		blocks = append(blocks, fmt.Sprintf("%s: %s", w.mark(kind, id), joinFilled([]string{byID[id].attr("author"), text}, ": ")))
	}
	return blocks
}

func (w *wordReader) section(n *node) {
	for _, reference := range n.each() {
		if margin := w.links[reference.attr(":id")]; (margin.kind == "header" || margin.kind == "footer") && !slices.Contains(w.margins, margin) {
			w.margins = append(w.margins, margin)
		}
	}
}

// marginals are the different headers and footers, once each.
func (w *wordReader) marginals() (blocks []string) {
	for _, margin := range w.margins {
		w.links = w.archive.links(margin.target)
		text := joinFilled(w.blocks(w.tree(margin.target).each()), " ")
		if block := labelled("Page "+margin.kind, text); text != "" && !slices.Contains(blocks, block) {
			blocks = append(blocks, block)
		}
	}
	return blocks
}
