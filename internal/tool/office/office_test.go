package office

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/json"
	"encoding/xml"
	"errors"
	"flag"
	"fmt"
	"image"
	"image/png"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
	"pgregory.net/rapid"

	"tidebreak/internal/source"
	"tidebreak/internal/tool"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // The command line may choose another.
	m.Run()
}

// cite verifies whatever is quoted, but for "false".
func cite(_ context.Context, _ tool.Env, texts []string) (marked []string, citations []source.Citation) {
	var marks source.Marks
	for _, text := range texts {
		marked = append(marked, marks.All(text))
	}
	for _, r := range marks.References {
		citations = append(citations, source.Citation{Name: r.Source, At: r.At, Quote: r.Quote, Verified: r.Quote != "false", Problem: "No."})
	}
	return marked, citations
}

// write returns the path of the file, and what the model is told.
func write(t *testing.T, name string, args map[string]any) (path, told string, err error) {
	env := tool.Env{Workspace: t.TempDir()}
	var picture bytes.Buffer
	if err := errors.Join(png.Encode(&picture, image.NewGray(image.Rect(0, 0, 1200, 300))), os.WriteFile(filepath.Join(env.Workspace, "chart.png"), picture.Bytes(), 0o600)); err != nil {
		t.Fatal(err)
	}
	args["path"] = "output/" + name
	raw, _ := json.Marshal(args)
	prepared, err := Tools(t.TempDir(), cite)[map[string]int{".xlsx": 1}[filepath.Ext(name)]].Prepare(t.Context(), env, raw)
	if err != nil {
		return "", "", err
	}
	result, err := prepared.Run(t.Context())
	return filepath.Join(env.Workspace, "output", name), result.Text, err
}

const report = "# Sales & <costs>\n\nThey **rose *fast***<cite ref=\"q1.pdf\" at=\"page 3\">rose by 5%</cite>, or [so](https://example.com/?a=1&b=2) " +
	"[it seems](file:///etc/passwd)<cite ref=\"q1.pdf\">false</cite>.\n\n3. Third\n   - `a<b`\n4. Fourth\n\n| Region | Total |\n|---|--:|\n| North | 12 |\n\n" +
	"> Quoted\n\n```\nline 1\nline 2\n```\n\n![A chart](chart.png)\n"

func partsOf(t rapid.TB, content []byte) map[string]string {
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		t.Fatal(err)
	}
	all := map[string]string{}
	for _, file := range archive.File {
		part, _ := fs.ReadFile(archive, file.Name)
		all[file.Name] = string(part)
		for tokens := xml.NewDecoder(bytes.NewReader(part)); !strings.HasSuffix(file.Name, ".png"); {
			if _, err := tokens.Token(); errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				t.Fatalf("%s: %v\n%s", file.Name, err, part)
			}
		}
	}
	return all
}

func TestADocument(t *testing.T) {
	path, told, err := write(t, "report.docx", map[string]any{"markdown": report})
	if err != nil || !strings.Contains(told, "marked so in it: 1.") {
		t.Fatal(told, err)
	}
	content, _ := os.ReadFile(path)
	all := partsOf(t, content)
	for part, wanted := range map[string][]string{
		"word/document.xml":            {`"Heading1"`, "&lt;costs&gt;", "<w:b/><w:i/>", `<w:footnoteReference w:id="2"/>`, `<w:ilvl w:val="1"/>`, "<w:tblHeader/>", `cx="5731510"`},
		"word/footnotes.xml":           {"q1.pdf, page 3: “rose by 5%”<", "(Unverified. No.)"},
		"word/numbering.xml":           {`<w:startOverride w:val="3"/>`},
		"word/_rels/document.xml.rels": {"a=1&amp;b=2", "media/image1.png"},
	} {
		for _, want := range wanted {
			if !strings.Contains(all[part], want) || strings.Contains(all[part], "passwd") {
				t.Errorf("%s lacks %s, or links to a file:\n%s", part, want, all[part])
			}
		}
	}
	for markdown, want := range map[string]string{"![](missing.png)": "There is no", "![](../../../../etc/hostname)": "leads outside", "![](https://example.com/a.png)": "can't be used"} {
		if _, _, err := write(t, "a.docx", map[string]any{"markdown": markdown}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: %v", markdown, err)
		}
	}
}

func TestAnyMarkdownMakesWellFormedXML(t *testing.T) {
	piece := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"\n", "\n\n", "# ", "- ", "  1. ", "> ", "**", "`", "```", "|a|b|\n|-|-|\n", "|", "[^1]", `<cite ref="a"/>`, "[x](https://a/\"<)", "</w:t>", "&#0;", "\x01", noteMark}))
	rapid.Check(t, func(t *rapid.T) {
		markdown := strings.ReplaceAll(strings.Join(rapid.SliceOf(piece).Draw(t, "pieces"), ""), "!", "")
		content, err := writeDocument(markdown, []source.Citation{{Name: markdown}}, nil)
		if err != nil || len(partsOf(t, content)) != 8 {
			t.Fatal(err)
		}
	})
}

