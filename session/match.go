package session

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"condenser/internal/chat"
	"condenser/internal/wire"
	"condenser/session/store"
)

const (
	// GatewaySource is the source of the tasks that a Matcher finds.
	GatewaySource = "gateway"
	matchedPrefix = "gw-"
	// A task that is pulled back to two abandoned branches within this many requests has two agents in it.
	rivalRequests = 6
	// recentTasks is how far back in the store a history without an id is looked for.
	recentTasks = 200
)

// Conversation is what a client sends when it names no task.
type Conversation struct {
	Format wire.Format
	// ID is the client's own name for it, if any. Sub-agents and side requests may share it.
	ID      string
	Tools   json.RawMessage
	History []json.RawMessage
	// Aside marks what doesn't look like an agent's turn. It gets a task only once it has a past.
	Aside bool
}

// Matcher finds tasks by their chains of messages. It is safe for concurrent use.
//
// A wrong guess costs a condensation or a line in the task list, never a wrong context: a history that
// differs is another branch, and a condensation applies only on branches that contain what it covers.
type Matcher struct {
	manager      *Manager
	fingerprints fingerprintMemo

	mu    sync.Mutex
	known map[string]*knownTask
}

// knownTask is what a Matcher remembers of one task.
type knownTask struct {
	id     string
	format wire.Format
	// tools is a hash, or zero for none.
	tools uint64
	// head is the latest request, and latest the latest that was an agent's turn.
	head, latest chain
	// links has every link on any branch; it is true where a request ended.
	links  map[uint64]bool
	usedAt time.Time
	// returned is the last request that came back to an abandoned branch, and returnedAt the count of requests then.
	returned             chain
	requests, returnedAt int
	turn                 sync.Mutex
}

// NewMatcher reads the store when it first meets a history that it doesn't know.
func NewMatcher(manager *Manager) *Matcher {
	return &Matcher{manager: manager, known: map[string]*knownTask{}}
}

// Find returns the id of the conversation's task, which may be yet to open, or "" for a side request.
func (m *Matcher) Find(c Conversation) (string, error) {
	request, err := m.fingerprints.chain(c.Format, c.History)
	if err != nil || len(request) == 0 || c.Aside && !request.hasPast() {
		return "", err
	}
	scope, tools := scopeOf(c.ID), hashTools(c.Tools)

	m.mu.Lock()
	defer m.mu.Unlock()
	task := m.closest(scope, c.Format, request, tools)
	if task == nil {
		m.readStore(scope)
		task = m.closest(scope, c.Format, request, tools)
	}
	if task != nil && c.Aside && task.tools != 0 && !m.isCondensed(task.id) {
		// It is about the task, such as for a title, and can go up as it is.
		return "", nil
	}
	if task == nil || task.isContested(request) {
		task = m.add(scope+strings.ToLower(rand.Text()[:8]), c.Format)
	}
	task.follow(request)
	if !c.Aside || task.latest == nil {
		task.latest, task.tools = request, tools
	}
	return task.id, nil
}

// Lock keeps other requests off a task that Find gave, until unlock is called.
func (m *Matcher) Lock(taskID string) (unlock func()) {
	m.mu.Lock()
	task := m.known[taskID]
	m.mu.Unlock()
	task.turn.Lock()
	return task.turn.Unlock
}

// scopeOf is how the ids start of all tasks under a client's id. It is hashed, as it can be any text.
func scopeOf(id string) string {
	if id == "" {
		return matchedPrefix
	}
	sum := sha256.Sum256([]byte(id))
	return fmt.Sprintf("%s%x-", matchedPrefix, sum[:5])
}

func (m *Matcher) add(id string, format wire.Format) *knownTask {
	m.known[id] = &knownTask{id: id, format: format, links: map[uint64]bool{}}
	return m.known[id]
}

func (m *Matcher) isCondensed(taskID string) bool {
	status, err := m.manager.Status(taskID)
	return err == nil && status.Condensation != nil
}

