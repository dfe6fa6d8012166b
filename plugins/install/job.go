package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/tailscale/hujson"

	"condenser/condense/excerpt"
	"condenser/internal/agent/launch"
	"condenser/internal/process"
	"condenser/internal/textfile"
)

// commandTimeout leaves an agent time to fetch packages of its own.
const commandTimeout = 5 * time.Minute

// Job is the work on one agent's plugin.
type Job struct {
	Host
	Context context.Context
	// DataDir is absolute.
	DataDir string
	// Say tells the user of one change.
	Say func(format string, args ...any)
}

// NewJob returns the job for the agent that a command starts.
func NewJob(ctx context.Context, command, dataDir string, say func(format string, args ...any)) (*Job, error) {
	host, err := hostNamed(command)
	if err != nil {
		return nil, err
	}
	dataDir, err = filepath.Abs(dataDir)
	return &Job{Host: host, Context: ctx, DataDir: dataDir, Say: say}, err
}

func (j *Job) pluginsFolder() string { return filepath.Join(j.DataDir, "plugins") }

// Folder holds this agent's files.
func (j *Job) Folder() string { return filepath.Join(j.pluginsFolder(), j.Command) }

// Source is the folder that the agent is told of.
func (j *Job) Source() string { return filepath.Join(j.Folder(), j.Root) }

// Program is the copy of Condenser that the plugins start.
func (j *Job) Program() string {
	program := filepath.Join(j.pluginsFolder(), "bin", name)
	if runtime.GOOS == "windows" {
		program += ".exe"
	}
	return program
}

// Run runs a command of the agent's that changes something, and says so.
func (j *Job) Run(args ...string) error {
	_, _, err := j.ask(args...)
	if err == nil {
		j.Say("Ran: %s", j.commandLine(args))
	}
	return err
}

// ask runs a command of the agent's, and returns its stdout and stderr.
func (j *Job) ask(args ...string) (string, string, error) {
	ctx, cancel := context.WithTimeout(j.Context, commandTimeout)
	defer cancel()
	var stdout, stderr strings.Builder
	command := process.Command(ctx, j.Command, args...)
	command.Stdout, command.Stderr, command.WaitDelay = &stdout, &stderr, time.Second
	if err := command.Run(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		said := strings.TrimSpace(excerpt.Plain(stdout.String() + stderr.String()))
		return "", "", fmt.Errorf("%s failed (%w):\n%s", j.commandLine(args), cmp.Or(ctx.Err(), err), cmp.Or(said, "It printed nothing."))
	}
	return stdout.String(), stderr.String(), nil
}

func (j *Job) commandLine(args []string) string {
	return launch.ShellLine(append([]string{j.Command}, args...)...)
}

// settingsFolder is where the agent keeps the user's settings.
func (j *Job) settingsFolder() string {
	home, _ := os.UserHomeDir()
	return cmp.Or(os.Getenv(j.launcher().FolderVariable), filepath.Join(home, j.launcher().UsualFolder))
}

// readSettings returns a file that may have comments as plain JSON. A missing or empty file gives nothing.
func readSettings(path ...string) (string, error) {
	data, err := os.ReadFile(filepath.Join(path...))
	if errors.Is(err, fs.ErrNotExist) || err == nil && strings.TrimSpace(string(data)) == "" {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	// The parser's error is not passed on, as it may quote a key.
	if data, err = hujson.Standardize(append(textfile.Decode(data), '\n')); err != nil {
		return "", fmt.Errorf("%s is not valid JSON: mend it", filepath.Join(path...))
	}
	return string(data), nil
}
