package office

import (
	"testing"

	"tidebreak/internal/tool"
)

func TestACardShowsTheContentWithItsCitations(t *testing.T) {
	const cited = `<cite ref=\"a.pdf\" at=\"page 1\">5 EUR</cite>`
	for i, test := range []struct{ args, want string }{
		{`{"path":"a.docx","markdown":"# Costs\n\nLow.` + cited + `\n"}`, "+# Costs\n+\n+Low.[1]\n"},
		{`{"path":"a.xlsx","sheets":[{"rows":[["Who","Due"],["Kelp` + cited + `",{"date":"2027-01-31"},{"value":5,"format":"0.0"}],[],["=A1",{"formula":"C2"},"a\n│b",true]]}]}`,
			`=== The sheet "Sheet1"
+Who     │ Due
+Kelp[1] │ 2027-01-31 │ 5 as "0.0"
+
+"=A1"   │ =C2        │ "a\n│b"    │ true
`},
	} {
		prepared, err := Tools(t.TempDir(), cite)[i].Prepare(t.Context(), tool.Env{Workspace: t.TempDir()}, []byte(test.args))
		if err != nil {
			t.Fatal(err)
		}
		if got := prepared.Preview().Text; got != test.want+"=== Citations, which are checked as it is written\n+[1] a.pdf, page 1: “5 EUR”\n" {
			t.Errorf("the card shows:\n%s", got)
		}
	}
}
