// Package node builds one running Tidebreak from its parts. It is the only
// place that knows them all. Opening a node starts nothing but the database.
package node

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"time"

	"golang.org/x/sync/errgroup"

	"tidebreak/internal/api"
	"tidebreak/internal/app"
	"tidebreak/internal/backup"
	"tidebreak/internal/disk"
	"tidebreak/internal/egress"
	"tidebreak/internal/guide"
	"tidebreak/internal/host"
	"tidebreak/internal/index"
	"tidebreak/internal/model/provider"
	"tidebreak/internal/problem"
	"tidebreak/internal/project"
	"tidebreak/internal/schedule"
	"tidebreak/internal/secret"
	"tidebreak/internal/source"
	"tidebreak/internal/team/cluster"
	"tidebreak/internal/team/users"
	"tidebreak/internal/tool/files"
	"tidebreak/internal/tool/mcp"
	"tidebreak/internal/tool/rest"
	"tidebreak/internal/tool/sources"
	"tidebreak/internal/tool/web"
	"tidebreak/internal/turn"
	"tidebreak/internal/turn/journal"
)

// owner owns every row on a person's own machine. On a team's server it is the operator, who has the data folder.
const owner = users.OperatorID

// A Node is Tidebreak on one data folder. Any number may share the folder.
type Node struct {
	server  *api.Server
	runner  *turn.Runner
	hold    io.Closer        // on the data folder
	cluster *cluster.Cluster // nil unless the database is PostgreSQL
}

// Open opens the data folder, making it if need be.
func Open(ctx context.Context, dataDir string, log *slog.Logger) (*Node, error) {
	dataDir, err := makeDataDir(dataDir)
	if err != nil {
		return nil, err
	}
	public, err := parsePublicURL(os.Getenv(publicVariable))
	if err != nil {
		return nil, err
	}
	hold, err := backup.Hold(dataDir)
	if err != nil {
		return nil, err
	}
	takeBack := disk.Reserve(dataDir).Lend()
	database, err := openDatabase(ctx, dataDir)
	takeBack()
	if err != nil {
		return nil, errors.Join(err, hold.Close())
	}
	disk.Reserve(dataDir).Fill()
	chats := journal.New(database, filepath.Join(dataDir, "chats"))
	chats.Ended = logFailure(log)
	secrets := secret.New(database, dataDir)
	people := users.New(database, func(id string) { api.RightsChanged(chats, id) })
	var keeper host.Keeper
	if database.Postgres() != nil {
		keeper = people.IsAdmin
	}
	providers := provider.New(database, secrets, os.Getenv)
	providers.Host = keeper
	isOurs := func(address *url.URL) bool { return listensAt(dataDir, public, address) }
	servers := mcp.New(database, mcp.Options{Version: Version(), DataDir: dataDir, PublicURL: public, Secrets: secrets, Changed: chats.ListsChanged, IsOurs: isOurs, Host: keeper, Log: log})
	apis := rest.New(database, rest.Options{Version: Version(), DataDir: dataDir, PublicURL: public, Secrets: secrets, Changed: chats.ListsChanged, IsOurs: isOurs, Host: keeper})
	server := &api.Server{Version: Version(), DataDir: dataDir, DB: database, Secrets: secrets, Journal: chats, Providers: providers, MCP: servers, REST: apis, Sources: source.Store(dataDir), Log: log}
	server.Users, server.Host, server.PublicURL = people, keeper, public
	addGateway(server)
	server.Apps = app.New(database, dataDir, apis, server.Catalogue(), people, keeper, chats.ListsChanged)
	server.Web = &web.Web{Version: Version(), DB: database, Secrets: secrets, Sources: server.Sources, Network: egress.System, Host: keeper, IsOurs: isOurs}
	server.Index = index.New(database, chats)
	server.Projects, server.Guides = project.New(database, dataDir), guide.Library{DataDir: dataDir}
	server.Schedules = &schedule.Store{DB: database, Journal: chats, Admit: server.Admit, Now: time.Now}
	if home, err := os.UserHomeDir(); err == nil {
		server.Guides.Skills = filepath.Join(home, ".agents", "skills")
	}
	n := &Node{hold: hold, server: server, runner: &turn.Runner{
		Journal: chats, Model: providers.Model, Terms: termsOf(server), Tools: toolsOf(server, isOurs), Guidance: server.Guidance,
		Ferry: files.Ferry(dataDir), Sources: server.Sources,
		Cite: sources.Shelf(dataDir).Cite, Log: log, RetryDelay: 500 * time.Millisecond,
	}}
	if server.Team() {
		holdToRoles(n.runner, server)
	}
	if err := n.makeCluster(ctx); err != nil {
		return nil, errors.Join(err, n.Close())
	}
	return n, nil
}

func makeDataDir(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		err = os.MkdirAll(dir, 0o700)
	}
	if err != nil {
		return "", problem.Unavailable.Errorf("The data folder can't be made: %w. Mend that, or set TIDEBREAK_DATA_DIR to another folder.", err)
	}
	return dir, nil
}

// Close ends the node's child processes and closes the database.
func (n *Node) Close() error {
	if n.cluster != nil {
		defer n.cluster.Close()
	}
	n.server.Link.Close()
	return errors.Join(n.server.MCP.Close(), n.server.REST.Close(), n.server.DB.Close(), n.hold.Close())
}

// Client returns a client of this node that needs no server.
func (n *Node) Client() *api.Client { return n.server.Direct() }

// Attend claims a chat if no other process has, calls first, and then runs the
// chat's turns in this process for as long as during runs.
func (n *Node) Attend(ctx context.Context, id string, first, during func(context.Context) error) error {
	leave, err := n.join(ctx)
	if err != nil {
		return err
	}
	defer leave()
	work, err := n.runner.Attend(ctx, n.server.Journal.Chat(owner, id))
	if err != nil {
		return err
	}
	ctx, done := context.WithCancel(ctx)
	defer done()
	if err := first(ctx); err != nil {
		done()
		return errors.Join(err, work(ctx))
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return work(ctx) })
	group.Go(func() error { return n.server.Journal.Watch(ctx) })
	err = during(ctx)
	done()
	if failure := group.Wait(); failure != nil {
		return failure
	}
	return err
}

// DataDir returns the folder that holds everything: TIDEBREAK_DATA_DIR, or the system's place for a user's data.
func DataDir() (string, error) {
	if dir := os.Getenv("TIDEBREAK_DATA_DIR"); dir != "" {
		return dir, nil
	}
	if dir := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(dir) {
		return filepath.Join(dir, "tidebreak"), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("There is no home folder to keep data in (%w). Set TIDEBREAK_DATA_DIR.", err)
	}
	switch runtime.GOOS {
	case "darwin":
		return filepath.Join(home, "Library", "Application Support", "Tidebreak"), nil
	case "windows":
		return filepath.Join(home, "AppData", "Local", "Tidebreak"), nil
	}
	return filepath.Join(home, ".local", "share", "tidebreak"), nil
}

// version is set by the linker in a release.
var version string

// Version is the release's version, or else the one that Go stamped into this build.
func Version() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "dev"
}
