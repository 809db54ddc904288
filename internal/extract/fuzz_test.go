package extract

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"errors"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/transform"

	"tidebreak/internal/problem"
)

// readHere reads in this process, where a panic is seen. A file is refused in words, or else its parts
// come in order and lie within what is said of the whole, since that is what citations are checked against.
func readHere(t *testing.T, content string, options Options) {
	var stored bytes.Buffer
	r := &reading{Options: options, file: io.NewSectionReader(strings.NewReader(content), 0, int64(len(content))), out: &stored, scratch: t.TempDir()}
	format, err := r.format()
	switch {
	case err != nil:
	case format == "text":
		err = r.text()
	case format == "csv":
		err = r.delimited()
	case format == "pdf":
		return // It has a target of its own.
	default:
		_, err = tasks[format](r, 0)
	}
	if err != nil {
		if problem.KindOf(err) != problem.Invalid {
			t.Fatalf("refused with %q", err)
		}
		return
	}
	var before Place
	for part, err := range Parts(&stored, func(Place) bool { return true }) {
		lines, count := r.info.Lines, strings.Count(part.Text, "\n")+1
		if i := slices.IndexFunc(r.info.Sheets, func(s SheetInfo) bool { return s.Name == part.Sheet }); i >= 0 {
			lines, count = r.info.Sheets[i].Rows, len(part.Rows)
		}
		if part.Sheet != before.Sheet {
			before = Place{}
		}
		if err != nil || part.Page > r.info.Pages || part.Slide > r.info.Slides || part.Page < before.Page || part.Slide < before.Slide ||
			part.Page+part.Slide == 0 && (part.Line < max(1, before.Line+before.Count) || part.Count != count || part.Line+count-1 > lines) {
			t.Fatalf("%+v follows %+v in %+v: %v", part, before, r.info, err)
		}
		before = part.Place
	}
}

func FuzzWord(f *testing.F) {
	f.Add(paragraph("Terms", `<w:pStyle w:val="H"/>`)+paragraph("Pay", `<w:numPr><w:ilvl w:val="1"/><w:numId w:val="1"/></w:numPr>`)+
		`<w:tbl><w:tr><w:tc><w:tcPr><w:gridSpan w:val="2"/><w:vMerge/></w:tcPr>`+paragraph("a|b")+`</w:tc></w:tr></w:tbl>`+
		`<w:p><w:ins><w:r><w:rPr><w:b/><w:vertAlign w:val="superscript"/></w:rPr><w:t>2</w:t><w:br/><w:footnoteReference w:id="1"/></w:r></w:ins><w:hyperlink r:id="h">`+run("here")+`</w:hyperlink></w:p>`,
		`<w:style w:styleId="H"><w:basedOn w:val="H"/><w:pPr><w:outlineLvl w:val="1"/></w:pPr></w:style>`,
		`<w:abstractNum w:abstractNumId="0"><w:lvl w:ilvl="1"><w:start w:val="4"/><w:numFmt w:val="lowerRoman"/><w:lvlText w:val="%1.%2"/></w:lvl></w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>`, true)
	f.Fuzz(func(t *testing.T, body, styles, numbering string, forDisplay bool) {
		readHere(t, wordFile(body, map[string]string{
			"s styles s.xml": "<w:styles>" + styles + "</w:styles>", "n numbering n.xml": "<w:numbering>" + numbering + "</w:numbering>",
			"f footnotes f.xml": `<w:footnotes><w:footnote w:id="1">` + body + "</w:footnote></w:footnotes>", "h hyperlink https://example.com": "",
		}), Options{ForDisplay: forDisplay})
	})
}

func FuzzSlides(f *testing.F) {
	f.Add(`<p:grpSp><p:sp><p:nvSpPr><p:nvPr><p:ph type="title"/></p:nvPr></p:nvSpPr><txBody><a:p><a:pPr lvl="2"/><a:r><a:t>First</a:t></a:r></a:p></txBody></p:sp></p:grpSp>`+
		`<p:graphicFrame><a:graphicData><a:tbl><a:tr><a:tc gridSpan="2"/><a:tc vMerge="1"/></a:tr></a:tbl></a:graphicData></p:graphicFrame><p:graphicFrame><a:graphicData><c:chart r:id="c"/></a:graphicData></p:graphicFrame>`,
		`<ser><tx><v>Tea</v></tx><cat><pt idx="0"><v>Q1</v></pt></cat><val><formatCode>0%</formatCode><pt idx="1"><v>0.25</v></pt></val></ser>`)
	f.Fuzz(func(t *testing.T, shapes, series string) {
		readHere(t, officeFile(`<p:presentation><p:sldIdLst><p:sldId r:id="a"/></p:sldIdLst></p:presentation>`,
			map[string]string{"a slide 1.xml": "<p:sld><p:cSld><p:spTree>" + shapes + "</p:spTree></p:cSld></p:sld>"},
			"d/_rels/1.xml.rels", relations("c chart c.xml"), "d/c.xml", "<chartSpace><chart>"+series+"</chart></chartSpace>"), Options{})
	})
}

func FuzzWorkbook(f *testing.F) {
	f.Add(`<row r="1"><c r="A1" t="s"><v>0</v></c><c r="C1" s="1"><v>45000.5</v></c></row><row r="3" hidden="1"><c t="inlineStr"><is><t>a</t></is></c><c r="B3" s="2"><f>C1*2</f></c><c t="b"><v>1</v></c></row><row><c s="3"><v>-1.5</v></c></row>`,
		`<mergeCells><mergeCell ref="A1:B2"/></mergeCells>`, `<si><r><t>North_x000D_</t></r></si>`)
	f.Fuzz(func(t *testing.T, rows, after, texts string) {
		readHere(t, workbookFile(rows, after, texts), Options{})
	})
}

