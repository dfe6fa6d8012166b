package archive

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"condenser/internal/chat"
	"condenser/internal/wire"
	"condenser/session/archive/internal/store"
)

// Snapshot is a task at one revision. It never changes, and callers must not change what its methods return.
type Snapshot struct {
	head head
	// storedHead is the head as the file has it, by which a load sees that nothing has changed.
	storedHead []byte
	// These hold number n at index n-1.
	nodes         []Node
	condensations []Condensation
	additions     []Addition
	chapters      []Chapter
	// branch lists the current branch's nodes, which rise.
	branch []int
	source source

	// layer belongs to the condensation layerOf, and builder caches the messages that are made for it.
	layer   Layer
	layerOf int
	builder *builder
	// kept holds the stored messages that the context shows, as the client last sent them. Nil is one that it left out.
	kept map[int]*chat.Message
	// shown and shownAdditions are kept and additions without what is dropped, and hidden says what that is, on any branch.
	// shownFrom holds the messages from which shown was made.
	shown, shownFrom map[int]*chat.Message
	shownAdditions   []Addition
	hidden           map[int]hiding
	// latePins words the pins that the layer lacks.
	latePins string
	// pinnedPictures holds the messages that show the pictures of pinned ones, by node.
	pinnedPictures map[int]*chat.Message
	// referents holds what the pointers in the kept messages stand for, by the pointer's node.
	referents map[int][]referent
	context   *Context
}

// source is where a snapshot reads what it doesn't hold: the open transaction of a Change, or else the file.
type source struct {
	tx   *store.Tx
	file *store.Handle
	// patience is how long to wait for the file's lock. It is set only for a reader that observes, as in File.Peek.
	patience time.Duration
}

func (s *Snapshot) detached(file *store.Handle) *Snapshot {
	s.source = source{file: file}
	return s
}

// read fails if the task has been deleted since.
func (s *Snapshot) read(fn func(*store.Tx)) error {
	if s.source.tx != nil {
		fn(s.source.tx)
		return nil
	}
	same := func(tx *store.Tx) {
		if loadHead(tx).Instance == s.head.Instance {
			fn(tx)
		} else {
			tx.Fail(ErrNotFound)
		}
	}
	if s.source.patience == 0 {
		return s.source.file.View(same)
	}
	return s.source.file.Peek(s.source.patience, same)
}

// ID returns the task's id.
func (s *Snapshot) ID() string { return s.head.Summary.TaskID }

// Summary is as it was stored. Its sizes are by the settings of the last writer.
func (s *Snapshot) Summary() Summary { return s.head.Summary }

// Progress tells this revision from all others.
func (s *Snapshot) Progress() Progress { return s.head.progress() }

// ProgressAtStart is zero, unless the task began as the copy of an export.
func (s *Snapshot) ProgressAtStart() Progress { return *cmp.Or(s.head.Restored, &Progress{}) }

// Setup is what the client has said of its model, prompt and tools.
func (s *Snapshot) Setup() Setup { return s.head.Setup }

// Meter is what has been learned of the task's sizes and costs.
func (s *Snapshot) Meter() Meter { return s.head.Meter }

// Job is where the model's summary stands.
func (s *Snapshot) Job() Job { return s.head.Job }

// Trail is the evidence by which a request without an id is matched to the task.
func (s *Snapshot) Trail() Trail { return s.head.Trail }

// Format is the wire format of the task's own messages. Inherited ones may have another.
func (s *Snapshot) Format() wire.Format { return s.head.Summary.Format }

// Bytes is the present size of the task's file.
func (s *Snapshot) Bytes() int64 {
	size, _ := s.source.file.Stat()
	return size
}

// Preamble reads the system prompt and tools.
func (s *Snapshot) Preamble() (preamble Preamble, err error) {
	err = s.read(func(tx *store.Tx) { tx.Decode(store.Frames, 0, &preamble) })
	return preamble, err
}

// NodeCount is the number of the newest node, on any branch.
func (s *Snapshot) NodeCount() int { return len(s.nodes) }

