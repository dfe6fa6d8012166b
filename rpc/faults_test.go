//go:build unix

package rpc_test

import (
	"bytes"
	"compress/gzip"
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"condenser/internal/wire"
	"condenser/rpc/rpctest"
	"condenser/session"
	"condenser/session/archive"
)

var update = flag.Bool("update", false, "write the store fixture of the current format version")

func TestKillsLoseNoAcknowledgedMessageAndLeaveNothingHalfWritten(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	a := open(t, start(t, on), wire.Anthropic, 3000)
	var acknowledged, inFlight []raw
	kills := 200
	if testing.Short() {
		kills = 20
	}
	for round := range kills {
		if round%20 == 0 {
			a.id, a.turns, acknowledged, inFlight = fmt.Sprint("task", round), 0, nil, nil
		}
		a.do("task/open", object{"format": "anthropic", "model": object{"contextWindow": 3000}})
		if history := a.history(); joined(history) != joined(acknowledged) {
			equal(t, "history", joined(history), joined(append(acknowledged, inFlight...)))
			acknowledged = history
		}
		inFlight = a.exchange(300)
		a.add(inFlight...)
		a.prepare()
		victim := a.Sidecar
		time.AfterFunc(time.Duration(random.IntN(15_000))*time.Microsecond, victim.Kill)
		for err := error(nil); err == nil; {
			acknowledged, inFlight = append(acknowledged, inFlight...), nil
			if a.Try("context/prepare", a.params(nil), nil) != nil || a.Try("task/open", object{"taskId": fmt.Sprint("new", round), "format": "pi"}, nil) != nil {
				break
			}
			inFlight = a.exchange(300)
			err = a.Try("task/append", a.params(object{"messages": inFlight}), nil)
		}
		victim.Kill()
		next := &agent{Sidecar: rpctest.Start(t, rpctest.Options{DataDir: a.DataDir, Settings: on}), dialect: a.dialect, t: t, id: a.id, turns: a.turns}
		if a = next; round%20 == 19 {
			listing := ask[archive.Listing](a, "task/list", nil)
			equal(t, "problems", fmt.Sprint(listing.Problems), "[]")
			for _, task := range listing.Tasks {
				a.do("context/status", object{"taskId": task.TaskID})
				ask[any](a, "task/delete", object{"taskId": task.TaskID})
			}
		}
	}
}

func TestADamagedFileIsSetAsideAndNamedAndOtherTasksWork(t *testing.T) {
	for name, damage := range map[string]func([]byte) []byte{
		"empty":          func([]byte) []byte { return nil },
		"cut in a page":  func(b []byte) []byte { return b[:5000] },
		"cut after meta": func(b []byte) []byte { return b[:16384] },
		"zeroed":         func(b []byte) []byte { return make([]byte, len(b)) },
		"zeroed inside":  func(b []byte) []byte { return append(b[:8192], make([]byte, len(b)-8192)...) },
		"a flipped word": func(b []byte) []byte {
			return bytes.ReplaceAll(b, []byte("output of step2"), []byte("OUTPUT of step2"))
		},
	} {
		for _, method := range []string{"context/prepare", "task/checkpoint"} {
			t.Run(name+" "+method, func(t *testing.T) {
				a := open(t, start(t, nil), wire.Anthropic, 200_000)
				a.grow(20_000, 4000)
				a.Stop()
				damaged := damage(must(os.ReadFile(a.file())))
				check(t, os.WriteFile(a.file(), damaged, 0o600))
				a = a.moved(rpctest.Options{})
				a.refused(method, object{"checkpoint": "c"}, "damaged", "set aside as "+a.file())
				aside := must(filepath.Glob(a.file() + ".damaged-*"))
				equal(t, "kept as it was", bytes.Equal(must(os.ReadFile(aside[0])), damaged), true)
				other := open(t, a.Sidecar, wire.Pi, 10_000)
				listing := ask[archive.Listing](other, "task/list", nil)
				equal(t, "listed", len(listing.Tasks), 1)
				contains(t, listing.Problems[0], aside[0])
				equal(t, "opened anew", a.do("task/open", object{"format": "anthropic"}).Length, 0)
			})
		}
	}
}

func TestAFullDiskChangesNothing(t *testing.T) {
	// A limit on file size fails a write as a full disk does, and needs no mount.
	limited := func(command *exec.Cmd) {
		command.Args, command.Path = append([]string{"sh", "-c", `trap '' XFSZ; ulimit -f 1024; exec "$@"`, "sh"}, command.Args...), "/bin/sh"
	}
	a := open(t, rpctest.Start(t, rpctest.Options{Prepare: limited}), wire.Anthropic, 200_000)
	first := a.user("First.")
	a.add(first)
	a.refused("task/append", object{"messages": []raw{a.say("Second."), a.user(words(1, 400_000))}}, "disk is full", "prune")
	equal(t, "history", joined(a.history()), joined([]raw{first}))
	equal(t, "a small append", a.add(a.say("Second.")).Length, 2)
}

