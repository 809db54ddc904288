package mcp

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"tidebreak/internal/child"
)

const loginShellTimeout = 5 * time.Second

// windowsVariables are those without which ordinary programs fail to run there.
var windowsVariables = []string{
	"APPDATA", "COMSPEC", "HOMEDRIVE", "HOMEPATH", "LOCALAPPDATA", "PATHEXT", "PROCESSOR_ARCHITECTURE",
	"PROGRAMFILES", "SYSTEMDRIVE", "SYSTEMROOT", "TEMP", "TMP", "USERNAME", "USERPROFILE", "WINDIR",
}

// command finds a server's program, and gives it its directory and environment.
func command(ctx context.Context, config Config) (*exec.Cmd, error) {
	program, dirs, err := findProgram(ctx, config.Command)
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(program, config.Args...)
	cmd.Env = environment(dirs, config.EnvFrom)
	if home, _ := os.UserHomeDir(); config.Dir == "" && isDir(home) {
		cmd.Dir = home
	} else if cmd.Dir = config.Dir; cmd.Dir != "" && !isDir(cmd.Dir) {
		return nil, fmt.Errorf("its working directory %s is not there. Make it, or add the server again with another.", cmd.Dir)
	}
	return cmd, nil
}

// findProgram also returns the PATH to run it with: npx must find the node beside it.
func findProgram(ctx context.Context, name string) (program string, dirs []string, err error) {
	dirs = absoluteDirs(os.Getenv("PATH"))
	if !isBare(name) {
		if program, err = exec.LookPath(name); err != nil {
			return "", nil, fmt.Errorf("%s is not there, or is not executable. Check its path and its permissions.", name)
		}
		return program, dirs, nil
	}
	if program = lookIn(dirs, name); program != "" {
		return program, dirs, nil
	}
	// A program started from the desktop has a bare PATH.
	login := absoluteDirs(loginShellPath(ctx))
	if program = lookIn(login, name); program != "" {
		return program, append(login, dirs...), nil
	}
	if err := ctx.Err(); err != nil {
		return "", nil, err
	}
	return "", nil, fmt.Errorf("%q was not found on your PATH or your login shell's. %s, or give the program's absolute path.", name, remedyForMissing(name))
}

func remedyForMissing(name string) string {
	switch {
	case name == "npx", name == "node":
		return "Install Node.js"
	case name == "uvx":
		return "Install uv"
	case strings.Contains(name, " "):
		return "Give the command and each argument separately"
	}
	return "Install it"
}

func lookIn(dirs []string, name string) string {
	for _, dir := range dirs {
		if program, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			return program
		}
	}
	return ""
}

func absoluteDirs(path string) []string {
	return slices.DeleteFunc(filepath.SplitList(path), func(dir string) bool { return !filepath.IsAbs(dir) })
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// loginShellPath returns "" if the shell is missing, fails or takes too long.
func loginShellPath(ctx context.Context) string {
	shell := os.Getenv("SHELL")
	if runtime.GOOS == "windows" || !filepath.IsAbs(shell) {
		return ""
	}
	const marker = "TIDEBREAK-PATH"
	args := []string{"-l", "-c", "echo " + marker + "; /usr/bin/env"}
	// Version managers set PATH only in interactive shells, but one of those would fight us for a terminal.
	if terminal, err := os.Open("/dev/tty"); err == nil {
		_ = terminal.Close()
	} else {
		args = slices.Insert(args, 0, "-i")
	}
	var output bytes.Buffer
	cmd := exec.Command(shell, args...)
	cmd.Stdout = &output
	process, err := child.Start(cmd)
	if err != nil {
		return ""
	}
	select {
	case <-process.Done():
	case <-ctx.Done():
	case <-time.After(loginShellTimeout):
	}
	process.Close()
	_, variables, _ := strings.Cut(output.String(), marker)
	_, path, _ := strings.Cut(variables, "\nPATH=")
	path, _, _ = strings.Cut(path, "\n")
	return path
}

// environment leaves out all else that we were given, such as providers' keys.
func environment(dirs, forwarded []string) []string {
	env := []string{} // A nil one would be inherited whole.
	if !slices.Contains(forwarded, "PATH") {
		env = append(env, "PATH="+strings.Join(dirs, string(filepath.ListSeparator)))
	}
	names := append([]string{"HOME"}, forwarded...)
	if runtime.GOOS == "windows" {
		names = append(names, windowsVariables...)
	}
	for _, name := range names {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return env
}

func forwardedValues(config Config) []string {
	values := make([]string, len(config.EnvFrom))
	for i, name := range config.EnvFrom {
		values[i] = os.Getenv(name)
	}
	return values
}
