package app

import (
	"bytes"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"tidebreak/internal/db"
	"tidebreak/internal/permit"
	"tidebreak/internal/team/gateway"
)

const firstVersion = `{"manifest":{"name":"Board","capabilities":[{"folder":"notes"}]},"files":[{"path":"./index.html","content":"<h1>One</h1>\n"},{"path":"old.css","content":""}]}`

func TestAnyChatReadsAndRevisesAnApp(t *testing.T) {
	f := setUp(t)
	id := f.use("publish_app", firstVersion).View.App
	_, err := f.prepare("publish_app", firstVersion)
	f.refused(err, id)
	if text := f.use("read_app", `{}`).Text; !strings.Contains(text, "tidebreak.call") || !strings.Contains(text, id) {
		t.Errorf("the guide lacks the kit or the app:\n%s", text)
	}
	f.grant(id)
	_, _ = f.call(id, "notes", "read", `{"path":"gone.md"}`)
	if text := f.use("read_app", `{"app":"board"}`).Text; !strings.Contains(text, "=== index.html\n<h1>One</h1>") || !strings.Contains(text, `no "gone.md"`) {
		t.Error(text)
	}

	revision := `{"app":"` + id + `","files":[{"path":"index.html","old_string":"One","content":"Two"},{"path":"old.css","delete":true}]}`
	shown, err := f.prepare("publish_app", revision)
	f.check(err)
	if preview := shown.Preview().Text; shown.Action.Class != permit.Sensitive || !strings.Contains(preview, "-<h1>One</h1>\n+<h1>Two</h1>\n=== old.css (removed)") {
		t.Errorf("%+v\n%s", shown.Action, preview)
	}
	if text := f.use("publish_app", revision).Text; !strings.Contains(text, "revision 2. Its access is the same") {
		t.Error(text)
	}
	_, err = shown.Run(f.Context())
	f.refused(err, "revision 2 of the app came first")

	_, err = f.Restore(f.Context(), owner, id, 1)
	f.check(err)
	for number, want := range map[int]string{1: "One", 2: "Two", 3: "One"} {
		if bundle, err := f.Files(f.Context(), owner, id, number); !bytes.Contains(bundle["index.html"], []byte(want)) {
			t.Errorf("revision %d: %q, %v", number, bundle, err)
		}
	}
	f.check(f.Delete(f.Context(), owner, id))
	for _, table := range []string{"app_revisions", "app_files", "app_calls"} {
		if left, err := db.One(f.Context(), f.db, db.Column[int], `SELECT COUNT(*) FROM `+table); left != 0 || err != nil {
			t.Errorf("%s: %d, %v", table, left, err)
		}
	}
}

func TestTheModelIsToldAllThatToMend(t *testing.T) {
	f := setUp(t)
	_, err := f.prepare("publish_app", `{"manifest":{"name":"A","capabilities":[{"gateway":"crm","operations":["erase"]},{"api":"tracker","operations":["a"]},
		{"folder":"photos"},{"folder":"notes","access":"read-write"}]},"files":[{"path":"index.html","content":"\n<script src=\"https://cdn.example/react.js\"></script>"}]}`)
	for _, words := range []string{`no operation "erase"`, `"tracker"`, `"photos" is not one connected folder`, "connected read-only", "cdn.example"} {
		f.refused(err, words)
	}
	for name, words := range map[string]string{"../x": "can't name", "a/.env": "can't name", `a\b`: "can't name", "INDEX.html": "letter case", "index.html/a": "can't hold"} {
		bundle := bundleWith("")
		bundle[name] = nil
		_, err := f.Publish(f.Context(), owner, Draft{Files: bundle})
		f.refused(err, words)
	}
	bundle := bundleWith("")
	bundle["data.bin"] = make([]byte, MaxBytes)
	_, err = f.Publish(f.Context(), owner, Draft{Files: bundle})
	f.refused(err, "at most 500 files and 8 MiB")
	f.kinds[Gateway] = gatewayKind{gateway.NewLink(f.db, nil, nil)}
	_, err = f.Publish(f.Context(), owner, Draft{Files: bundleWith(reading)})
	f.refused(err, "signed in to no organisation")
	if apps, _ := f.List(f.Context(), owner); len(apps) != 0 {
		t.Errorf("published: %+v", apps)
	}
}

