package e2e

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"condenser/internal/llm/llmtest"
)

// ownSummary leaves out all that the human said, as a real one may. Each agent looks for one of its tags.
const ownSummary = "<summary><state_snapshot>Some of the reports have been read. Go on with the others.</state_snapshot></summary>"

// asksForSummary has the words that end a request for a summary, the agent's or ours, when it also offers tools.
var asksForSummary = regexp.MustCompile(`(?i)create a detailed summary of the conversation|summary of the conversation so far|Now write the chapter`)

// wantsSummary reports whether a request is no turn of the work.
func wantsSummary(request llmtest.Request) bool {
	const promptLength = 12_000
	return !isTurn(request) || request.Compacts || asksForSummary.MatchString(request.Text[max(len(request.Text)-promptLength, 0):])
}

// reader is a model that reads reports, and writes a summary for whoever asks. An agent's compaction doesn't put it off.
type reader struct {
	*machine
	// batches has how many reports it reads in each turn. At a zero, and after the last, it says that it has finished.
	batches      []int
	summaryDelay time.Duration
	// slowOnce gives each summary a further delay, until one has had any.
	slowOnce func(summary llmtest.Request) time.Duration
	// onTurn is called while the agent waits for a reply.
	onTurn func(turn llmtest.Request)

	guard sync.Mutex
	turns []llmtest.Request
	read  int
}

// oneByOne is the batches for that many reports.
func oneByOne(reports int) []int { return slices.Repeat([]int{1}, reports) }

func sum(batches []int) (reports int) {
	for _, batch := range batches {
		reports += batch
	}
	return reports
}

func (r *reader) respond(request llmtest.Request) llmtest.Reply {
	if gjson.GetBytes(request.Body, "generationConfig.responseJsonSchema").Exists() {
		return llmtest.Reply{Text: geminiVerdict}
	}
	if wantsSummary(request) {
		return llmtest.Reply{Text: ownSummary, Delay: r.summaryDelay + r.delayOf(request)}
	}
	if r.onTurn != nil {
		r.onTurn(request)
	}
	r.guard.Lock()
	defer r.guard.Unlock()
	next := len(r.turns)
	r.turns = append(r.turns, request)
	if next >= len(r.batches) || r.batches[next] == 0 {
		return finish(request)
	}
	var reply llmtest.Reply
	if !r.bareCalls {
		reply.Thinking, reply.Text = "On to the next.", fmt.Sprintf("Taking step %d.", next+1)
	}
	for range r.batches[next] {
		r.read++
		reply.Calls = append(reply.Calls, r.tools.read(filepath.Join(r.project, reportName(r.read))))
	}
	return reply
}

func (r *reader) delayOf(summary llmtest.Request) (delay time.Duration) {
	r.guard.Lock()
	defer r.guard.Unlock()
	if r.slowOnce != nil {
		if delay = r.slowOnce(summary); delay > 0 {
			r.slowOnce = nil
		}
	}
	return delay
}

// finish also calls the tool without which Cline doesn't end.
func finish(request llmtest.Request) llmtest.Reply {
	const submit = "submit_and_exit"
	reply := llmtest.Reply{Text: finished}
	if slices.Contains(request.Tools, submit) {
		reply.Calls = []llmtest.Call{call(submit, object{"summary": finished, "verified": true})}
	}
	return reply
}

func (r *reader) taken() []llmtest.Request {
	r.guard.Lock()
	defer r.guard.Unlock()
	return r.turns
}

// peak is the size of the largest turn, as the provider counted it.
func peak(turns []llmtest.Request) int {
	return slices.MaxFunc(turns, func(a, b llmtest.Request) int { return cmp.Compare(a.Tokens, b.Tokens) }).Tokens
}

// wasShortened reports whether any turn was much smaller than the one before it.
func wasShortened(turns []llmtest.Request) bool {
	for i, turn := range turns[1:] {
		if turn.Tokens < turns[i].Tokens*9/10 {
			return true
		}
	}
	return false
}
