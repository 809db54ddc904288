package node

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"tidebreak/internal/db"
	"tidebreak/internal/problem"
	"tidebreak/internal/team/cluster"
)

// openDatabase opens PostgreSQL if it is named, and else the data folder's own SQLite.
func openDatabase(ctx context.Context, dataDir string) (*db.DB, error) {
	url := os.Getenv("TIDEBREAK_DATABASE_URL")
	if url == "" {
		return db.OpenSQLite(ctx, filepath.Join(dataDir, db.SQLiteName))
	}
	if os.Getenv("TIDEBREAK_SECRET_KEY") == "" {
		return nil, problem.Invalid.Errorf("TIDEBREAK_DATABASE_URL needs TIDEBREAK_SECRET_KEY, the same on every node. Make one with `openssl rand -base64 32`.")
	}
	database, err := db.OpenPostgres(ctx, url)
	if err != nil {
		return nil, err
	}
	if err := checkVolume(ctx, database, dataDir); err != nil {
		return nil, errors.Join(err, database.Close())
	}
	return database, nil
}

// checkVolume keeps out a node that would see other files than the rest, and so lose users' work.
func checkVolume(ctx context.Context, database *db.DB, dataDir string) error {
	path := filepath.Join(dataDir, "volume")
	known, err := db.All(ctx, database, db.Column[string], `SELECT mark FROM volume`)
	if err == nil && len(known) == 0 {
		var mark string
		if mark, err = keptRandom(path); err == nil {
			_, err = database.Exec(ctx, `INSERT INTO volume (id, mark) VALUES (1, $1) ON CONFLICT DO NOTHING`, mark)
		}
		if err == nil {
			known, err = db.All(ctx, database, db.Column[string], `SELECT mark FROM volume`)
		}
	}
	if err != nil {
		return err
	}
	if mark, _ := os.ReadFile(path); string(mark) != known[0] { // Another folder may have none.
		return problem.Invalid.Errorf("%s is not the data folder that goes with this database. Set TIDEBREAK_DATA_DIR to the volume that the nodes share. "+
			"If that is lost for good, go on without its files by writing %s to %s.", dataDir, known[0], path)
	}
	return nil
}

// keptRandom returns the same random text at every start, also to processes that start together.
func keptRandom(path string) (string, error) {
	const length = 26 // of rand.Text
	kept, err := os.ReadFile(path)
	if err == nil && len(kept) >= length {
		return string(kept), nil
	}
	text := rand.Text()
	if err == nil { // It is damaged.
		return text, writePrivate(path, []byte(text))
	}
	mine := path + "." + text[:8]
	if err := writePrivate(mine, []byte(text)); err != nil {
		return "", err
	}
	defer os.Remove(mine) //nolint:errcheck // It has the same owner and mode as the one that stays.
	if err := os.Link(mine, path); errors.Is(err, fs.ErrExist) {
		return keptRandom(path)
	} else if err != nil { // The file system has no links.
		return text, os.Rename(mine, path)
	}
	return text, nil
}

// countIn reads a variable that holds a whole number.
func countIn(variable string, usual int) (int, error) {
	n, err := strconv.ParseInt(cmp.Or(os.Getenv(variable), strconv.Itoa(usual)), 10, 32)
	if err != nil || n < 1 {
		return 0, problem.Invalid.Errorf("%s is %q, but must be a whole number from 1 up.", variable, os.Getenv(variable))
	}
	return int(n), nil
}

// makeCluster makes the node one of many, if its database is shared.
func (n *Node) makeCluster(ctx context.Context) (err error) {
	s := n.server
	if s.DB.Postgres() == nil {
		return nil
	}
	turns, err := countIn("TIDEBREAK_TURNS_PER_USER", 32)
	if err != nil {
		return err
	}
	if n.cluster, err = cluster.New(ctx, s.DB, cluster.Options{Journal: s.Journal, Work: n.runner.Work, TurnsPerOwner: turns, Log: s.Log}); err == nil {
		s.Journal.Leases = n.cluster
	}
	return err
}

// join lets this process claim chats, until leave is called.
func (n *Node) join(ctx context.Context) (leave func(), err error) {
	if n.cluster == nil {
		return func() {}, nil
	}
	return n.cluster.Join(ctx)
}