func TestNoPathAndNoGrantTravels(t *testing.T) {
	f := setUp(t)
	id := f.grant(f.publish("", encode(Capability{Folder: f.notes})).ID)
	bundle, err := f.Files(f.Context(), owner, id, 1)
	f.check(err)
	if manifest := string(bundle[manifestFile]); len(bundle) != 2 || strings.Contains(manifest, f.home) || !strings.Contains(manifest, `"folder": "notes"`) {
		t.Errorf("%q", bundle)
	}
	copied, err := f.Publish(f.Context(), owner, Draft{Files: bundle})
	f.check(err)
	_, err = f.Grant(f.Context(), owner, copied.ID, copied.Terms)
	f.refused(err, "Choose which of your folders")
}

func TestAManifestAsEditorsSaveIt(t *testing.T) {
	const clean = "{\n\"name\": \"Café\",\n\"capabilities\": [{\"folder\": \"notes\", \"access\": \"read-write\"}]\n}"
	want, _ := parseManifest([]byte(clean))
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for _, saved := range []string{"\ufeff" + clean, wide, strings.ReplaceAll(clean, "\n", "\r\n"), "// Mine\n" + strings.Replace(clean, "]", ",],", 1),
		strings.NewReplacer(`"name"`, `"Name"`, "read-write", "Read and write").Replace(clean)} {
		if got, err := parseManifest([]byte(saved)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: %+v, %v", saved, got, err)
		}
	}
	for broken, words := range map[string]string{
		strings.Replace(clean, `",`, `"`, 1):                  "line 3",
		strings.Replace(clean, "access", "acess", 1):          `line 3: "acess" is not a key`,
		strings.Replace(clean, `"Café"`, "7", 1):              `line 2: "/name" has the wrong type`,
		strings.Replace(clean, "capabilities", "name", 1):     "line 3: duplicate",
		strings.Replace(clean, "read-write", "everything", 1): `Use "read" or "read-write"`,
		strings.Replace(clean, "Café", `a\u202e`, 1):          "control character",
		`{"name":"a","capabilities":[{"api":"a"}]}`:           `exact "operations"`,
	} {
		if _, err := parseManifest([]byte(broken)); !strings.Contains(fmt.Sprint(err), words) {
			t.Errorf("%s: got %v, want %q", broken, err, words)
		}
	}
}

func TestAManifestThatParsesIsStable(t *testing.T) {
	text := rapid.OneOf(rapid.SampledFrom([]string{"", "", "a", " b ", "read", "RW"}), rapid.String())
	capability := rapid.Custom(func(t *rapid.T) Capability {
		name := text.Draw(t, "name")
		return rapid.SampledFrom([]Capability{
			{API: name, Operations: rapid.SliceOfN(text, 0, 3).Draw(t, "operations")}, {Folder: name, Access: text.Draw(t, "access")}, {API: name, Folder: name},
		}).Draw(t, "capability")
	})
	parsed := 0
	rapid.Check(t, func(t *rapid.T) {
		source := []byte(encode(Manifest{Name: "A" + text.Draw(t, "name"), Capabilities: rapid.SliceOfN(capability, 0, 2).Draw(t, "capabilities")}))
		if _, err := parseManifest(source[:rapid.IntRange(0, len(source)-1).Draw(t, "cut")]); err == nil {
			t.Fatal("half a manifest was accepted")
		}
		if m, err := parseManifest(source); err == nil {
			parsed++
			if again, err := parseManifest(m.file()); err != nil || !reflect.DeepEqual(again, m) {
				t.Fatalf("%+v became %+v, %v", m, again, err)
			}
		}
	})
	if parsed < 10 {
		t.Errorf("only %d parsed", parsed)
	}
}
