package bill

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"condenser/internal/chat"
	"condenser/internal/tokens"
)

// The model's prices for one token.
const inputPrice, outputPrice, readPrice, writePrice, hourWritePrice = 3e-6, 15e-6, 0.3e-6, 3.75e-6, 6e-6

// reading is a task whose requests come at these minutes, each after a result of about 2,000 tokens. Its first reply has the usage.
func reading(t *testing.T, usage string, minutes ...int) *task {
	var log strings.Builder
	record := func(minute int, role, fields string) {
		fmt.Fprintf(&log, `{"type":%q,"uuid":"%d","timestamp":"2026-01-01T10:%02d:00Z","message":{"role":%[1]q,%[4]s}}`+"\n", role, log.Len(), minute, fields)
	}
	record(0, "user", `"content":"Read them."`)
	for n, minute := range minutes {
		record(minute, "assistant", fmt.Sprintf(`"usage":%s,"content":[{"type":"tool_use","id":"c%d","name":"Read","input":{}}]`, usage, n))
		record(minute, "user", fmt.Sprintf(`"content":[{"type":"tool_result","tool_use_id":"c%d","content":"%[1]d%s"}]`, n, strings.Repeat(" word", 2000)))
	}
	task, err := newTask([]byte(log.String()))
	if err != nil {
		t.Fatal(err)
	}
	return task
}

func billOf(t *testing.T, task *task, run policy) *bill {
	b := &bill{setting: settings[0]}
	if err := run(b.open(task)); err != nil {
		t.Fatal(err)
	}
	return b
}

// sizeAt is that of the nth request, if nothing is compacted.
func (t *task) sizeAt(n int) float64 {
	return float64(t.fixed + chat.Tokens(t.history[:t.requests[n].length]))
}

func checkDollars(t *testing.T, what string, got, want float64) {
	t.Helper()
	if math.Abs(got-want) > 1e-9 {
		t.Errorf("%s cost $%v, want $%v", what, got, want)
	}
}

func TestOnlyTheSharedStartIsReadAndOnlyWhileTheCacheIsWarm(t *testing.T) {
	task := reading(t, `{"input_tokens":5000}`, 0, 1, 11)
	checkDollars(t, "the input", billOf(t, task, untouched).total(), task.sizeAt(0)*readPrice+(task.sizeAt(1)+task.sizeAt(2))*writePrice)
}

func TestALogThatUsedTheHoursCacheIsBilledSo(t *testing.T) {
	task := reading(t, `{"cache_creation_input_tokens":5000,"cache_creation":{"ephemeral_1h_input_tokens":5000}}`, 0, 1, 11)
	checkDollars(t, "the input", billOf(t, task, untouched).total(), (task.sizeAt(0)+task.sizeAt(1))*readPrice+task.sizeAt(2)*hourWritePrice)
}

func TestTheAgentAlonePaysForItsSummaryAndForReadingAgain(t *testing.T) {
	task := reading(t, `{"input_tokens":5000}`, slices.Repeat([]int{0}, 80)...)
	const at = 45
	b := billOf(t, task, ownCompaction(int(task.sizeAt(at))))
	if b.compactions != 1 {
		t.Fatalf("%d compactions", b.compactions)
	}
	checkDollars(t, "the summary", b.summaries, task.sizeAt(at-1)*readPrice+(task.sizeAt(at)-task.sizeAt(at-1))*inputPrice+3000*outputPrice)
	// Each of 30 requests writes 334 tokens more, the last only 314. Those 29 and the 5 that follow read what came before.
	checkDollars(t, "reading again", b.rereading, 10_000*writePrice+(334*(29*30/2)+5*10_000)*readPrice)
}

func TestAFirstUsageThatImpliesAHugeSystemPromptIsNotBelieved(t *testing.T) {
	task := reading(t, `{"input_tokens":450000}`, slices.Repeat([]int{0}, 60)...)
	tokens.Count("The vocabulary loads outside the test's clock.")
	synctest.Test(t, func(t *testing.T) {
		if b := billOf(t, task, condensing(false, true)); task.fixed != usualFixed || b.tooLarge > 0 || b.compactions != 1 || b.summaries == 0 {
			t.Errorf("beside %d fixed tokens: %+v", task.fixed, b)
		}
	})
}
