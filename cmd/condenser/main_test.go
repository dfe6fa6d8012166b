package main

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"condenser/internal/sample"
	"condenser/rpc/rpctest"
)

func TestMain(m *testing.M) { rpctest.Main(m) }

// sampleTask is long enough to be condensed in a window of 200k.
var sampleTask = sync.OnceValues(func() ([]byte, error) { return sample.Task(os.DirFS("../.."), 170_000) })

func writeSample(t *testing.T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "sample.json")
	body, err := sampleTask()
	if err == nil {
		err = os.WriteFile(path, body, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// output runs the built binary, which must succeed, and returns its stdout.
func output(t *testing.T, arguments ...string) []byte {
	t.Helper()
	var stderr bytes.Buffer
	command := rpctest.Command(t, arguments...)
	command.Stderr = &stderr
	stdout, err := command.Output()
	if err != nil {
		t.Fatalf("condenser %v: %v\n%s", arguments, err, &stderr)
	}
	return stdout
}

func TestNoCopyOfAConversationIsLeftWhenTheReaderGoesAway(t *testing.T) {
	for _, name := range []string{"condense", "replay"} {
		reader, writer, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		reader.Close()
		scratch := t.TempDir()
		command := rpctest.Command(t, name, "-")
		command.Env = append(command.Env, "TMPDIR="+scratch, "TMP="+scratch)
		command.Stdin, command.Stdout = strings.NewReader(`[{"role":"user","content":"hello"}]`), writer
		err = command.Run()
		writer.Close()
		if left, _ := os.ReadDir(scratch); err == nil || len(left) > 0 {
			t.Errorf("%s ended with %v, and left %v", name, err, left)
		}
	}
}

func TestAnInterruptEndsACommandThatWaitsForInput(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	stdin, typing := io.Pipe()
	defer typing.Close()
	go func() {
		_, _ = typing.Write([]byte("unfinished"))
		interrupt()
	}()
	command := newRootCommand()
	command.SetArgs([]string{"count", "-"})
	command.SetIn(stdin)
	if err := command.ExecuteContext(ctx); !errors.Is(err, errInterrupted) {
		t.Errorf("got %v", err)
	}
}

func TestScripts(t *testing.T) {
	binary, samplePath := rpctest.Binary(t), writeSample(t)
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("HOME", env.WorkDir)
			env.Setenv("USERPROFILE", env.WorkDir)
			env.Setenv("CONDENSER_DATA_DIR", filepath.Join(env.WorkDir, "data"))
			env.Setenv("SAMPLE", samplePath)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"condenser": func(script *testscript.TestScript, mustFail bool, arguments []string) {
				if err := script.Exec(binary, arguments...); mustFail != (err != nil) {
					script.Fatalf("wanted failure: %t, got: %v", mustFail, err)
				}
			},
		},
	})
}

func matches(t *testing.T, text string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(text) {
			t.Errorf("no %q in:\n%s", pattern, text)
		}
	}
}
