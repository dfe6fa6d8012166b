// Package agenttest has the checks that the tests of all agents' packages share. Only tests import it.
// It works in temporary folders and sets the process's environment, so its callers can't run in parallel.
package agenttest

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"condenser/internal/agent"
	"condenser/internal/agent/launch"
)

// Files are texts by their paths in the home folder. The one called "program" is the agent's executable.
type Files = map[string]string

// Launch is a user who starts an agent in HOME/project. A gateway's URL is its upstream's after "via:".
type Launch struct {
	Name, Command, Env string
	Files              Files
	Upstream           string
	Observe            bool
	// Wanted and Unwanted are looked for in the arguments, variables, temporary files and notes, or else in the error.
	Wanted, Unwanted []string
}

// Texts is short for a list of strings.
func Texts(texts ...string) []string { return texts }

// spellings are ways in which people really save a file.
var spellings = map[string]func(text string) []byte{
	"plain":        func(text string) []byte { return []byte(text) },
	"from Windows": func(text string) []byte { return inUTF16(strings.ReplaceAll("\n"+text+"\n", "\n", "\r\n")) },
}

// CheckLaunches prepares each launch, with its files saved in each spelling.
func CheckLaunches(t *testing.T, launches []Launch) {
	for _, s := range launches {
		for spelling, spell := range spellings {
			t.Run(s.Name+", "+spelling, func(t *testing.T) {
				got := s.outcome(t, spell)
				for _, want := range s.Wanted {
					if !strings.Contains(got, want) {
						t.Errorf("no %q in:\n%s", want, got)
					}
				}
				for _, unwanted := range s.Unwanted {
					if strings.Contains(got, unwanted) {
						t.Errorf("%q in:\n%s", unwanted, got)
					}
				}
			})
		}
	}
}

// outcome describes the plan, or the error.
func (s Launch) outcome(t *testing.T, spell func(string) []byte) string {
	home, scratch := s.settle(t, spell), t.TempDir()
	before := contents(home)
	command := strings.Fields(s.Command)
	plan, err := launch.For(command[0], agent.Launchers()).Prepare(launch.Setup{
		Program: filepath.Join(home, "program"), Args: command[1:], Folder: filepath.Join(home, "project"), Scratch: scratch,
		Upstream: s.Upstream, Observe: s.Observe, Open: func(upstream string) (string, error) { return "via:" + upstream, nil },
		Control: "/control", Recall: []string{"/my bin/condenser", "mcp"}, StatusLine: []string{"/my bin/condenser", "statusline"}, SystemRoot: filepath.Join(home, "etc"),
	})
	if contents(home) != before {
		t.Error("the user's files were changed")
	}
	if written := contents(scratch) + strings.Join(plan.Args, " "); strings.Contains(written, "secret") {
		t.Errorf("a key is in a file or an argument: %s", written)
	}
	if err != nil {
		return "ERROR " + strings.ReplaceAll(err.Error(), home, "HOME")
	}
	lines := []string{"ARGS " + strings.Join(plan.Args, " "), "NOTE " + strings.Join(plan.Notes, " "), contents(scratch)}
	lines = append(lines, "LIMIT "+strings.Join(plan.Limits, " "), fmt.Sprintf("NETWORK %+v", plan.Network))
	for name, value := range plan.Env {
		lines = append(lines, name+"="+value)
	}
	return strings.ReplaceAll(strings.Join(lines, "\n")+"\n", scratch, "SCRATCH")
}

// settle gives the test a clean environment, and returns the home folder.
func (s Launch) settle(t *testing.T, spell func(string) []byte) string {
	if runtime.GOOS == "windows" && s.Files["program"] != "" {
		t.Skip("the agent's stand-in is a shell script")
	}
	home := t.TempDir()
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); name != "" {
			t.Setenv(name, "")
		}
	}
	for _, variable := range append(strings.Fields(strings.ReplaceAll(s.Env, "=HOME", "="+home)), "HOME="+home, "USERPROFILE="+home) {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	for name, text := range s.Files {
		path, data := filepath.Join(home, name), spell(strings.ReplaceAll(text, "HOME", filepath.ToSlash(home)))
		if name == "program" {
			data = []byte(text)
		}
		if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, data, 0o700) != nil {
			t.Fatal("could not write", path)
		}
	}
	return home
}

func contents(folder string) string {
	var all bytes.Buffer
	_ = filepath.WalkDir(folder, func(path string, _ fs.DirEntry, _ error) error {
		data, _ := os.ReadFile(path)
		all.Write(data)
		return nil
	})
	return all.String()
}