func FuzzNumberFormat(f *testing.F) {
	for _, code := range []string{"#,##0.00", `"$"#,##0;("$"#,##0)`, "0.0%", "# ??/??", "yyyy-mm-dd hh:mm:ss.000", "[h]:mm", "[Red][>100]0.00E+00;;@", "[$-409]mmm d"} {
		f.Add(code, "1234.5678")
	}
	formats := newNumberFormats(nil, false)
	f.Fuzz(func(t *testing.T, code, value string) {
		formats.styles = []*numberFormat{newNumberFormat(200, code)}
		if _, number := isPlainNumber(value); number && strings.TrimSpace(formats.show(value, 0)) == "" || !number && formats.show(value, 0) != value {
			t.Fatalf("it shows as %q", formats.show(value, 0))
		}
	})
}

func FuzzWebPage(f *testing.F) {
	f.Add(`<html><meta charset="windows-1252"><title>Tides</title><nav>Home</nav><article><h1>High</h1><p>At <a href="/noon">noon</a><sup>2</sup></p><table><tr><th colspan=2>Port<tr><td rowspan=2>Oban<td>4</table><pre>a</pre></article>`, true)
	f.Fuzz(func(t *testing.T, page string, fetched bool) {
		readHere(t, page, Options{Name: "a.html", URL: map[bool]string{true: "https://example.com/a"}[fetched]})
	})
}

func FuzzAnyFile(f *testing.F) {
	picture := image.NewGray(image.Rect(0, 0, 3, 2))
	var asPNG, asJPEG, asGIF strings.Builder
	if err := cmp.Or(png.Encode(&asPNG, picture), jpeg.Encode(&asJPEG, picture, nil), gif.Encode(&asGIF, picture, nil)); err != nil {
		f.Fatal(err)
	}
	for name, content := range map[string]string{
		"a.txt": "One\r\n\nTwo\x1b[0m\r", "b.txt": "\xff\xfea\x00\n\x00", "c.txt": "caf\xe9", "a.json": `{"caf\u00e9":1}`, "a.csv": "sep=;\na;\"b\nc\"\n\n1;2", "a.doc": oleFile("WordDocument"),
		"a.docx": wordFile(paragraph("a"), nil), "a.png": asPNG.String(), "a.jpg": asJPEG.String(), "a.gif": asGIF.String(),
	} {
		f.Add(name, content)
	}
	f.Fuzz(func(t *testing.T, name, content string) { readHere(t, content, Options{Name: name}) })
}

func FuzzCSVAgreesWithTheStandardLibrary(f *testing.F) {
	f.Add("a,b\n\"c,\"\"d\"\"\ne\",\n\n1")
	f.Fuzz(func(t *testing.T, text string) {
		theirs := csv.NewReader(strings.NewReader(text))
		theirs.FieldsPerRecord = -1
		want, err := theirs.ReadAll()
		var got [][]string
		var refusal error
		for record, err := range records(strings.NewReader(text), ',', 1) {
			if refusal = err; err == nil {
				got = append(got, slices.Clone(record.cells))
			}
		}
		blank := func(cells []string) bool { return strings.Join(cells, "") == "" }
		if got, want = slices.DeleteFunc(got, blank), slices.DeleteFunc(want, blank); err != nil || strings.ContainsAny(text, "\r\x1a") { // To us, these end a line and a file.
			return
		}
		if refusal != nil || !slices.EqualFunc(got, want, slices.Equal) {
			t.Fatalf("got %q, %v\nwant %q", got, refusal, want)
		}
	})
}

func FuzzXMLAgreesWithTheStandardLibrary(f *testing.F) {
	f.Add(`<?xml version="1.0"?><w:a b='>'><!-- <c> --><d/>&lt;<![CDATA[<e>]]></w:a>`)
	f.Fuzz(func(t *testing.T, text string) {
		var got, want []string
		s := newScanner(iotest.OneByteReader(strings.NewReader(text)))
		for s.next() {
			if !s.closing {
				got = append(got, string(s.name))
			}
		}
		for theirs := xml.NewDecoder(strings.NewReader(text)); ; {
			token, err := theirs.Token()
			switch token := token.(type) {
			case xml.StartElement:
				want = append(want, token.Name.Local)
			case xml.Directive: // Office writes none.
				return
			}
			if errors.Is(err, io.EOF) && len(want) < maxDepth && !strings.Contains(strings.Join(want, ""), ":") && (s.err != nil || !slices.Equal(got, want)) {
				t.Fatalf("got %q, %v\nwant %q", got, s.err, want)
			} else if err != nil {
				return
			}
		}
	})
}

func FuzzJSONKeepsItsMeaning(f *testing.F) {
	f.Add(`{"caf\u00e9 \\u00e9":["\ud83d\ude00","\u0022\u202e\ud83d"]}`)
	f.Fuzz(func(t *testing.T, text string) {
		plain, err := io.ReadAll(transform.NewReader(iotest.OneByteReader(strings.NewReader(text)), jsonEscapes{found: func() {}}))
		var got, want any
		if err != nil || json.Unmarshal([]byte(text), &want) == nil && (json.Unmarshal(plain, &got) != nil || !reflect.DeepEqual(got, want)) {
			t.Fatalf("it became %s, %v", plain, err)
		}
	})
}