// readStore learns of the tasks from earlier runs and other processes. One that can't be read is not found.
func (m *Matcher) readStore(scope string) {
	files, _, _ := m.manager.dir.Files()
	files = slices.DeleteFunc(files, func(file store.File) bool { return !strings.HasPrefix(filepath.Base(string(file)), scope) })
	changed := map[store.File]time.Time{}
	for _, file := range files {
		_, changed[file] = file.Stat()
	}
	slices.SortFunc(files, func(a, b store.File) int { return changed[b].Compare(changed[a]) })
	for id := range m.known {
		delete(changed, m.manager.dir.File(id))
	}
	for _, file := range files[:min(len(files), recentTasks)] {
		if _, unknown := changed[file]; unknown {
			file.Peek(m.readKnownTask)
		}
	}
}

func (m *Matcher) readKnownTask(tx *store.Tx) {
	var stored head
	var frame frame
	tx.Decode(store.Meta, headKey, &stored)
	tx.Decode(store.Frames, 0, &frame)
	if stored.Summary.Source != GatewaySource || m.known[stored.Summary.TaskID] != nil {
		return
	}
	nodes, links := make([]node, stored.Nodes+1), make([]link, stored.Nodes+1)
	for number := 1; number <= stored.Nodes; number++ {
		n := &nodes[number]
		tx.Decode(store.Nodes, number, n)
		links[number] = links[n.Parent].then(fingerprint{chat.Identity(n.Identity), n.Role == chat.Assistant, n.Skippable})
	}
	task := m.add(stored.Summary.TaskID, stored.Summary.Format)
	for _, l := range links[1:] {
		task.links[l.hash] = false
	}
	for number := stored.Tip; number != 0; number = nodes[number].Parent {
		if !nodes[number].Skippable {
			task.head = append(task.head, links[number])
		}
	}
	slices.Reverse(task.head)
	task.latest, task.tools, task.usedAt = task.head, hashTools(frame.Tools), stored.Summary.UpdatedAt
}

// kinship is why a request may belong to a task, the weakest reason first.
type kinship int

const (
	unrelated kinship = iota
	// sameID is a history that an agent replaced whole, under the same id and tools.
	sameID
	// sameOpening extends a task that has had no reply yet. Many tasks open alike, so that alone joins no other.
	sameOpening
	// branches shares a reply with the task: an edit or a rewind.
	branches
	// compacted has the task's latest message, with less before it: the agent's own compaction.
	compacted
	// continues is the task's latest request again, or one reply further.
	continues
)

func (m *Matcher) closest(scope string, format wire.Format, request chain, tools uint64) (best *knownTask) {
	var bestScore []int64
	for id, task := range m.known {
		if task.format != format || id[:strings.LastIndex(id, "-")+1] != scope {
			continue
		}
		kin, shared := task.kinship(request)
		if kin == unrelated && scope != matchedPrefix && task.tools == tools {
			kin = sameID
		}
		if score := []int64{int64(kin), int64(shared), task.usedAt.UnixNano()}; kin != unrelated && slices.Compare(score, bestScore) > 0 {
			best, bestScore = task, score
		}
	}
	return best
}

func (t *knownTask) kinship(request chain) (kin kinship, shared int) {
	shared = t.shared(request)
	extends := len(t.head) > 0 && request.contains(t.head, len(t.head))
	switch {
	case extends && request.replies()-t.head.replies() <= 1:
		return continues, len(t.head)
	case request[:shared].replies() > 0:
		return branches, shared
	case request.compacts(t.latest):
		return compacted, shared
	case extends:
		return sameOpening, shared
	}
	return unrelated, shared
}

// shared is how many of the request's first messages are on some branch of the task.
func (t *knownTask) shared(request chain) int {
	shared, _ := slices.BinarySearchFunc(request, 0, func(l link, _ int) int {
		if _, known := t.links[l.hash]; known {
			return -1
		}
		return 1
	})
	return shared
}

// isContested tells a user who goes back to a branch from agents that share a past and work side by side.
func (t *knownTask) isContested(request chain) bool {
	shared := t.shared(request)
	if shared == 0 || shared == len(request) || !t.links[request[shared-1].hash] || request.contains(t.head, shared) {
		return false
	}
	// An agent that comes back to its own branch after each side question has no rival.
	contested := t.returned != nil && t.requests-t.returnedAt <= rivalRequests && !request.contains(t.returned, len(t.returned))
	t.returned, t.returnedAt = request, t.requests
	return contested
}

func (t *knownTask) follow(request chain) {
	for _, l := range request[t.shared(request):] {
		t.links[l.hash] = false
	}
	t.links[request.last().hash] = true
	t.head, t.usedAt = request, time.Now()
	t.requests++
}
