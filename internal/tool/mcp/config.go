package mcp

import (
	"path/filepath"
	"slices"
	"strings"

	"tidebreak/internal/problem"
)

// normalized checks c, and makes it mean the same in any working directory.
func (c Config) normalized() (Config, error) {
	switch {
	case strings.TrimSpace(c.Command) == "":
		return c, problem.Invalid.Errorf("An MCP server needs a command, such as npx.")
	case strings.ContainsRune(c.Command+c.Dir+strings.Join(c.Args, ""), 0):
		return c, problem.Invalid.Errorf("The command, its arguments and its working directory can't hold a NUL character.")
	case c.Dir != "" && !filepath.IsAbs(c.Dir):
		return c, problem.Invalid.Errorf("The working directory %q is relative. Give its absolute path.", c.Dir)
	case slices.ContainsFunc(c.EnvFrom, func(name string) bool { return name == "" || strings.ContainsAny(name, "= \x00") }):
		// Not quoted, since it may well be NAME=secret.
		return c, problem.Invalid.Errorf("A variable is forwarded by its name alone, such as GITHUB_TOKEN. Set its value in Tidebreak's environment.")
	case isBare(c.Command), filepath.IsAbs(c.Command):
		return c, nil
	case c.Dir == "":
		return c, problem.Invalid.Errorf("The command %q is a relative path. Give its absolute path, or a working directory.", c.Command)
	}
	c.Command = filepath.Join(c.Dir, c.Command)
	return c, nil
}

func (c Config) equal(other Config) bool { return encode(c) == encode(other) }

func isBare(command string) bool { return filepath.Base(command) == command }
