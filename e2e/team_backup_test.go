//go:build postgres && linux

package e2e

import (
	"testing"

	"tidebreak/internal/db/dbtest"
	"tidebreak/internal/model/scripted"
)

func TestATeamsBackupRestoresIntoAnEmptyDatabase(t *testing.T) {
	u := newUser(t, scripted.FromPrompt).elsewhere("TIDEBREAK_DATABASE_URL=" + dbtest.New(t).URL())
	u.run(0, "user", "add", "member@example.com")
	restored := u.elsewhere("TIDEBREAK_DATABASE_URL=" + dbtest.New(t).URL())
	backUpUnderLoad(t, u, restored)
	restored.run(0, "user", "promote", "member@example.com", "--yes")
	u.refuses("has used this database already", "restore", "backup.zip", "--yes")
}