const sales = `[{"name":"Sales","rows":[["Region","Total","Due","Id","Share"],
	["=HYPERLINK(\"x\") <cite ref=\"q1.pdf\" at=\"page 3\">North</cite>",1200.5,{"date":"2027-01-31"},12345678901234567890,{"value":0.25,"format":"0.0%"}],
	["007",-3,null,true],["Sum",{"formula":"=SUM(B2:B3)","format":"#,##0.00"}]]},{"rows":[["A","Why"],[1,"<cite ref=\"a\">false</cite>"]]}]`

func TestAWorkbook(t *testing.T) {
	path, told, err := write(t, "sales.xlsx", map[string]any{"sheets": json.RawMessage(sales)})
	if err != nil || !strings.Contains(told, "marked so in it: 1.") {
		t.Fatal(told, err)
	}
	book, err := excelize.OpenFile(path)
	if err != nil {
		t.Fatal(err)
	}
	rows, _ := book.GetRows("Sales")
	other, _ := book.GetRows("Sheet2")
	if got, want := fmt.Sprintf("%q %q", rows[:3], other), `[["Region" "Total" "Due" "Id" "Share" "Source"] ["=HYPERLINK(\"x\")" "1200.5" "2027-01-31" "12345678901234567890" "25.0%" "q1.pdf, page 3: “North”"] `+
		`["007" "-3" "" "TRUE"]] [["A" "Why"] ["1" "a: “false” (Unverified. No.)"]]`; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	text, _ := book.GetCellFormula("Sales", "A2")
	if sum, _ := book.CalcCellValue("Sales", "B4"); text != "" || sum != "1,197.50" {
		t.Errorf("the text has the formula %q, and the sum is %q", text, sum)
	}
	for sheets, want := range map[string]string{
		`[{"rows":[[{"formula":"webservice (\"https://a/\"&A1)"}]]}]`: "reaches outside",
		`[{"rows":[[{"formula":"cmd|'/c calc'!A0"}]]}]`:               "reaches outside",
		`[{"rows":[[{"date":"01/02/2027"}]]}]`:                        "not a date",
		`[{"rows":[[{"text":"a"}]]}]`:                                 `has no "value"`,
		`[{"name":"a","rows":[]},{"name":"A","rows":[]}]`:             "another sheet has that name",
		`[{"name":"a/b","rows":[]}]`:                                  "characters",
		`[{"rows":[["` + strings.Repeat("a", 40_000) + `"]]}]`:        "at most 32767",
	} {
		if _, _, err := write(t, "a.xlsx", map[string]any{"sheets": json.RawMessage(sheets)}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.60s: %v", sheets, err)
		}
	}
}

func TestEmphasisClosesBeforeACitation(t *testing.T) {
	content, err := writeDocument(`Up **5%**<cite ref="a"/> in all.`, []source.Citation{{Name: "a"}}, nil)
	if body := partsOf(t, content)["word/document.xml"]; err != nil || strings.ContainsAny(body, "*"+noteStart) || !strings.Contains(body, "<w:footnoteReference ") {
		t.Error(body, err)
	}
}

func TestOnlyAReferenceBecomesAFootnote(t *testing.T) {
	const cited = `<cite ref="a">b</cite>`
	path, _, err := write(t, "a.docx", map[string]any{"markdown": "Use `x [^1]` <cite " + cited + "\n\n```\ny [^1]\nw" + cited + "\n```\n\n    z [^2]\n"})
	if err != nil {
		t.Fatal(err)
	}
	content, _ := os.ReadFile(path)
	body := partsOf(t, content)["word/document.xml"]
	for text, want := range map[string]int{">x [^1]<": 1, ">y [^1]<": 1, ">z [^2]<": 1, "<w:footnoteReference ": 2} {
		if strings.Count(body, text) != want {
			t.Errorf("want %d of %s in %s", want, text, body)
		}
	}
}

func TestAFormulaCantHideWhatItReaches(t *testing.T) {
	for formula, allowed := range map[string]bool{
		`'a"'!A1&WEBSERVICE(A2)&'a"'!A1`: false, `INDIRECT("[b.xlsx]S!A1")`: false, `'[b.xlsx]S'!A1`: false, `IF('Q 1'!A1,"it's [a]","b's | c")`: true,
	} {
		if err := checkFormula(formula); (err == nil) != allowed {
			t.Errorf("%s: %v", formula, err)
		}
	}
}

func TestTheSourceColumnOverwritesNothing(t *testing.T) {
	rows := [][]cell{{{value: "Total"}, {value: 1200.0}}}
	if addSources(rows, map[int][]string{0: {"a.pdf"}}); len(rows[0]) != 3 || rows[0][1].value != 1200.0 {
		t.Error(rows)
	}
}
