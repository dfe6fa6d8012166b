// Package match finds the task that a request belongs to, for the clients that name none.
//
// A task's pins and past go up with its requests, so a request joins one only on evidence: see kinship.
// In doubt it starts a task, which costs a condensation and a line in the list.
//
// It reads tasks and writes none. What it wants remembered it returns, for the caller to store.
package match

import (
	"cmp"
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

	"condenser/internal/agent"
	"condenser/internal/wire"
	"condenser/session/archive"
)

const (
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
	History *archive.History
	// Aside marks what doesn't look like an agent's turn. It gets a task only once it has a past.
	Aside bool
	// SystemAsksSummary marks a request with no tools whose system prompt asks for a summary of a conversation.
	SystemAsksSummary bool
	// Refused marks a request that the provider found too large. It gets a task even if it is no turn.
	Refused bool
	// Label is what the host says of the request. It outweighs Aside.
	Label agent.Label
	Origin
}

// Origin is a conversation's project folder and agent. What is not known is empty.
type Origin struct{ Project, Agent string }

// Use is what a request is to its task.
type Use uint8

const (
	// Turn carries the task on.
	Turn Use = iota
	// SummaryRequest follows the task's history with the agent's request for its own summary.
	SummaryRequest
	// Aside starts with some of the task's history, and changes nothing.
	Aside
	// Retold has the task's history in other words, and changes nothing.
	Retold
)

// Match is where a conversation belongs.
type Match struct {
	// TaskID names a task that may be yet to open. It is empty for a request that belongs to none.
	TaskID string
	Use    Use
	// Summarizes says that the reply is the agent's own summary, which is for NoteSummary.
	Summarizes bool
	Arrival
}

// Arrival is what is known of a Turn's history beyond its messages.
type Arrival struct {
	// Compacted says that the agent has just replaced its history, and Cause what the host gives as the reason.
	Compacted bool
	Cause     agent.Cause
	// AskedSummary says that its request for a summary was seen.
	AskedSummary bool
	// Trail is to be stored with the history, unless it is nil.
	Trail *archive.Trail
}

// Tasks reads whole tasks, which few matches need.
type Tasks interface {
	Snapshot(taskID string) (*archive.Snapshot, error)
}

// Matcher finds tasks by their chains of messages. It is safe for concurrent use.
type Matcher struct {
	folder       archive.Folder
	tasks        Tasks
	fingerprints fingerprintMemo

	// mu guards known, and every knownTask. Nothing is read from disk under it, and no other lock is taken.
	mu    sync.Mutex
	known map[string]*knownTask
}

// lookup is a conversation, ready for comparing.
type lookup struct {
	Conversation
	scope string
	chain chain
	tools uint64
	// exchanges are the chain's, and opening is the letters of its first messages. Few requests need them.
	exchanges func() []exchange
	opening   func() string
}

func newLookup(c Conversation, request chain) *lookup {
	if c.Label.Class != agent.Unsaid {
		c.Aside = !c.Label.Class.IsTurn()
	}
	r := &lookup{Conversation: c, scope: ScopeOf(c.ID), chain: request, tools: hashTools(c.Tools), exchanges: sync.OnceValue(request.exchanges)}
	r.opening = sync.OnceValue(func() string { return r.lettersOf(summaryReach) })
	return r
}

// New returns a Matcher that reads the folder when it first meets a history that it doesn't know.
func New(folder archive.Folder, tasks Tasks) *Matcher {
	return &Matcher{folder: folder, tasks: tasks, known: map[string]*knownTask{}}
}

// Match finds the conversation's task, or names a new one.
func (m *Matcher) Match(c Conversation) (Match, error) {
	request, err := m.fingerprints.chain(c.Format, c.History)
	if err != nil || len(request) == 0 {
		return Match{}, err
	}
	r := newLookup(c, request)
	isLone := r.Aside && !c.Refused && !request.hasPast()
	mayHoldTranscript := c.Label.Class == agent.Compaction || c.SystemAsksSummary || (request.last().asksSummary && request.last().isLong)
	if isLone && !mayHoldTranscript {
		return Match{}, nil
	}
	closest, kin := m.search(r, !isLone)
	if r.isSummaryRequest(closest.tools) && !c.Refused {
		if match, settled := m.matchSummaryRequest(r, kin); settled {
			return match, nil
		}
	}
	// It is about the task, such as for a title.
	isSide := c.Label.Class == agent.SideQuestion || (kin != unrelated && r.Aside && closest.tools != 0 && !m.isCondensed(closest.id))
	switch {
	case isSide && !c.Refused && kin >= carriesOn:
		return Match{TaskID: closest.id, Use: Aside}, nil
	case (isSide && !c.Refused) || isLone:
		return Match{}, nil
	}
	return m.assign(r), nil
}

