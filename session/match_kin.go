package session

import (
	"slices"
	"time"

	"condenser/internal/wire"
	"condenser/session/store"
)

const (
	// A task that is pulled back to two abandoned branches within this many requests has two agents in it.
	rivalRequests = 6
	// summaryTakes is how long after a task's last request its compacted history is expected.
	summaryTakes = 10 * time.Minute
)

// knownTask is what a Matcher remembers of one task. The Matcher's mutex guards it.
type knownTask struct {
	id     string
	file   store.File
	format wire.Format
	// tools is a hash, or zero for none.
	tools uint64
	// head is the latest request, and latest the latest that was an agent's turn.
	head, latest chain
	// links has every link on any branch; it is true where a request ended.
	links  map[uint64]bool
	usedAt time.Time
	// askedSummary is when the agent asked for a summary of its own that it has yet to use. It may take turns meanwhile.
	askedSummary time.Time
	// justCompacted says that the latest request began with a new summary. Agents add their instructions to it a turn later.
	justCompacted bool
	// returned is the last request that came back to an abandoned branch, and returnedAt the count of requests then.
	returned             chain
	requests, returnedAt int
}

func newKnownTask(id string, format wire.Format) *knownTask {
	return &knownTask{id: id, format: format, links: map[uint64]bool{}}
}

// kinship is why a request may belong to a task, the weakest reason first.
type kinship int

const (
	unrelated kinship = iota
	// sameID is a history that an agent replaced whole, under the same id and tools.
	sameID
	// sameOpening extends a task that has had no reply yet. Many tasks open alike, so that alone joins no other.
	sameOpening
	// summarized is a new history that holds a summary, or comes just after the agent asked for one.
	summarized
	// reopened has all the task's replies after another opening, which Gemini CLI writes afresh when it resumes.
	reopened
	// branches shares a reply with the task: an edit or a rewind.
	branches
	// compacted has the task's latest message, with less before it: the agent's own compaction.
	compacted
	// continues is the task's latest request again, or one reply further.
	continues
)

func (k kinship) String() string {
	return [...]string{"unrelated", "sameID", "sameOpening", "summarized", "reopened", "branches", "compacted", "continues"}[k]
}

func (t *knownTask) kinship(r *lookup) (kin kinship, shared int) {
	request := r.chain
	shared = t.shared(request)
	extends := len(t.head) > 0 && request.contains(t.head, len(t.head))
	switch {
	case extends && request.replies()-t.head.replies() <= 1:
		return continues, len(t.head)
	case request[:shared].replies() > 0:
		return branches, shared
	case request.compacts(t.latest), t.justCompacted && t.tools == r.tools && request.rewrites(t.latest):
		return compacted, shared
	case r.Launched && !r.Aside && request.reopens(t.latest):
		return reopened, shared
	case extends:
		return sameOpening, shared
	case t.tools != r.tools:
		return unrelated, shared
	case t.expectsSummary(r, shared):
		return summarized, shared
	case r.scope != matchedPrefix:
		return sameID, shared
	}
	return unrelated, shared
}

// expectsSummary reports whether a history that shares no reply with the task may be its compacted form.
func (t *knownTask) expectsSummary(r *lookup, shared int) bool {
	if len(r.chain) >= len(t.latest) {
		return false
	}
	if time.Since(t.askedSummary) < summaryTakes {
		// A newcomer that opens as the task did, and has nothing else, is only a task like it.
		return shared < len(r.chain)
	}
	hasSummary := slices.ContainsFunc(r.chain[shared:], func(l link) bool { return l.isSummary })
	return hasSummary && time.Since(t.usedAt) < summaryTakes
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
