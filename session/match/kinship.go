package match

import (
	"slices"
	"time"

	"condenser/internal/agent"
	"condenser/internal/wire"
	"condenser/session/archive"
)

// A task that is pulled back to two abandoned branches within this many requests has two agents in it.
const rivalRequests = 6

// knownTask is what a Matcher remembers of one task. The Matcher's mutex guards it.
type knownTask struct {
	id     string
	format wire.Format
	Origin
	trail archive.Trail
	// tools is a hash, or zero for none.
	tools uint64
	// head is the latest request, and latest the latest that was an agent's turn.
	head, latest chain
	// links has every link on any branch; it is true where a request ended.
	links  map[uint64]bool
	usedAt time.Time
	// askedSummary is when the agent asked for a summary of its own that it has yet to use. It may take turns meanwhile.
	askedSummary time.Time
	cause        agent.Cause
	// returned is the last request that came back to an abandoned branch, and returnedAt the count of requests then.
	returned             chain
	requests, returnedAt int
}

func newKnownTask(id string, format wire.Format, origin Origin) *knownTask {
	return &knownTask{id: id, format: format, Origin: origin, links: map[uint64]bool{}}
}

// kinship is why a request may belong to a task, the weakest reason first.
type kinship int

const (
	unrelated kinship = iota
	// sameID is a history that an agent replaced whole, under the same id, and with the same tools or as its main turn.
	sameID
	// sameOpening extends a task that has had no reply yet. Many tasks open alike, so that alone joins no other.
	sameOpening
	// summarized is a new history that starts from the agent's summary of the task.
	summarized
	// carriesOn has the task's last exchanges, after earlier messages that the agent has rewritten or dropped.
	carriesOn
	// branches shares a reply with the task: an edit or a rewind.
	branches
	// continues is the task's latest request again, or one reply further.
	continues
)

func (k kinship) String() string {
	return [...]string{"unrelated", "sameID", "sameOpening", "summarized", "carriesOn", "branches", "continues"}[k]
}

func (t *knownTask) kinship(r *lookup) (kin kinship, shared int) {
	kin, shared = t.likeness(r)
	// Only a conversation's id and its messages together take it to another project or agent.
	if t.isForeignTo(r) && (r.ID == "" || kin < carriesOn) {
		return unrelated, shared
	}
	return kin, shared
}

func (t *knownTask) isForeignTo(r *lookup) bool {
	differ := func(a, b string) bool { return a != "" && b != "" && a != b }
	return differ(t.Project, r.Project) || differ(t.Agent, r.Agent)
}

func (t *knownTask) likeness(r *lookup) (kin kinship, shared int) {
	request := r.chain
	shared = t.shared(request)
	switch extends := t.isExtendedBy(request); {
	case t.isContinuedBy(request):
		return continues, len(t.head)
	case t.sharesOwnReply(r, shared), extends && t.head.hasPast():
		return branches, shared
	case t.isCarriedOnBy(r):
		return carriesOn, shared
	case extends:
		return sameOpening, shared
	case t.isSummarizedBy(r, shared):
		return summarized, shared
	case r.ID != "" && (t.tools == r.tools || r.Label.Class == agent.MainTurn):
		return sameID, shared
	}
	return unrelated, shared
}

func (t *knownTask) isExtendedBy(request chain) bool {
	return len(t.head) > 0 && request.contains(t.head, len(t.head))
}

func (t *knownTask) isContinuedBy(request chain) bool {
	return t.isExtendedBy(request) && request.replies()-t.head.replies() <= 1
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
