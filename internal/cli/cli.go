// Package cli is the command line. Commands are thin callers of the API, in
// this process or on a server. Standard output holds only what was asked for;
// everything else goes to standard error.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"tidebreak/internal/api"
	"tidebreak/internal/node"
	"tidebreak/internal/problem"
)

// An exit ends a command that has already said why.
type exit int

const (
	exitFailed      exit = 1
	exitUsage       exit = 2
	exitWaiting     exit = 3
	exitInterrupted exit = 130
)

func (e exit) Error() string { return fmt.Sprint("exit status ", int(e)) }

// errCtrlC is the cause of a context that the user ended, and not the system.
var errCtrlC = errors.New("interrupted")

// An app is one run of the program.
type app struct {
	out, log *screen // standard output and standard error
	keyboard keyboard

	server string
	yes    bool
	began  bool // the arguments were accepted

	node   *node.Node // nil with --server
	client *api.Client
}

// Main runs the command that the process's arguments name, and returns its exit code.
func Main() int {
	ctx, stop := untilSignal()
	defer stop()
	a := &app{out: newScreen(os.Stdout), log: newScreen(os.Stderr)}
	command, err := a.root().ExecuteContextC(ctx)
	if a.node != nil {
		if closing := a.node.Close(); closing != nil && err == nil {
			err = closing
		}
	}
	code, reported := errors.AsType[exit](err)
	switch {
	case err == nil && a.out.err != nil:
		a.log.error(fmt.Errorf("The output could not be written: %w", a.out.err))
		code = exitFailed
	case err == nil || reported:
	case ctx.Err() != nil:
		code = exitInterrupted
	case !a.began:
		a.log.error(fmt.Errorf("%w\nSee `%s --help`.", err, command.CommandPath()))
		code = exitUsage
	default:
		a.log.error(err)
		if code = exitFailed; problem.KindOf(err) == problem.Invalid {
			code = exitUsage
		}
	}
	return int(code)
}

// untilSignal returns a context that the first signal ends. A second one kills the process.
func untilSignal() (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		defer signal.Stop(signals)
		select {
		case received := <-signals:
			if received == os.Interrupt {
				cancel(errCtrlC)
			}
			cancel(nil)
		case <-ctx.Done():
		}
	}()
	return ctx, func() { cancel(nil) }
}

func (a *app) root() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := a.promptCommand()
	root.SilenceErrors, root.SilenceUsage, root.Version = true, true, node.Version()
	root.PersistentFlags().StringVar(&a.server, "server", "", "work on the server at this `URL`, with TIDEBREAK_TOKEN")
	root.PersistentFlags().BoolVarP(&a.yes, "yes", "y", false, "answer a command's own confirmation (never the agent's cards)")
	section := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, command := range commands {
			command.GroupID = title
			root.AddCommand(command)
		}
	}
	section("Work:", a.chatCommands(), a.projectCommands(), a.inboxCommands(), a.scheduleCommands(), a.queueCommands(), a.sourceCommands(), a.outputCommands(), a.appCommands(), a.activityCommand(), a.usageCommand())
	section("Access:", a.folderCommands(), a.grantCommands(), a.mcpCommands(), a.restCommands())
	section("Set-up:", a.providerCommands(), a.modelCommands(), a.searchCommands(), a.settingsCommands(), a.skillCommands(), a.serveCommand(), a.serveFilesCommand(), a.doctorCommand(), a.backupCommand(), a.restoreCommand())
	section("Team:", a.userCommands(), a.tokenCommands(), a.gatewayCommands())
	root.AddCommand(&cobra.Command{Use: "version", Short: "Print the version", Args: cobra.NoArgs,
		Run: func(*cobra.Command, []string) { a.out.line(plain, "tidebreak "+node.Version()) }})
	root.AddCommand(extractCommand())
	return root
}

// connect opens the data folder, or names the server.
func (a *app) connect(ctx context.Context) (err error) {
	if a.began = true; a.server != "" {
		a.client, err = api.Remote(a.server, os.Getenv("TIDEBREAK_TOKEN"))
		return err
	}
	dir, err := node.DataDir()
	if err != nil {
		return err
	}
	if a.node, err = node.Open(ctx, dir, node.Logger(dir)); err == nil {
		a.client = a.node.Client()
	}
	return err
}

// attend calls first and then during. Unless a server does, this process runs the chat's turns meanwhile.
func (a *app) attend(ctx context.Context, id string, first, during func(context.Context) error) error {
	if a.node != nil {
		return a.node.Attend(ctx, id, first, during)
	}
	if err := first(ctx); err != nil {
		return err
	}
	return during(ctx)
}
