package session

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"condenser/internal/wire"
)

const (
	// GatewaySource is the source of the tasks that a Matcher finds.
	GatewaySource = "gateway"
	matchedPrefix = "gw-"
	// mostMatched is how many tasks a Matcher keeps in memory. It reads the others again when it needs them.
	mostMatched = 2 * recentTasks
)

// Conversation is what a client sends when it names no task.
type Conversation struct {
	Format wire.Format
	// ID is the client's own name for it, if any. Sub-agents and side requests may share it.
	ID      string
	Tools   json.RawMessage
	History Resent
	// Aside marks what doesn't look like an agent's turn. It gets a task only once it has a past.
	Aside bool
	// Refused marks a request that the provider found too large. It gets a task even if it is no turn.
	Refused bool
	// UserAgent is the request's header, by which advice is chosen.
	UserAgent string
	// Launched says that `condenser run` set the agent up, which changes its habits.
	Launched bool
}

// Match is where a conversation belongs.
type Match struct {
	// TaskID names a task that may be yet to open. It is empty for a side request.
	TaskID string
	// SummaryRequest marks the agent's request for its own summary, which is for PrepareSummaryRequest.
	SummaryRequest bool
}

// Matcher finds tasks by their chains of messages. It is safe for concurrent use.
//
// A wrong guess costs a condensation or a line in the task list, never a wrong context: a history that
// differs is another branch, and a condensation applies only on branches that contain what it covers.
type Matcher struct {
	manager      *Manager
	fingerprints fingerprintMemo

	// mu guards known and turns. Nothing is read from disk under it, and no other lock is taken.
	mu    sync.Mutex
	known map[string]*knownTask
	turns map[string]*turnLock
}

type turnLock struct {
	sync.Mutex
	users int
}

// lookup is a conversation, ready for comparing.
type lookup struct {
	Conversation
	scope string
	chain chain
	tools uint64
}

// NewMatcher reads the store when it first meets a history that it doesn't know.
func NewMatcher(manager *Manager) *Matcher {
	return &Matcher{manager: manager, known: map[string]*knownTask{}, turns: map[string]*turnLock{}}
}

// Match finds the conversation's task, or names a new one.
func (m *Matcher) Match(c Conversation) (Match, error) {
	request, err := m.fingerprints.chain(c.Format, c.History)
	if err != nil || len(request) == 0 {
		return Match{}, err
	}
	r := &lookup{Conversation: c, scope: scopeOf(c.ID), chain: request, tools: hashTools(c.Tools)}
	isLone := c.Aside && !request.hasPast()
	mayHoldTranscript := request.last().asksSummary && request.last().isLong
	if isLone && !mayHoldTranscript {
		return Match{}, nil
	}
	closest, kin := m.peek(r)
	if kin <= summarized && !isLone {
		m.readStore(r.scope, request)
		closest, kin = m.peek(r)
	}
	if r.isSummaryRequest(closest.tools) && (isLone || !c.Refused) {
		if match, settled := m.matchSummaryRequest(r); settled {
			return match, nil
		}
	}
	if kin != unrelated && c.Aside && closest.tools != 0 && !m.isCondensed(closest.id) {
		// It is about the task, such as for a title, and can go up as it is.
		slog.Debug("side request", "task", closest.id, "kinship", kin)
		return Match{}, nil
	}
	taskID, hint := m.assign(r)
	m.manager.hint(taskID, hint)
	return Match{TaskID: taskID}, nil
}

// isSummaryRequest tells an agent's request for a summary from a human's, which is short and comes with the task's tools.
func (r *lookup) isSummaryRequest(taskTools uint64) bool {
	last := r.chain.last()
	if !last.asksSummary {
		return false
	}
	toolsChanged := taskTools != 0 && taskTools != r.tools
	return r.Aside || toolsChanged || (last.isLong && r.chain.hasPast() && taskTools != 0)
}

// matchSummaryRequest notes that a compacted history is about to come. It reports false if there is no task to summarize.
func (m *Matcher) matchSummaryRequest(r *lookup) (match Match, settled bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	task, kin := m.closest(r)
	if kin <= summarized {
		// The agent has rewritten the history for its summarizer, and so it goes up as it is.
		task = m.lastUsed(r.scope)
	}
	if task == nil {
		return Match{}, !r.chain.hasPast()
	}
	task.askedSummary = time.Now()
	slog.Debug("the agent asks for its own summary", "task", task.id, "kinship", kin)
	conversation := r.chain
	if r.chain.last().results == "" {
		conversation = r.chain[:len(r.chain)-1]
	}
	if kin != continues || len(conversation) < len(task.head) {
		return Match{}, true
	}
	task.follow(conversation)
	return Match{TaskID: task.id, SummaryRequest: true}, true
}

