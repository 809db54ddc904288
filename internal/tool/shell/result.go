package shell

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tidebreak/internal/permit"
	"tidebreak/internal/sandbox"
	"tidebreak/internal/tool"
)

// An ending is all that is known of a command that has run.
type ending struct {
	permit.Command
	env     tool.Env
	code    int
	err     error
	printed string
	refused []string
}

var remedies = map[sandbox.Resource]string{
	sandbox.Time:      fmt.Sprintf("If it needs longer, pass a timeout of up to %d. A server can run only within the command that uses it.", maxSeconds),
	sandbox.Memory:    "Work on the data in pieces. Files in /tmp count as memory, so put large ones in the workspace.",
	sandbox.Processes: "Start fewer at a time, and look for a loop that starts them without end.",
	sandbox.Output:    "Print less, or send the output to a file and search that.",
	sandbox.Disk:      "Delete what it wrote, and write less.",
}

func (e ending) result() (tool.Result, error) {
	verdict := fmt.Sprintf("Exit code %d.", e.code)
	if over, ok := errors.AsType[sandbox.Exceeded](e.err); ok {
		verdict = fmt.Sprintf("The command was stopped: %v. %s", over, remedies[over.Resource])
	} else if e.err != nil {
		verdict = fmt.Sprintf("Not run: %v. Check that dir exists, and otherwise tell the user.", e.err)
	}
	text := strings.Join(slices.Concat([]string{verdict, cmp.Or(e.printed, "(No output.)")}, e.hints()), "\n")
	if e.code != 0 || e.err != nil {
		return tool.Result{}, errors.New(text)
	}
	return tool.Result{Text: text}, nil
}

func (e ending) mentions(phrases ...string) bool {
	printed := strings.ToLower(e.printed)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(printed, phrase) })
}

// hints say what of a failure may be the sandbox's doing.
func (e ending) hints() (hints []string) {
	hint := func(format string, args ...any) { hints = append(hints, "[Sandbox: "+fmt.Sprintf(format, args...)+"]") }
	if len(e.refused) > 0 {
		hint("refused %s. This chat's commands may reach %s. Only the user can change that.", strings.Join(e.refused, ", "), e.Network)
	}
	if e.code != 0 && e.mentions("tell me who you are", "lock config file /dev/null") {
		hint("git has no global settings here. Name the author with git -c user.name=NAME -c user.email=ADDRESS, and ask the user if you don't know them.")
	}
	if e.code == 0 || e.Unconfined != "" {
		return hints
	}
	offline := e.mentions("name resolution", "resolve host", "network is unreachable", "eai_again", "enotfound", "getaddrinfo", "dial tcp", "no matching distribution", "not known")
	switch {
	case offline && e.env.Network.Reach == permit.NoNetwork:
		hint("this chat's commands can't use the network.")
	case offline && e.Network.Reach == permit.NoNetwork:
		hint(`the command had no network. Pass "network": true to reach %s.`, e.env.Network)
	case offline && len(e.refused) == 0 && !e.mentions("no matching distribution"):
		hint("only programs that use HTTP_PROXY and HTTPS_PROXY can reach the network.")
	}
	for _, connected := range e.env.Folders {
		asked := slices.ContainsFunc(e.Folders, func(f permit.Folder) bool { return permit.Inside(f.Path, connected.Path) })
		if !asked && strings.Contains(e.Text+e.printed, connected.Path) && e.mentions("no such file", "not found", "not exist", "enoent", "not permitted") {
			hint("a command sees %q only as far as the call names it in read or write.", connected.Path)
		}
	}
	if e.mentions("read-only file system", "erofs", "resource busy") {
		hint("a command can change only the workspace, /tmp and the folders in write. In those folders, .git, other hidden files and instructions stay read-only unless write names one of them too.")
	}
	if len(e.Folders) > 0 && e.mentions("address family not supported", "eafnosupport") {
		hint("a command that has connected folders can't open Unix sockets. Copy the files to the workspace, and run it without the folders.")
	}
	if e.mentions("file too large", "no space left") {
		hint("there is a limit on the size of files, and /tmp counts as memory. Otherwise a disk is full, and the user must free some space.")
	}
	return hints
}
