package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"tidebreak/internal/api"
	local "tidebreak/internal/app"
	"tidebreak/internal/problem"
)

func (a *app) appCommands() *cobra.Command {
	return group("app", "Keep and run local apps",
		listing(a, "list", "List apps", table[local.Summary]{
			empty: "There is no app yet. Ask for one in a chat, or see `tidebreak app import --help`.", header: "ID\tREVISIONS\tUPDATED\tACCESS\tNAME",
			row: func(s local.Summary) []string {
				return []string{s.ID, strconv.Itoa(s.Revisions), s.Updated.Local().Format(time.DateTime), grantedOrNot(s), s.Name + sharedBy(s)}
			},
		}, func(ctx context.Context, _ []string) ([]local.Summary, error) {
			return api.ListApps.Call(ctx, a.client, api.None{})
		}),
		a.appShow(), a.appGrant(),
		a.command("revoke ID", "Revoke an app's access, also where it is open", func(ctx context.Context, args []string) error {
			_, err := api.RevokeApp.Call(ctx, a.client, api.AppRef{App: args[0]})
			return a.done(err, "Revoked.")
		}),
		a.appCall(), a.appLog(), a.command("undo ID CALL", "Put back the file that a call in its log wrote over or removed", a.appUndo),
		listing(a, "history ID", "List an app's revisions", table[local.Revision]{
			header: "REVISION\tPUBLISHED\tCHAT\tNOTE",
			row: func(r local.Revision) []string {
				return []string{strconv.Itoa(r.Number), r.At.Local().Format(time.DateTime), r.Chat, r.Note}
			},
		}, func(ctx context.Context, args []string) ([]local.Revision, error) {
			return api.ListAppRevisions.Call(ctx, a.client, api.AppRef{App: args[0]})
		}),
		a.command("diff ID [REVISION]", "Show what a revision changed; by default the last", a.appDiff),
		a.command("restore ID REVISION", "Append a copy of an earlier revision", a.appRestore),
		a.appImport(), a.appExport(), a.appShare(), a.appUnshare(), a.appShares(),
		a.command("delete ID", "Delete an app with its history, storage and log, or remove a shared one", a.appDelete))
}

func sharedBy(s local.Summary) string {
	if s.SharedBy == "" {
		return ""
	}
	return " (shared by " + s.SharedBy + ")"
}

func grantedOrNot(s local.Summary) string {
	if s.Granted {
		return "granted"
	}
	return "not granted"
}

func (a *app) appShow() *cobra.Command {
	var asJSON bool
	command := a.command("show ID", "Show an app, and all that it may reach", func(ctx context.Context, args []string) error {
		detail, err := api.GetApp.Call(ctx, a.client, api.AppRef{App: args[0]})
		switch {
		case err != nil:
			return err
		case asJSON:
			return a.printJSON(detail)
		}
		a.out.field("name", detail.Name)
		a.out.field("shared by", detail.SharedBy)
		a.out.field("about", detail.Description)
		a.out.field("revisions", strconv.Itoa(detail.Revisions))
		a.out.field("access", grantedOrNot(detail.Summary))
		a.out.consentSheet(detail)
		return nil
	})
	command.Flags().BoolVar(&asJSON, "json", false, "print a JSON object")
	return command
}

func (s *screen) consentSheet(d local.Detail) {
	if len(d.Access) == 0 {
		s.line(plain, "It asks for no folder and no connected app.")
	}
	for _, access := range d.Access {
		kind := map[local.Kind]string{local.API: "Connected app", local.Folder: "Folder", local.Gateway: "Your organisation's app"}[access.Kind]
		s.line(bold, oneLine(strings.TrimSuffix(fmt.Sprintf("%s %s: %s", kind, access.Name, access.Where), ": ")))
		for _, op := range access.Operations {
			line, colour := strings.Join(strings.Fields(op.ID+" "+op.Route+" "+excerpt(op.Summary, 80)), " "), plain
			if op.Writes {
				line, colour = line+" [writes]", yellow
			}
			if op.New {
				line += " [new]"
			}
			s.line(colour, "  "+oneLine(line))
		}
		if access.Problem != "" {
			s.line(red, "  "+access.Problem)
		}
	}
	if notice := strings.TrimSpace(d.Reason + " " + d.Warning); notice != "" {
		s.line(yellow, oneLine(notice))
	}
}

func (a *app) appGrant() *cobra.Command {
	var folders []string
	command := a.command("grant ID", "Review what an app asks for, and consent to it", func(ctx context.Context, args []string) error {
		for _, choice := range folders {
			name, dir, _ := strings.Cut(choice, "=")
			path, err := filepath.Abs(dir)
			if dir == "" || err != nil {
				return problem.Invalid.Errorf("--folder %q names no folder. Write NAME=DIR, with the name from the app's manifest.", choice)
			}
			if _, err := api.ChooseAppFolder.Call(ctx, a.client, api.AppRequest[api.AppFolder]{App: args[0], Body: api.AppFolder{Name: name, Path: path}}); err != nil {
				return err
			}
		}
		detail, err := api.GetApp.Call(ctx, a.client, api.AppRef{App: args[0]})
		if err != nil {
			return err
		}
		a.log.consentSheet(detail)
		for _, access := range detail.Access {
			if access.Kind == local.Folder && access.Where == "" {
				return problem.Invalid.Errorf("Nothing was granted. Add --folder %s=DIR.", access.Name)
			}
		}
		if err := a.confirm(ctx, "Grant "+detail.Name+sharedBy(detail.Summary)+" this access?"); err != nil {
			return err
		}
		_, err = api.GrantApp.Call(ctx, a.client, api.AppRequest[api.AppConsent]{App: args[0], Body: api.AppConsent{Terms: detail.Terms}})
		return a.done(err, "Granted.")
	})
	command.Flags().StringArrayVar(&folders, "folder", nil, "say which folder a name in the manifest stands for: `NAME=DIR` (repeatable)")
	return command
}

