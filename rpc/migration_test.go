//go:build unix

package rpc_test

import (
	"fmt"
	"testing"
	"time"

	"condenser/internal/llm/llmtest"
	"condenser/internal/wire"
	"condenser/rpc/rpctest"
	"condenser/session/recall"
)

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

// The release before chapters wrote the last fixture. It holds a summary that was still waiting for its condensation.
func TestANarrativeOfAnEarlierReleaseIsTheFirstChapter(t *testing.T) {
	for _, fixture := range []string{"store-v1.db.gz", "store-v2.db.gz", "draft-v2.db.gz"} {
		model := llmtest.New(t, llmtest.Config{Respond: briefly})
		a := &agent{Sidecar: start(t, modelSettings(model, nil)), dialect: dialect(wire.Anthropic), t: t, id: "task anthropic", turns: 12}
		a.restore(fixture)
		a.do("task/open", object{"model": object{"id": "test-model", "contextWindow": 200_000}})
		if a.status().SummaryReady {
			contains(t, a.condenseTo(5000), "Stored narrative.")
		}
		a.grow(20_000, 500)
		contains(t, a.condenseTo(8000), "Stored narrative.", titleOf(model.Wait(1)))
		lacks(t, model.Wait(1).Text, "output of step1.")
		contains(t, model.Wait(1).Text, "output of step13.")
	}
}
