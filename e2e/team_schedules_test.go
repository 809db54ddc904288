//go:build postgres && linux

package e2e

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"tidebreak/internal/db"
	"tidebreak/internal/schedule"
)

func TestAScheduleIsHeldToItsOwnersAccountAndModel(t *testing.T) {
	tm := newTeam(t, "TIDEBREAK_MEGABYTES_PER_USER=1")
	database := tm.database.Open(t)
	admin, full, disabled := tm.add("admin@example.com", "--admin"), tm.add("full@example.com"), tm.add("disabled@example.com")
	service := httptest.NewServer(http.NotFoundHandler())
	defer service.Close()
	for _, name := range []string{"own", "shared"} {
		admin.makes("POST /providers", object{"name": name, "base_url": service.URL})
	}
	admin.makes("POST /gateway-grants", object{"model": "shared/model", "to": object{"everyone": true}})
	hourly := object{"prompt": "Hello", "when": "hourly", "zone": "UTC"}
	full.makes("POST /schedules", hourly)
	disabled.makes("POST /schedules", hourly)
	id := admin.makes("POST /schedules", object{"prompt": "Hello", "when": "hourly", "zone": "UTC", "model": "own/model"})

	admin.gets(204, "", "DELETE /providers/own", nil)
	admin.makes("PATCH /users/"+disabled.id, object{"disabled": true})
	_, _ = full.request(t, "POST /api/v1/uploads?name=large.txt", strings.Repeat("word ", 1<<19), "Content-Type", "text/plain")
	full.gets(507, "You have stored", "POST /schedules", hourly)
	_, err := database.Exec(t.Context(), `UPDATE schedules SET due = $1`, time.Now().UnixMilli())
	must(t, err)
	admin.makes("PATCH /schedules/"+id, object{})

	eventually(t, "the run without a model fails", func() bool {
		runs := call[[]schedule.Run](t, admin.server, "GET /api/v1/schedules/"+id+"/runs", "")
		return len(runs) == 1 && runs[0].Outcome == schedule.Failed && strings.Contains(runs[0].Detail, `"own"`)
	})
	for owner, why := range map[string]string{full.id: "You have stored", disabled.id: "disabled"} {
		eventually(t, "a run is skipped: "+why, func() bool {
			reasons, err := db.All(t.Context(), database, db.Column[string], `SELECT skipped FROM schedule_runs WHERE owner = $1`, owner)
			return err == nil && len(reasons) > 0 && strings.Contains(reasons[0], why)
		})
	}
}