func (a *app) appCall() *cobra.Command {
	var arguments string
	command := a.command("call ID CONNECTION OPERATION", "Make a call as the app would, through the same checks", func(ctx context.Context, args []string) error {
		call := local.Call{Connection: args[1], Operation: args[2]}
		if err := json.Unmarshal([]byte(arguments), &call.Arguments); err != nil {
			return problem.Invalid.Errorf(`--args is not valid JSON (%w). It looks like '{"path": {"id": 7}, "query": {"state": "open"}}'.`, err)
		}
		result, err := api.CallForApp.Call(ctx, a.client, api.AppRequest[local.Call]{App: args[0], Body: call})
		if err != nil {
			return err
		}
		return a.printJSON(result)
	})
	command.Flags().StringVar(&arguments, "args", "{}", "the arguments, as `JSON`")
	return command
}

func (a *app) appLog() *cobra.Command {
	var limit int
	command := listing(a, "log ID", "List the calls that an app made, refused ones too", table[local.LogEntry]{
		empty: "It has made no call.", header: "CALL\tWHEN\tCONNECTION\tOPERATION\tTARGET\tOUTCOME",
		row: func(e local.LogEntry) []string {
			outcome := string(e.Outcome)
			if e.Status != 0 {
				outcome += " " + strconv.Itoa(e.Status)
			}
			return []string{fmt.Sprint(e.Number), e.At.Local().Format(time.DateTime), e.Connection, e.Operation, e.Target, strings.TrimSuffix(outcome+": "+e.Detail, ": ")}
		},
	}, func(ctx context.Context, args []string) ([]local.LogEntry, error) {
		return api.ListAppCalls.Call(ctx, a.client, api.AppCallsQuery{App: args[0], Limit: limit})
	})
	command.Flags().IntVar(&limit, "limit", 100, "list the last `N` calls")
	return command
}

func (a *app) appUndo(ctx context.Context, args []string) error {
	number, err := strconv.ParseInt(args[1], 10, 64)
	if err != nil {
		return problem.Invalid.Errorf("%q is not a call's number. See `tidebreak app log %s`.", args[1], args[0])
	}
	entry, err := api.UndoAppCall.Call(ctx, a.client, api.AppCallRef{App: args[0], Number: number})
	return a.done(err, "Put back %s.", entry.Target)
}

// revision reads ID [REVISION].
func (a *app) revision(ctx context.Context, id string, number []string) (api.RevisionRef, error) {
	if len(number) == 0 {
		detail, err := api.GetApp.Call(ctx, a.client, api.AppRef{App: id})
		return api.RevisionRef{App: id, Revision: detail.Revisions}, err
	}
	n, err := strconv.Atoi(number[0])
	if err != nil {
		err = problem.Invalid.Errorf("%q is not a revision's number. See `tidebreak app history %s`.", number[0], id)
	}
	return api.RevisionRef{App: id, Revision: n}, err
}

func (a *app) appDiff(ctx context.Context, args []string) error {
	ref, err := a.revision(ctx, args[0], args[1:])
	if err != nil {
		return err
	}
	changes, err := api.ListAppChanges.Call(ctx, a.client, ref)
	for _, change := range changes {
		a.out.line(bold, fmt.Sprintf("=== %s (%s)", change.Path, change.Kind))
		a.out.exact(change.Diff)
	}
	return err
}

func (a *app) appRestore(ctx context.Context, args []string) error {
	ref, err := a.revision(ctx, args[0], args[1:])
	if err != nil {
		return err
	}
	detail, err := api.RestoreApp.Call(ctx, a.client, ref)
	return a.done(err, "Restored as revision %d. Its access is %s.", detail.Revisions, grantedOrNot(detail.Summary))
}

func (a *app) appDelete(ctx context.Context, args []string) error {
	ref := api.AppRef{App: args[0]}
	detail, err := api.GetApp.Call(ctx, a.client, ref)
	question, outcome := "Delete "+detail.Name+" with its history and all that it has stored?", "Deleted."
	if detail.SharedBy != "" {
		question, outcome = "Remove "+detail.Name+" from your library, with all that it has stored for you?", "Removed. Granting it again brings it back."
	}
	if err == nil {
		err = a.confirm(ctx, question)
	}
	if err == nil {
		_, err = api.DeleteApp.Call(ctx, a.client, ref)
	}
	return a.done(err, "%s", outcome)
}
