package session

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"condenser/condense"
	"condenser/internal/chat"
	"condenser/internal/llm"
	"condenser/internal/wire"
	"condenser/session/store"
)

const headKey = 1

// errUnchanged ends a write that has nothing to commit.
var errUnchanged = errors.New("unchanged")

// task is one process's hold on a task. Its methods need mu, unless it is a snapshot or they say otherwise.
type task struct {
	// These never change.
	m  *Manager
	id string
	// isSnapshot marks a private copy, which needs no lock and never moves on.
	isSnapshot bool

	// The Manager's mutex guards these.
	usedAt time.Time
	warm   bool

	// mu guards the rest. It is held while the file is read or written, and never while a model or a client is awaited.
	mu   sync.Mutex
	file *store.Handle
	cache
	// dropped marks a task that the Manager no longer knows. Whoever locks it must ask again.
	dropped bool
	// job is the summary that this process is writing, and waiters counts the callers who wait for one.
	job     *job
	waiters int
	// folding says that Condensing has been announced, and its end has not.
	folding bool
	// announced is how far listeners have heard, and deleted says that they have heard of the task's end.
	announced progress
	deleted   bool
	// pending is what the last prepare's caller was to add to the context.
	pending       int
	lastRequest   request
	watchingPause bool
	// upstream holds a key, and so is never stored.
	upstream *llm.Endpoint
	// mustStore is set during durably. toldUnstored says that the nodes after storedNodes are known to be in memory only.
	mustStore, toldUnstored bool
	storedNodes             int
	// hint is what the Matcher knows of the history that is synced next.
	hint      syncHint
	lastFrame frameMemo
	// providerTrims is the last request's OpenParams.ProviderTrims.
	providerTrims bool
}

// cache mirrors the file at head's revision.
type cache struct {
	head    head
	nodes   []node
	records []record
	recalls []*recall
	// branch lists the current branch's nodes, which rise.
	branch []int
	// layer belongs to the record layerOf.
	layer   layer
	layerOf int
	builder *builder
	// latePins words the pins that the layer lacks.
	latePins string
	// live holds the context's messages in the client's last spelling; nil is one that it left out.
	live map[int]*chat.Message
	// spellings hashes the bytes that sync last saw for a node.
	spellings map[int]uint64
	// referents holds what the pointers in the kept messages stand for, by the pointer's node.
	referents map[int][]referent
	view      *view
}

// layer is a condense.Layer, and the last written narrative, which later condensations build on.
type layer struct {
	condense.Layer
	LastNarrative storedNarrative `json:"story,omitzero"`
	// Pins names those that it was made with.
	Pins []string `json:"pins,omitempty"`
	// Rewritten and KeepsTyped are the head's Rewritten and ListsTyped when it was made.
	Rewritten  map[int]rewrite `json:"rewritten,omitempty"`
	KeepsTyped bool            `json:"keepsTyped,omitempty"`
	// Borrowed says where the carried messages are stored that an earlier layer has too, by their index.
	Borrowed map[int]carriedPlace `json:"borrowed,omitempty"`
}

func (t *task) forget() { t.cache = cache{} }

func (t *task) format() wire.Format { return t.head.Summary.Format }

func (t *task) node(number int) *node { return &t.nodes[number-1] }

// lengthAt is the history's length up to a node, if the node is on the branch. Node 0 is on every branch.
func (t *task) lengthAt(number int) (int, bool) {
	if at, found := slices.BinarySearch(t.branch, number); found {
		return at + 1, true
	}
	return 0, number == 0
}

func (t *task) holds(number int) bool {
	_, found := t.lengthAt(number)
	return found
}

// tipAt is the last node of the branch's first length messages.
func (t *task) tipAt(length int) int {
	if length == 0 {
		return 0
	}
	return t.branch[length-1]
}

func messageHandle(number int) string { return "m" + strconv.Itoa(number) }

// handleNumber reads a handle of one kind, and returns 0 for any other.
func handleNumber(handle, kind string) int {
	digits, found := strings.CutPrefix(handle, kind)
	if number, err := strconv.Atoi(digits); found && err == nil && number > 0 {
		return number
	}
	return 0
}

