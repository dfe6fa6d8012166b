// Package rpctest drives the built binary over stdio, as an editor would.
//
//	func TestMain(m *testing.M) { rpctest.Main(m) }
//
//	s := rpctest.Start(t, rpctest.Options{Settings: rpctest.Object{"autoCondenseContext": true}})
//	status := rpctest.Call[session.Status](s, "task/open", rpctest.Object{"taskId": "a", "format": "anthropic"})
package rpctest

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"condenser/rpc"
)

// patience bounds a wait that should end by itself. It measures nothing.
const patience = 2 * time.Minute

// Object is a JSON object.
type Object = map[string]any

var buildFolder string

// Main runs a package's tests, and removes the binary afterwards.
func Main(m interface{ Run() int }) {
	code := m.Run()
	os.RemoveAll(buildFolder)
	os.Exit(code)
}

var build = sync.OnceValues(func() (path string, err error) {
	if path = os.Getenv("CONDENSER_BINARY"); path != "" {
		return path, nil
	}
	if buildFolder, err = os.MkdirTemp("", "condenser-test-"); err != nil {
		return "", err
	}
	path = filepath.Join(buildFolder, "condenser.exe")
	arguments := []string{"build", "-o", path}
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		arguments = append(arguments, "-race")
	}
	if output, err := exec.Command("go", append(arguments, "condenser/cmd/condenser")...).CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w\n%s", err, output)
	}
	return path, noteSources()
})

// noteSources looks at the binary's source files, so that Go's test cache counts them among the test's inputs.
func noteSources() error {
	const listing = `{{if and .Module .Module.Main}}{{$dir := .Dir}}{{.Module.GoMod}}
{{$dir}}
{{range .EmbedFiles}}{{$dir}}/{{.}}
{{end}}{{end}}`
	paths, err := exec.Command("go", "list", "-deps", "-f", listing, "condenser/cmd/condenser").Output()
	if err != nil {
		return fmt.Errorf("listing the binary's sources: %w", err)
	}
	for path := range strings.FieldsFuncSeq(string(paths), func(r rune) bool { return r == '\n' }) {
		// Of a folder that is opened, the cache notes each file's size and time.
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		file.Close()
	}
	return nil
}

// Binary builds the program once, with the race detector if the test has it. CONDENSER_BINARY names one that is built already.
func Binary(t testing.TB) string {
	t.Helper()
	path, err := build()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// Bulky marks a test of sheer size. The race detector would make it ten times slower, so -short skips it.
func Bulky(t testing.TB) {
	if testing.Short() {
		t.Skip("too bulky for -short")
	}
}

// Command runs the program in a clean environment.
func Command(t testing.TB, arguments ...string) *exec.Cmd {
	command := exec.Command(Binary(t), arguments...)
	home := t.TempDir()
	command.Env = []string{"HOME=" + home, "GORACE=halt_on_error=1 atexit_sleep_ms=0"}
	if runtime.GOOS == "windows" {
		command.Env = append(command.Env, "USERPROFILE="+home, "APPDATA="+home, "TMP="+os.TempDir())
	}
	return command
}

// Options set up a Sidecar. All may be left out.
type Options struct {
	DataDir  string
	Settings Object
	// Init holds more initializationOptions.
	Init      Object
	Args, Env []string
	// Generate answers summary/generate.
	Generate func(ctx context.Context, params json.RawMessage) (any, error)
	// Prepare may change the command before it starts.
	Prepare func(*exec.Cmd)
}

// Sidecar is a running `condenser serve`. It is closed when the test ends.
type Sidecar struct {
	*rpc.Client
	DataDir string
	Process *os.Process

	t      testing.TB
	closed sync.Once
	mu     sync.Mutex
	events map[string][]json.RawMessage
}

// Start starts and initializes a sidecar.
func Start(t testing.TB, options Options) *Sidecar {
	t.Helper()
	s := &Sidecar{t: t, DataDir: options.DataDir, events: map[string][]json.RawMessage{}}
	if s.DataDir == "" {
		s.DataDir = t.TempDir()
	}
	command := Command(t, append([]string{"serve", "--data-dir", s.DataDir}, options.Args...)...)
	command.Env, command.Stderr = append(command.Env, options.Env...), os.Stderr
	if options.Prepare != nil {
		options.Prepare(command)
	}
	initialization := Object{"settings": options.Settings}
	for name, value := range options.Init {
		initialization[name] = value
	}
	var err error
	s.Client, err = rpc.Start(t.Context(), command, initialization, func(ctx context.Context, method string, params json.RawMessage) (any, error) {
		if method == "summary/generate" && options.Generate != nil {
			return options.Generate(ctx, params)
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		s.events[method] = append(s.events[method], params)
		return nil, nil
	})
	if err != nil {
		t.Fatal(err)
	}
	s.Process = command.Process
	t.Cleanup(s.Stop)
	return s
}

// Stop closes stdin, and fails the test unless the sidecar then exits cleanly.
func (s *Sidecar) Stop() {
	s.closed.Do(func() {
		if err := s.Close(); err != nil {
			s.t.Errorf("the sidecar ended badly: %v", err)
		}
	})
}

// Kill ends the sidecar at once.
func (s *Sidecar) Kill() {
	s.closed.Do(func() {
		_ = s.Process.Kill()
		_ = s.Close() // reports the kill
	})
}

// Try sends a request and returns its error.
func (s *Sidecar) Try(method string, params, result any) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	return s.Call(ctx, method, params, result)
}

// Call sends a request that must succeed.
func Call[R any](s *Sidecar, method string, params any) (result R) {
	s.t.Helper()
	if err := s.Try(method, params, &result); err != nil {
		s.t.Fatalf("%s: %v", method, err)
	}
	return result
}

// Events returns the notifications of one method so far.
func Events[E any](s *Sidecar, method string) []E {
	s.mu.Lock()
	defer s.mu.Unlock()
	events := make([]E, len(s.events[method]))
	for i, raw := range s.events[method] {
		if err := json.Unmarshal(raw, &events[i]); err != nil {
			s.t.Errorf("%s: %v", method, err)
		}
	}
	return events
}

// Eventually waits for a condition.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for end := time.Now().Add(patience); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(end) {
			t.Fatalf("waited in vain for %s", what)
		}
	}
}