// assign makes the request its task's latest.
func (m *Matcher) assign(r *lookup) (taskID string, hint syncHint) {
	m.mu.Lock()
	defer m.mu.Unlock()
	task, kin := m.closest(r)
	contested := task != nil && task.isContested(r.chain)
	if task == nil || contested {
		task = newKnownTask(r.scope+strings.ToLower(rand.Text()[:8]), r.Format)
		m.remember(task)
	}
	slog.Debug("request matched", "task", task.id, "kinship", kin, "contested", contested, "hasID", r.ID != "",
		"messages", len(r.chain), "shared", task.shared(r.chain))

	// An edit of the first message has no replies yet.
	replacedWhole := kin == sameID && r.chain.hasPast() && len(r.chain) < len(task.latest) && task.shared(r.chain) == 0
	hint = syncHint{compacted: kin == summarized || replacedWhole, askedSummary: !task.askedSummary.IsZero(), userAgent: r.UserAgent, launched: r.Launched}
	task.follow(r.chain)
	if !r.Aside || task.latest == nil {
		task.latest, task.tools = r.chain, r.tools
	}
	task.justCompacted = hint.compacted || kin == compacted
	if kin != continues {
		task.askedSummary = time.Time{}
	}
	// A request that was refused as too large has become a turn.
	if last := r.chain.last(); last.asksSummary && last.isLong && r.chain.hasPast() {
		task.askedSummary = time.Now()
	}
	return task.id, hint
}

// resemblance is what may be known of a task without the Matcher's mutex.
type resemblance struct {
	id    string
	tools uint64
}

func (m *Matcher) peek(r *lookup) (resemblance, kinship) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if task, kin := m.closest(r); task != nil {
		return resemblance{task.id, task.tools}, kin
	}
	return resemblance{}, unrelated
}

func (m *Matcher) closest(r *lookup) (best *knownTask, bestKin kinship) {
	var bestScore []int64
	for _, task := range m.known {
		if task.format != r.Format || !task.isIn(r.scope) {
			continue
		}
		kin, shared := task.kinship(r)
		score := []int64{int64(kin), int64(shared), task.askedSummary.Unix(), task.usedAt.UnixNano()}
		if kin != unrelated && slices.Compare(score, bestScore) > 0 {
			best, bestKin, bestScore = task, kin, score
		}
	}
	return best, bestKin
}

// lastUsed returns the scope's task that last took a turn, if that was just now.
func (m *Matcher) lastUsed(scope string) (last *knownTask) {
	since := time.Now().Add(-summaryTakes)
	for _, task := range m.known {
		if task.isIn(scope) && task.latest.hasPast() && task.usedAt.After(since) {
			last, since = task, task.usedAt
		}
	}
	return last
}

func (t *knownTask) isIn(scope string) bool { return t.id[:strings.LastIndex(t.id, "-")+1] == scope }

// remember adds a task, in place of the one used least recently if there are too many.
func (m *Matcher) remember(task *knownTask) {
	if len(m.known) >= mostMatched {
		oldest := slices.MinFunc(slices.Collect(maps.Values(m.known)), func(a, b *knownTask) int { return a.usedAt.Compare(b.usedAt) })
		delete(m.known, oldest.id)
	}
	task.file = m.manager.dir.File(task.id)
	m.known[task.id] = task
}

// Lock keeps other requests off a task until unlock is called. It comes before the task's own mutex.
func (m *Matcher) Lock(taskID string) (unlock func()) {
	m.mu.Lock()
	if m.turns[taskID] == nil {
		m.turns[taskID] = &turnLock{}
	}
	turn := m.turns[taskID]
	turn.users++
	m.mu.Unlock()

	turn.Lock()
	return func() {
		turn.Unlock()
		m.mu.Lock()
		defer m.mu.Unlock()
		turn.users--
		if turn.users == 0 {
			delete(m.turns, taskID)
		}
	}
}

// scopeOf is how the ids start of all tasks under a client's id. It is hashed, as it can be any text.
func scopeOf(id string) string {
	if id == "" {
		return matchedPrefix
	}
	sum := sha256.Sum256([]byte(id))
	return fmt.Sprintf("%s%x-", matchedPrefix, sum[:5])
}

func (m *Matcher) isCondensed(taskID string) bool {
	status, err := m.manager.Status(taskID)
	return err == nil && status.Condensation != nil
}