// Node returns the node with a number from 1 to NodeCount.
func (s *Snapshot) Node(number int) *Node { return &s.nodes[number-1] }

// PresentNode is the node that holds a message as the client now has it, which may be a later version.
func (s *Snapshot) PresentNode(number int) *Node { return s.Node(s.head.version(number)) }

// DateOf is when a node's message was written, as well as that is known.
func (s *Snapshot) DateOf(number int) time.Time {
	return cmp.Or(s.Node(number).At, s.head.Summary.Date())
}

// Withdrawals rises each time that the user drops or erases something.
func (s *Snapshot) Withdrawals() int { return s.head.Withdrawals }

// Branch lists the nodes of the history, which rise.
func (s *Snapshot) Branch() []int { return s.branch }

// Length is the number of messages in the history.
func (s *Snapshot) Length() int { return len(s.branch) }

// Tip is the history's last node, or 0.
func (s *Snapshot) Tip() int { return s.head.Tip }

// LengthAt is the history's length up to a node, if the node is on the branch. Node 0 is on every branch.
func (s *Snapshot) LengthAt(number int) (int, bool) {
	if at, found := slices.BinarySearch(s.branch, number); found {
		return at + 1, true
	}
	return 0, number == 0
}

// Holds reports whether a node is on the branch.
func (s *Snapshot) Holds(number int) bool {
	_, found := s.LengthAt(number)
	return found
}

// TipAt is the last node of the history's first length messages.
func (s *Snapshot) TipAt(length int) int {
	if length == 0 {
		return 0
	}
	return s.branch[length-1]
}

// Leading is how many system messages open the history. They are never folded.
func (s *Snapshot) Leading() int {
	count := 0
	for count < len(s.branch) && s.Node(s.branch[count]).Role == chat.System {
		count++
	}
	return count
}

// BeforeLastReply is the history's length when the model was last asked, or its whole length if it never replied.
func (s *Snapshot) BeforeLastReply() (length int, replied bool) {
	isReply := func(at int) bool { return s.Node(s.branch[at]).Role == chat.Assistant }
	for at := len(s.branch) - 1; at >= 0; at-- {
		// One Responses reply is several items.
		if isReply(at) && (at == 0 || !s.Format().SplitsReplies() || !isReply(at-1)) {
			return at, true
		}
	}
	return len(s.branch), false
}

// moveTo makes the branch that ends in tip the current one. Earlier snapshots keep theirs.
func (s *Snapshot) moveTo(tip int) {
	var added []int
	at := tip
	for ; !s.Holds(at); at = s.Node(at).Parent {
		added = append(added, at)
	}
	slices.Reverse(added)
	if shared, _ := s.LengthAt(at); shared < len(s.branch) {
		s.branch = slices.Clip(s.branch[:shared])
	}
	s.branch, s.head.Tip = append(s.branch, added...), tip
}

// Position tells apart the histories that a task has stood at.
type Position struct{ tip, respelled int }

// Position changes whenever the history does, or the way in which one of its messages was last sent.
func (s *Snapshot) Position() Position { return Position{s.head.Tip, s.head.Respelled} }

// Handle names a node's message.
func Handle(number int) string { return "m" + strconv.Itoa(number) }

// Handles names several nodes' messages.
func Handles(numbers []int) (handles []string) {
	for _, number := range numbers {
		handles = append(handles, Handle(number))
	}
	return handles
}

// HandleNumber reads a handle of one kind, such as "m" or "c", and returns 0 for any other.
func HandleNumber(handle, kind string) int {
	digits, found := strings.CutPrefix(handle, kind)
	if number, err := strconv.Atoi(digits); found && err == nil && number > 0 {
		return number
	}
	return 0
}

// NumbersBetween lists the numbers from first to last.
func NumbersBetween(first, last int) (numbers []int) {
	for number := first; number <= last; number++ {
		numbers = append(numbers, number)
	}
	return numbers
}
