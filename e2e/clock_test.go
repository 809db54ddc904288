//go:build faults && postgres && linux

package e2e

import (
	"strings"
	"syscall"
	"testing"
	"time"

	"tidebreak/internal/turn/chat"
)

// Leases go by the database's clock, which is set here by functions that hide its own.
func TestClockOfTheDatabaseJumps(t *testing.T) {
	provider := newGated()
	o := newOperator(t, provider)
	o.db.exec(`CREATE TABLE public.shift AS SELECT interval '0' AS amount;
		CREATE FUNCTION public.clock_timestamp() RETURNS timestamptz LANGUAGE sql AS 'SELECT pg_catalog.clock_timestamp() + amount FROM public.shift';
		CREATE FUNCTION public.now() RETURNS timestamptz STABLE LANGUAGE sql AS 'SELECT pg_catalog.now() + amount FROM public.shift';
		ALTER ROLE postgres SET search_path = public, pg_catalog`)
	working := o.start(1)[0]
	id := working.begin("=> say Done.")
	<-provider.asked
	other := o.start(1)[0]
	for _, shift := range []string{"0", "1 day", "0", "1 day"} {
		o.db.exec(`UPDATE shift SET amount = '` + shift + `'`)
		time.Sleep(4 * time.Second) // Each node has settled, and looked for dead ones.
	}
	if said := working.output() + other.output(); strings.Contains(said, "went silent") {
		t.Errorf("a living node was taken for dead:\n%s", said)
	}

	working.signal(syscall.SIGKILL)
	<-working.ended
	o.db.exec(`UPDATE shift SET amount = '0'`)
	close(provider.proceed)
	eventually(t, "the dead node's turn ends elsewhere", func() bool { return other.chat(id).Status == chat.Idle })
}
