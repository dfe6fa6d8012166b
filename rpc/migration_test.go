//go:build unix

package rpc_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	"condenser/internal/wire"
	"condenser/rpc/rpctest"
	"condenser/session/recall"
)

// restore lays a packed task file into the agent's data folder, in one step: a running sidecar would take half a file for a damaged one.
func (a *agent) restore(fixture string) {
	packed := must(os.ReadFile(filepath.Join("testdata", fixture)))
	check(a.t, os.MkdirAll(filepath.Dir(a.file()), 0o700))
	unpacked := filepath.Join(a.DataDir, "unpacked")
	check(a.t, os.WriteFile(unpacked, must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(packed))))), 0o600))
	check(a.t, os.Rename(unpacked, a.file()))
}

// The release of format 1 wrote the fixture. Its first message has a host's tag, and its calls and tools have
// numbers that a float can't hold, so format 2 hashes them differently.
func TestAFormat1TaskStaysInForceAfterASyncEvenIfItsMigrationIsKilled(t *testing.T) {
	a := &agent{Sidecar: start(t, nil), dialect: dialect(wire.Anthropic), t: t, id: "task anthropic"}
	for round := range 8 {
		a.restore("rehashed-v1.db.gz")
		victim := a.moved(rpctest.Options{})
		time.AfterFunc(time.Duration(round)*time.Millisecond, victim.Kill)
		_ = victim.Try("context/status", a.params(nil), nil) // it may or may not be in time
		victim.Kill()

		next := a.moved(rpctest.Options{})
		next.do("task/open", nil)
		status := next.do("task/sync", object{"messages": next.history()})
		equal(t, "length, condensations, pins and checkpoints",
			fmt.Sprint(status.Length, status.Condensations, len(status.Pins), len(status.Checkpoints)), "27 1 2 1")
		contains(t, joined(next.prepare().Messages), "Stored narrative.", "Keep the old flags.", "output of step0", "Thought after the condensation.")
		contains(t, ask[recall.Page](next, "task/read", object{"handle": "m2"}).Text, "1234567890123456789")
		next.Stop()
	}
}