func TestAReadOnlyFolderIsNamed(t *testing.T) {
	dataDir := must(os.MkdirTemp("", "read-only"))
	defer os.RemoveAll(dataDir)
	check(t, os.Chmod(dataDir, 0o555))
	unprivileged := func(command *exec.Cmd) {
		if os.Geteuid() == 0 {
			check(t, os.Chmod(filepath.Dir(command.Path), 0o755))
			command.Dir, command.SysProcAttr = "/", &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
		}
	}
	a := &agent{Sidecar: rpctest.Start(t, rpctest.Options{DataDir: dataDir, Prepare: unprivileged}), t: t, id: "a"}
	a.refused("task/open", object{"format": "pi"}, "read-only", "--data-dir", dataDir)
}

func TestAnyTaskIDStaysInThePrivateDataFolder(t *testing.T) {
	root := t.TempDir()
	a := &agent{Sidecar: rpctest.Start(t, rpctest.Options{DataDir: filepath.Join(root, "a", "data")}), t: t}
	ids := []string{"../../escape", filepath.Join(root, "absolute"), `..\..\x`, "Task", "task", "CON", "名前\x00", strings.Repeat("long", 100)}
	for _, a.id = range ids {
		equal(t, "id", a.do("task/open", object{"format": "pi"}).TaskID, a.id)
	}
	var files []string
	check(t, filepath.WalkDir(filepath.Join(root, "a"), func(path string, entry fs.DirEntry, _ error) error {
		equal(t, "others' rights to "+path, must(entry.Info()).Mode().Perm()&0o077, 0)
		if !entry.IsDir() {
			files = append(files, filepath.Dir(path))
		}
		return nil
	}))
	equal(t, "files", fmt.Sprint(files), fmt.Sprint(slices.Repeat([]string{filepath.Join(a.DataDir, "tasks")}, len(ids))))
	equal(t, "entries beside the folder", len(must(os.ReadDir(root))), 1)
}

func TestSidecarsAndTheCommandLineWriteOneTaskAtOnce(t *testing.T) {
	a := open(t, start(t, on), wire.OpenAIChat, 4000)
	var writers sync.WaitGroup
	for w, writer := range []*agent{a, a.moved(rpctest.Options{Settings: on})} {
		writers.Go(func() {
			for i := range 40 {
				var context session.Context
				err := writer.Try("task/append", a.params(object{"messages": []raw{a.user(fmt.Sprintf("w%d-%d.", w, i)), a.say(words(i, 200))}}), nil)
				if err == nil {
					err = writer.Try("context/prepare", a.params(nil), &context)
				}
				if err != nil || context.Tokens > 4000 {
					t.Errorf("%d tokens, %v", context.Tokens, err)
				}
			}
		})
	}
	for i := range 5 {
		if output, err := rpctest.Command(t, "pin", a.id, "--note", fmt.Sprint("note ", i), "--data-dir", a.DataDir).CombinedOutput(); err != nil {
			t.Errorf("%v: %s", err, output)
		}
	}
	writers.Wait()
	history := joined(a.history())
	for i := range 80 {
		equal(t, "copies", strings.Count(history, fmt.Sprintf("w%d-%d.", i/40, i%40)), 1)
	}
	equal(t, "pins", len(a.status().Pins), 5)
}

func TestEveryStoredFormatKeepsOpening(t *testing.T) {
	script := &agent{dialect: dialect(wire.Anthropic)}
	var history []raw
	for range 12 {
		history = append(history, script.exchange(200)...)
	}
	if *update {
		a := open(t, start(t, object{"preserveRecent": 4}), wire.Anthropic, 8000)
		a.do("task/open", object{"system": "You build reports."})
		a.add(history[0], a.say("A first try."))
		a.do("task/checkpoint", object{"checkpoint": "first try"})
		a.do("task/sync", object{"messages": append([]raw{marked(history[0])}, history[1:]...)})
		a.do("task/pin", object{"note": "Keep the old flags."})
		ask[any](a, "context/condense", object{"narrative": "Stored narrative."})
		a.prepare()
		a.Stop()
		var packed bytes.Buffer
		writer := gzip.NewWriter(&packed)
		must(writer.Write(must(os.ReadFile(a.file()))))
		check(t, writer.Close())
		check(t, os.WriteFile(fmt.Sprintf("testdata/store-v%d.db.gz", archive.Version), packed.Bytes(), 0o644))
	}
	for version := 1; version <= archive.Version; version++ {
		a := &agent{Sidecar: start(t, nil), dialect: script.dialect, t: t, id: "task anthropic"}
		a.restore(fmt.Sprintf("store-v%d.db.gz", version))
		equal(t, "history", joined(a.history()), joined(history))
		contains(t, joined(a.prepare().Messages), "Stored narrative.", "Keep the old flags.")
		equal(t, "condensations after a sync", a.do("task/sync", object{"messages": history}).Condensations, 1)
		a.do("task/rewind", object{"checkpoint": "first try"})
		equal(t, "the other branch", joined(a.history()), joined([]raw{history[0], a.say("A first try.")}))
	}
}

func TestANewerFormatIsRefusedAndLeftAlone(t *testing.T) {
	a := open(t, start(t, nil), wire.Pi, 8000)
	a.restore("store-from-the-future.db.gz")
	before := must(os.ReadFile(a.file()))
	a.refused("task/append", object{"messages": []raw{a.user("Hello.")}}, "newer Condenser", "update")
	equal(t, "untouched", bytes.Equal(must(os.ReadFile(a.file())), before), true)
}