// Find returns the task that a conversation shares a reply with, or "". It remembers nothing of the conversation.
func (m *Matcher) Find(c Conversation) (taskID string, hasPast bool) {
	request, err := m.fingerprints.chain(c.Format, c.History)
	if err != nil || !request.hasPast() {
		return "", false
	}
	closest, kin := m.search(newLookup(c, request), true)
	if kin < carriesOn {
		return "", true
	}
	return closest.id, true
}

// assign makes the request its task's latest.
func (m *Matcher) assign(r *lookup) Match {
	m.mu.Lock()
	defer m.mu.Unlock()
	task, kin := m.closest(r)
	contested := task != nil && task.isContested(r.chain)
	if task == nil || contested {
		task = newKnownTask(r.scope+strings.ToLower(rand.Text()[:8]), r.Format, r.Origin)
		m.remember(task)
	}
	slog.Debug("request matched", "task", task.id, "kinship", kin, "contested", contested, "hasID", r.ID != "",
		"messages", len(r.chain), "shared", task.shared(r.chain))

	// An edit of the first message has no replies yet.
	replacedWhole := kin == sameID && r.chain.hasPast() && len(r.chain) < len(task.latest) && task.shared(r.chain) == 0
	keptItsEnd := kin == carriesOn && !task.askedSummary.IsZero() && len(r.chain) < len(task.latest)
	arrival := Arrival{
		Compacted: kin == summarized || keptItsEnd || replacedWhole || r.Label.Cause != agent.UnsaidCause, AskedSummary: !task.askedSummary.IsZero(),
		Cause: cmp.Or(r.Label.Cause, task.cause),
	}
	task.follow(r.chain)
	if !r.Aside || task.latest == nil {
		summary := task.trail.Summary
		task.latest, task.tools, task.trail = r.chain, r.tools, trailAfter(task.trail, r)
		// An agent may take turns while its summary is written.
		if kin == continues || (kin == carriesOn && !arrival.Compacted) {
			task.trail.Summary = summary
		}
	}
	arrival.Trail = new(task.trail)
	if kin != continues {
		task.askedSummary, task.cause = time.Time{}, agent.UnsaidCause
	}
	// A request that was refused as too large has become a turn.
	if r.Refused && r.isSummaryRequest(task.tools) {
		task.askedSummary, task.cause = time.Now(), r.Label.Cause
		arrival.Compacted = false
	}
	return Match{TaskID: task.id, Arrival: arrival}
}

// resemblance is what may be known of a task without the Matcher's mutex.
type resemblance struct {
	id    string
	tools uint64
}

// search looks in memory and then, if it may and no task there shares a reply with the request, in the folder.
func (m *Matcher) search(r *lookup, mayRead bool) (resemblance, kinship) {
	if closest, kin := m.peek(r); kin >= carriesOn || !mayRead {
		return closest, kin
	}
	m.readStored(r)
	return m.peek(r)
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
	candidates := slices.DeleteFunc(slices.Collect(maps.Values(m.known)), func(task *knownTask) bool { return task.format != r.Format || !isIn(r.scope, task.id) })
	// Most requests continue a task, which is quick to see.
	isContinued := func(task *knownTask) bool { return task.isContinuedBy(r.chain) && !task.isForeignTo(r) }
	if slices.ContainsFunc(candidates, isContinued) {
		candidates = slices.DeleteFunc(candidates, func(task *knownTask) bool { return !isContinued(task) })
	}
	quoted := 0
	for _, task := range candidates {
		kin, shared := task.kinship(r)
		score := []int64{int64(kin), int64(shared), task.askedSummary.Unix(), task.usedAt.UnixNano()}
		if kin == summarized {
			quoted++
		}
		if kin != unrelated && slices.Compare(score, bestScore) > 0 {
			best, bestKin, bestScore = task, kin, score
		}
	}
	// A summary that fits several tasks proves nothing.
	if bestKin == summarized && quoted > 1 && r.ID == "" {
		return nil, unrelated
	}
	return best, bestKin
}

// remember adds a task, in place of the one used least recently if there are too many.
func (m *Matcher) remember(task *knownTask) {
	if len(m.known) >= mostMatched {
		oldest := slices.MinFunc(slices.Collect(maps.Values(m.known)), func(a, b *knownTask) int { return a.usedAt.Compare(b.usedAt) })
		delete(m.known, oldest.id)
	}
	m.known[task.id] = task
}

// ScopeOf is how the ids start of all tasks under a client's id. It is hashed, as it can be any text.
func ScopeOf(id string) string {
	if id == "" {
		return matchedPrefix
	}
	sum := sha256.Sum256([]byte(id))
	return fmt.Sprintf("%s%x-", matchedPrefix, sum[:5])
}

func (m *Matcher) isCondensed(taskID string) bool {
	s, err := m.tasks.Snapshot(taskID)
	return err == nil && s.Summary().Condensations > 0
}
