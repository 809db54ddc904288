package extract

import (
	"fmt"
	"html"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func run(text string) string { return "<w:r><w:t>" + html.EscapeString(text) + "</w:t></w:r>" }

func paragraph(text string, properties ...string) string {
	return "<w:p><w:pPr>" + strings.Join(properties, "") + "</w:pPr>" + run(text) + "</w:p>"
}

func wordFile(body string, linked map[string]string) string {
	return officeFile("<w:document><w:body>"+body+"</w:body></w:document>", linked)
}

func TestClausesHaveTheNumbersThatWordShows(t *testing.T) {
	item := func(text string, id, level int) string {
		return paragraph(text, fmt.Sprintf(`<w:numPr><w:ilvl w:val="%d"/><w:numId w:val="%d"/></w:numPr>`, level, id))
	}
	level := func(i int, format, text string) string {
		return fmt.Sprintf(`<w:lvl w:ilvl="%d"><w:start w:val="1"/><w:numFmt w:val=%q/><w:lvlText w:val=%q/></w:lvl>`, i, format, text)
	}
	heading := `<w:pStyle w:val="Klausel"/>`
	read(t, "a.docx", wordFile(paragraph("Terms", heading)+item("Pay", 1, 1)+item("soon", 1, 2)+item("Deliver", 1, 1)+paragraph("End", heading)+item("Leave", 1, 1)+item("Again", 2, 0)+item("dot", 2, 3),
		map[string]string{
			"s styles s.xml": `<w:styles><w:style w:styleId="Klausel"><w:basedOn w:val="H"/></w:style><w:style w:styleId="H"><w:pPr><w:outlineLvl w:val="1"/><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style></w:styles>`,
			"n numbering n.xml": `<w:numbering><w:abstractNum w:abstractNumId="0">` + level(0, "decimal", "%1.") + level(1, "decimal", "%1.%2") + level(2, "lowerRoman", "(%3)") + level(3, "bullet", "o") +
				`</w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num><w:num w:numId="2"><w:abstractNumId w:val="0"/><w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride></w:num></w:numbering>`,
		})).expect(t, "## 1. Terms\n\n    1.1 Pay\n\n        (i) soon\n\n    1.2 Deliver\n\n## 2. End\n\n    2.1 Leave\n\n7. Again\n            - dot")
}

func TestTrackedChangesAreReadAsAccepted(t *testing.T) {
	for seed := range 20 {
		var body, want string
		for _, piece := range rapid.SliceOfN(rapid.StringMatching(`[0-5][a-c<&é]{1,4}`), 1, 30).Example(seed) {
			text := piece[1:]
			body += []string{run(text), "<w:ins>" + run(text) + "</w:ins>", "<w:moveTo>" + run(text) + "</w:moveTo>",
				run(text) + "<w:del><w:r><w:delText>gone</w:delText></w:r></w:del>", run(text) + "<w:moveFrom>" + run("moved") + "</w:moveFrom>",
				run(text) + "<w:pPr><w:rPr><w:del/></w:rPr></w:pPr></w:p><w:p>"}[piece[0]-'0']
			want += text
		}
		read(t, "a.docx", wordFile("<w:p><w:ins/>"+body+"</w:p>", nil)).expect(t, want, "tracked changes")
	}
}

func TestAWordTableKeepsItsColumns(t *testing.T) {
	cell := func(text, properties string) string {
		return "<w:tc><w:tcPr>" + properties + "</w:tcPr>" + paragraph(text) + "</w:tc>"
	}
	read(t, "a.docx", wordFile("<w:tbl><w:tr>"+cell("Wide", `<w:gridSpan w:val="2"/>`)+cell("a|b", "")+"</w:tr><w:tr>"+
		cell("North", `<w:vMerge w:val="restart"/>`)+cell("5", `<w:vMerge w:val="restart"/>`)+"<w:tc>"+paragraph("one")+paragraph("two")+"</w:tc></w:tr><w:tr>"+
		cell("", "<w:vMerge/>")+cell("", "<w:vMerge/>")+cell("x", "")+"</w:tr><w:tr><w:trPr><w:del/></w:trPr>"+cell("gone", "")+"</w:tr></w:tbl>", nil),
	).expect(t, "| Wide |  | a\\|b |\n|---|---|---|\n| North | 5 | one<br>two |\n| North |  | x |", "tracked changes")
}

func TestWhatIsBesideTheBodyIsKept(t *testing.T) {
	box := "<w:txbxContent>" + paragraph("In a box") + "</w:txbxContent>"
	read(t, "a.docx", wordFile(`<w:p><w:hyperlink r:id="l">`+run("Site")+`</w:hyperlink><w:r><w:footnoteReference w:id="5"/></w:r><w:r><w:commentReference w:id="0"/></w:r>`+
		`<w:r><w:instrText>PAGE</w:instrText></w:r><w:r><w:rPr><w:vanish/></w:rPr><w:t>secret</w:t></w:r>`+
		`<w:r><mc:AlternateContent><mc:Choice><w:drawing>`+box+`</w:drawing></mc:Choice><mc:Fallback><w:pict>`+box+`</w:pict></mc:Fallback></mc:AlternateContent></w:r></w:p>`+
		`<w:p><w:r><w:sym w:font="Symbol" w:char="F06D"/><w:drawing><wp:docPr descr="A map"/><a:blip/></w:drawing></w:r></w:p><w:sectPr><w:headerReference r:id="h"/></w:sectPr>`,
		map[string]string{
			"l hyperlink https://example.com/": "",
			"h header h.xml":                   "<w:hdr>" + paragraph("Draft") + "</w:hdr>",
			"f footnotes f.xml":                `<w:footnotes><w:footnote w:id="5">` + paragraph("A source") + "</w:footnote></w:footnotes>",
			"c comments c.xml":                 `<w:comments><w:comment w:id="0" w:author="Editor">` + paragraph("Sure?") + "</w:comment></w:comments>",
		})).expect(t, "[Site](https://example.com/)[^1][^comment1]\n\nIn a box\n\nμ[Picture: A map]\n\n[Page header: Draft]\n\n[^1]: A source\n\n[^comment1]: Editor: Sure?", "hidden", "Pictures")
}

func TestBoldAndItalicsAreOnlyForDisplay(t *testing.T) {
	set := func(text, format string) string {
		return "<w:r><w:rPr>" + format + "</w:rPr><w:t>" + text + "</w:t></w:r>"
	}
	const bold, italic = "<w:b/>", "<w:i/>"
	file := wordFile(`<w:p><w:pPr><w:outlineLvl w:val="0"/></w:pPr>`+set("Title", bold)+"</w:p>"+
		"<w:p>"+set("Cut ", bold)+"<w:ins>"+set("up ", bold)+"</w:ins>"+set("both", bold+italic)+set(" off ", `<w:b w:val="0"/>`)+set("styled", `<w:rStyle w:val="E"/>`)+"</w:p>"+
		"<w:p>"+set("注意：", bold)+run("内容 2*3 [^1]")+"</w:p>",
		map[string]string{"s styles s.xml": `<w:styles><w:style w:styleId="E"><w:rPr><w:i/></w:rPr></w:style></w:styles>`})
	read(t, "a.docx", file).expect(t, "# Title\n\nCut up both off styled\n\n注意：内容 2*3 [^1]", "tracked")
	readWith(t, file, Options{Name: "a.docx", ForDisplay: true}).expect(t, "# Title\n\n**Cut up** ***both*** off *styled*\n\n**注意**：内容 2\\*3 \\[^1]", "tracked")
}
