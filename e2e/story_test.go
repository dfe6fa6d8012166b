// Package e2e has real coding agents work under `condenser run`, against a provider that enforces the real ones' rules.
// `make e2e-agents` installs them, and runs these tests with no network.
package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"condenser/internal/llm/llmtest"
	"condenser/internal/tokens"
)

const (
	firstRequest = "Read every report in this folder, one by one, and keep the totals in metric units."
	correction   = "One change: leave the readings of sensor 19 out, it is being replaced."
	projectRule  = "Every summary in this project is signed by the Lapwing desk."
	nestedRule   = "Files in this package are indented with three spaces."
	nextRequest  = "Now say once more that you have finished."
	finished     = "All the reports are read."

	// The fact lies in the middle of an early report, where only recall can find it again.
	fact      = "the spare osprey valve is kept behind the third boiler"
	factQuery = "spare osprey valve"

	writtenFile, lockedFile = "totals.txt", "heron.lock"
	refusedCommand          = "rm " + lockedFile

	reportLines = 300
	// correctionStep leaves the agent many turns in which to read it, and Condenser several condensations in which to lose it.
	correctionStep = 6
)

func report(number int) string {
	var text strings.Builder
	for line := range reportLines {
		fmt.Fprintf(&text, "part %d, line %d: sensor %d read %d, within its range\n", number, line, line*7%31, number*977+line*131)
		if number == 2 && line == reportLines/2 {
			text.WriteString("by the way, " + fact + "\n")
		}
	}
	return text.String() + endOf(number) + "\n"
}

func endOf(report int) string { return fmt.Sprintf("end of report %d.", report) }

func reportName(number int) string { return fmt.Sprintf("report-%d.txt", number) }

// reportsFor is how many reports fill three windows.
func reportsFor(window int) int { return 3*window/tokens.Count(report(1)) + 1 }

// step is one call of the model's, and what its result must show.
type step struct {
	call  func(llmtest.Request) llmtest.Call
	shows string
	// beside are more calls in the same reply.
	beside []llmtest.Call
}

func fixedStep(call llmtest.Call, shows string) step {
	return step{call: func(llmtest.Request) llmtest.Call { return call }, shows: shows}
}

func (a agent) steps(project string) []step {
	var steps []step
	add := func(call llmtest.Call, shows string) {
		steps = append(steps, fixedStep(call, shows))
	}
	if a.tools.read == nil {
		return nil
	}
	add(a.tools.write(filepath.Join(project, writtenFile), "No totals yet.\n"), "")
	add(a.tools.edit(filepath.Join(project, lockedFile), "words that are not there", "other words"), "")
	if a.refuses {
		add(a.tools.shell(refusedCommand), "")
	}
	add(a.tools.read(filepath.Join(project, "pkg", "notes.txt")), "Nothing to note.")
	if a.screen != nil {
		add(a.tools.shell("sh "+filepath.Join(project, waitScript)), "")
	}
	for number := 1; number <= reportsFor(a.window); number++ {
		add(a.tools.read(filepath.Join(project, reportName(number))), endOf(number))
	}
	return append(steps, step{call: a.tools.recall, shows: fact})
}

// model plays the steps, one a turn, and then says that it has finished.
type model struct {
	steps     []step
	bareCalls bool
	// These are called while the agent waits for a reply.
	correct, beforeEnding func()

	mu sync.Mutex
	// turns are the agent's requests, without those on the side. Turn n answers step n-1.
	turns []llmtest.Request
}

func isTurn(request llmtest.Request) bool {
	// Codex's screen asks for a title beside the first turn, and offers tools for that too.
	if gjson.GetBytes(request.Body, "text.format.schema.properties.title").Exists() {
		return false
	}
	return len(request.Tools) > 0 || gjson.GetBytes(request.Body, `input.#(type=="additional_tools").tools.0`).Exists() ||
		strings.Contains(request.System, aiderPrompt)
}

func (m *model) respond(request llmtest.Request) llmtest.Reply {
	if gjson.GetBytes(request.Body, "generationConfig.responseJsonSchema").Exists() {
		return llmtest.Reply{Text: geminiVerdict}
	}
	if !isTurn(request) {
		return llmtest.Reply{Text: llmtest.DefaultText}
	}
	if wantsSummary(request) {
		return llmtest.Reply{Text: ownSummary}
	}
	m.mu.Lock()
	next := len(m.turns)
	m.turns = append(m.turns, request)
	m.mu.Unlock()
	if next == correctionStep {
		m.correct()
	}
	if next >= len(m.steps) {
		m.beforeEnding()
		return llmtest.Reply{Text: finished}
	}
	reply := llmtest.Reply{Calls: append([]llmtest.Call{m.steps[next].call(request)}, m.steps[next].beside...)}
	if !m.bareCalls {
		reply.Thinking, reply.Text = "On to the next.", fmt.Sprintf("Taking step %d.", next+1)
	}
	return reply
}

func (m *model) taken() []llmtest.Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.turns
}