// refresh brings the cache up to date.
func (t *task) refresh() error { return t.read(func(*store.Tx) error { return nil }) }

func (t *task) read(fn func(*store.Tx) error) error {
	return t.transact((*store.Handle).View, func(tx *store.Tx) error {
		if err := t.load(tx); err != nil {
			return err
		}
		return fn(tx)
	})
}

// write commits what fn does to the cache and the file, then announces it.
func (t *task) write(fn func(*store.Tx) error) error {
	if t.isSnapshot {
		return errSnapshot
	}
	var nodes, records int
	var warn, intact bool
	// A failure or a panic may leave the cache ahead of the file.
	defer func() {
		if !intact {
			t.forget()
		}
	}()
	err := t.update(func(tx *store.Tx) error {
		if err := t.load(tx); err != nil {
			return err
		}
		nodes, records = len(t.nodes), len(t.records)
		if err := fn(tx); err != nil {
			return err
		}
		if err := t.render(tx); err != nil {
			return err
		}
		warn = t.crossesWarning(t.tokens())
		return t.save(tx, nodes)
	})
	intact = err == nil || errors.Is(err, errUnchanged)
	if errors.Is(err, errUnchanged) {
		return nil
	}
	if err != nil {
		return err
	}
	t.endJobIfVoid()
	t.noteStorage(nodes)
	t.m.listen(Changed{t.status()})
	if t.announced != (progress{}) {
		t.announceRemote(records, time.Time{})
	}
	t.announced, t.deleted = t.head.progress(), false
	if warn {
		t.m.listen(t.warning(t.tokens(), false))
	}
	return nil
}

func (t *task) crossesWarning(tokens int) bool {
	p, warned := t.policy(), t.head.Warned
	// The margin keeps a corrected estimate from earning a second warning.
	stillHigh := warned && tokens+t.pending >= (p.target+3*p.warnAt)/4
	t.head.Warned = tokens >= p.warnAt || stillHigh
	return t.head.Warned && !warned
}

// save writes the head and the nodes added after the first `stored`.
func (t *task) save(tx *store.Tx, stored int) error {
	level := t.tokens()
	for number := len(t.nodes); number > stored; number-- {
		t.node(number).Level = max(level, 0)
		level -= t.scale(t.node(number).Size.Total())
		if err := tx.Encode(store.Nodes, number, t.node(number)); err != nil {
			return err
		}
	}
	t.head.Nodes, t.head.Records = len(t.nodes), len(t.records)
	t.head.Summary.Revision++
	t.head.Summary.UpdatedAt = time.Now().UTC()
	t.head.Summary = t.currentSummary()
	return tx.Encode(store.Meta, headKey, t.head)
}

func (t *task) load(tx *store.Tx) error {
	var stored head
	tx.Decode(store.Meta, headKey, &stored)
	if t.isSnapshot {
		if stored.Instance != t.head.Instance {
			return ErrNotFound
		}
		return nil
	}
	if stored.Instance != t.head.Instance || stored.Summary.Revision < t.head.Summary.Revision {
		t.forget()
	}
	if t.view != nil && stored.Summary.Revision == t.head.Summary.Revision {
		return nil
	}
	if t.live == nil || stored.Respelled != t.head.Respelled {
		t.live, t.spellings = map[int]*chat.Message{}, map[int]uint64{}
	}
	t.head, t.view = stored, nil
	for len(t.nodes) < stored.Nodes {
		t.nodes = append(t.nodes, node{})
		tx.Decode(store.Nodes, len(t.nodes), t.node(len(t.nodes)))
	}
	for len(t.records) < stored.Records {
		t.records = append(t.records, record{})
		tx.Decode(store.Records, len(t.records), &t.records[len(t.records)-1])
	}
	t.moveTo(stored.Tip)
	return t.render(tx)
}

// moveTo makes the branch that ends in tip the current one.
func (t *task) moveTo(tip int) {
	var added []int
	at := tip
	for ; !t.holds(at); at = t.node(at).Parent {
		added = append(added, at)
	}
	slices.Reverse(added)
	shared, _ := t.lengthAt(at)
	t.branch, t.head.Tip = append(t.branch[:shared], added...), tip
}
