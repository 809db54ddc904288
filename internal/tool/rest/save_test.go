package rest

import (
	"net/http"
	"strings"
	"testing"

	"tidebreak/internal/db"
	"tidebreak/internal/problem"
)

func TestTheRevisionChangesWithWhatConsentRestsOn(t *testing.T) {
	f := newFixture(t, echoAuthorization)
	config := f.add(Config{Auth: "bearer"}, Secrets{Secret: planted}).Config
	other := f.process(f.options.DataDir)
	last := other.revision()
	step := func(what string, changes bool, settings Settings, reply string) {
		t.Helper()
		settings.Config = config
		f.edit(settings)
		if now := other.revision(); (now != last) != changes {
			t.Errorf("%s: the revision changed: %v", what, !changes)
		}
		last = other.revision()
		other.wantReply("getIssue", first, "200 "+encode(reply))
	}
	const signed = "as Bearer [hidden]"
	step("nothing", false, Settings{}, signed)
	config.BaseURL, config.TimeoutMS = config.BaseURL+"/ ", 9000
	step("the same again", false, Settings{Source: Source{Document: []byte("# A comment\n" + document)}, Secrets: Secrets{Secret: "Bearer " + planted + "\n"}}, signed)
	step("a schema", true, Settings{Source: Source{Document: []byte(strings.Replace(document, "type: string", "type: integer", 1))}}, signed)
	other.wantReply("putIssue", `{"path": {"id": 1}, "body": {"title": 1}}`, "200 "+encode(signed))
	step("the token", true, Settings{Secrets: Secrets{Secret: "abc"}}, "as Bearer abc")

	prepared, err := other.Prepare(t.Context(), owner, "tracker", "getIssue", []byte(first))
	f.check(err)
	config.BaseURL = f.service.URL + "/v2"
	step("the address", true, Settings{}, "as ")
	config.BaseURL = f.service.URL + "/v1"
	step("the address back", true, Settings{}, "as ")
	if response, err := prepared.Send(t.Context()); string(response.Body) != `"as Bearer abc"` {
		t.Errorf("a request that was prepared earlier got %s, %v", response.Body, err)
	}

	f.check(f.Remove(t.Context(), owner, "tracker"))
	left, err := db.All(t.Context(), f.db, db.Column[string], `SELECT id FROM rest_operations UNION SELECT name FROM rest_schemas`)
	f.check(err)
	if _, err := other.Identify(t.Context(), owner, "tracker"); problem.KindOf(err) != problem.NotFound || len(left) > 0 {
		t.Errorf("got %v, and %v is left", err, left)
	}
}

func TestBadSettingsChangeNothing(t *testing.T) {
	f := newFixture(t, http.NotFound)
	before := f.add(Config{}, Secrets{})
	const at = "https://tracker.test"
	for want, settings := range map[string]Settings{
		"such as https://example.com/v1": {},
		"not a web address":              {Config: Config{BaseURL: "tracker.test"}},
		"stored unsealed":                {Config: Config{BaseURL: "https://user:planted@tracker.test"}},
		"can't have a query":             {Config: Config{BaseURL: at + "?key=planted"}},
		"without the key itself":         {Config: Config{BaseURL: at, Auth: "header", KeyName: "Key: planted"}},
		"Host can't be set":              {Config: Config{BaseURL: at, Auth: "header", KeyName: "Host"}},
		"would be set twice":             {Config: Config{BaseURL: at, Auth: "bearer", Headers: []string{"Authorization"}}},
		"one line of text":               {Config: Config{BaseURL: at, Auth: "bearer"}, Secrets: Secrets{Secret: "planted\nb"}},
		"with the colon":                 {Config: Config{BaseURL: at, Auth: "basic"}, Secrets: Secrets{Secret: planted}},
		"must use https":                 {Config: Config{BaseURL: at, Auth: "client_credentials", ClientID: "a", TokenURL: "http://login.test"}},
		"not a certificate":              {Config: Config{BaseURL: at, Certificates: "planted"}},
		"404 Not Found":                  {Source: Source{URL: f.service.URL + "?key=planted"}},
		"changed or removed meanwhile":   {Config: Config{BaseURL: at}, Revision: "older"},
	} {
		_, err := f.Edit(t.Context(), owner, "tracker", settings)
		f.wantError(err, false, want)
	}
	_, err := f.Add(t.Context(), owner, "tracker", Settings{Source: Source{Document: []byte(document)}, Config: Config{BaseURL: at}})
	f.wantError(err, false, "already a connected app")
	if after, _ := f.Get(t.Context(), owner, "tracker"); encode(after) != encode(before) {
		t.Errorf("got %+v", after)
	}
}

func TestWhatIsMissingIsNamedWithTheNearest(t *testing.T) {
	f := newFixture(t, http.NotFound)
	f.add(Config{}, Secrets{})
	_, err := f.Identify(t.Context(), owner, "track\x00er")
	f.wantError(err, false, "Those that there are: tracker.")
	_, err = f.Identify(t.Context(), "another owner", "tracker")
	f.wantError(err, false, "Add it in Settings")
	_, err = f.Operation(t.Context(), owner, "tracker", "privateList")
	f.wantError(err, false, "The nearest are: listPrivate.")
	_, err = f.call("getIssue", `{"path": {"id": "private"}}`)
	f.wantError(err, false, "take it for listPrivate")
	f.wantSeen()
}

func TestATokenIsTakenAsItIsPasted(t *testing.T) {
	f := newFixture(t, echoAuthorization)
	config := f.add(Config{Auth: "bearer"}, Secrets{}).Config
	for _, pasted := range []string{"bearer abc", "Bearer  abc\r\n", "Authorization: Bearer abc"} {
		f.edit(Settings{Config: config, Secrets: Secrets{Secret: pasted}})
		f.wantReply("getIssue", first, `200 "as Bearer abc"`)
	}
	for pasted, want := range map[string]string{"Bearer \n": "no token", "a\u200bbc": "invisible"} {
		_, err := f.Edit(t.Context(), owner, "tracker", Settings{Config: config, Secrets: Secrets{Secret: pasted}})
		f.wantError(err, false, want)
	}
}
