//go:build linux

package main

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A spec tells a job what to do.
type spec struct {
	Peer, Scenario, Cache, Dir string
	Timeout                    time.Duration
}

// A cell is one row's value for one peer.
type cell struct{ Row, Value string }

func run(args []string) error {
	flags := flag.NewFlagSet("run", flag.ExitOnError)
	only := flags.String("only", "oneshot,turn200,turn1000,fsync,stream,crash,crash0,approval", "scenarios; turnN takes any N")
	timeout := flags.Duration("timeout", 10*time.Minute, "limit for one run of a peer")
	keep := flags.Bool("keep", false, "keep the scratch directories (those of failed scenarios always are)")
	if err := flags.Parse(args); err != nil {
		return err
	}

	cache, err := filepath.Abs(cmp.Or(os.Getenv("KIT_CACHE"), filepath.Join(os.TempDir(), "kit-cache")))
	if err != nil {
		return err
	}
	var names, rows []string
	table := map[[2]string]string{}
	for _, peer := range flags.Args() {
		name := strings.TrimSuffix(filepath.Base(peer), ".sh")
		if peer, err = filepath.Abs(peer); err != nil {
			return err
		}
		add := func(cells ...cell) {
			for _, c := range cells {
				fmt.Fprintf(os.Stderr, "%s: %s: %s\n", name, c.Row, c.Value)
				if !slices.Contains(rows, c.Row) {
					rows = append(rows, c.Row)
				}
				table[[2]string{name, c.Row}] = c.Value
			}
		}
		names = append(names, name)

		// Installing is the only step outside the namespaces. It never runs the peer.
		install := exec.Command("sh", peer, "install")
		install.Env, install.Stderr = append(os.Environ(), "KIT_CACHE="+cache), os.Stderr
		out, err := install.Output()
		if err != nil {
			add(cell{"version", "not installed"})
			continue
		}
		version, path, _ := strings.Cut(strings.TrimSpace(string(out)), "\n")
		add(cell{"version", version}, cell{"install size", size(diskUse(path))})

		_, unfit, _ := strings.Cut(readFile(peer), "# Not for: ")
		unfit, _, _ = strings.Cut(unfit, "\n")
		for scenario := range strings.SplitSeq(*only, ",") {
			if slices.Contains(strings.Fields(unfit), scenario) {
				fmt.Fprintf(os.Stderr, "%s: left out of %s\n", name, scenario)
				continue
			}
			dir, err := os.MkdirTemp("", "kit-"+name+"-"+scenario+"-")
			if err != nil {
				return err
			}
			cells, err := isolate(spec{peer, scenario, cache, dir, *timeout})
			add(cells...)
			if err != nil {
				add(cell{scenario + ": FAILED", "see " + dir})
			} else if !*keep {
				if err := os.RemoveAll(dir); err != nil {
					return err
				}
			}
		}
	}

	fmt.Printf("| | %s |\n|%s\n", strings.Join(names, " | "), strings.Repeat("---|", len(names)+1))
	for _, row := range rows {
		fmt.Printf("| %s |", row)
		for _, name := range names {
			fmt.Printf(" %s |", cmp.Or(table[[2]string{name, row}], "-"))
		}
		fmt.Println()
	}
	return nil
}

// isolate runs one scenario with a cleared environment in fresh network and
// PID namespaces: the peer reaches only our model, and nothing outlives the job.
func isolate(s spec) (cells []cell, err error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	args := []string{"--net", "--pid", "--fork", "--kill-child", "--mount-proc"}
	if os.Geteuid() != 0 {
		args = append(args, "--map-root-user")
	}
	cmd := exec.Command("unshare", append(args, self, "job", marshal(s))...)
	cmd.Env, cmd.Stderr = []string{"PATH=/usr/sbin:/usr/bin:/sbin:/bin"}, os.Stderr
	out, err := cmd.Output()
	jsonErr := json.Unmarshal(out, &cells)
	return cells, cmp.Or(err, jsonErr)
}
