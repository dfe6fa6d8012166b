package archive

import (
	"cmp"
	"encoding/json"
	"time"

	"condenser/condense"
	"condenser/internal/chat"
	"condenser/internal/wire"
)

// The format*.go files are the stored format. A new field must be optional. Changing what a field means needs a new
// store.Version and a migration. Nodes, condensations and chapters are numbered from 1, never change and are never deleted; 0 means none.
// Only an erasure writes over them.

const headKey = 1

// head is all of a task that changes. Each part has one owner, and they are stored as one flat object.
type head struct {
	// Summary is kept current, so that a list of tasks reads nothing else.
	Summary Summary `json:"summary"`
	// Instance tells this task from a deleted one with the same id.
	Instance string `json:"life"`
	Trail    Trail  `json:"trail,omitzero"`
	// Restored is how far the task had come when it was restored from an export.
	Restored *Progress `json:"restored,omitempty"`
	// Profile names the agent whose profile reads the messages. If it names none, all profiles apply.
	Profile string `json:"profile,omitempty"`
	tree
	Setup
	Meter
	Job
}

// Summary is what a list shows of a task.
type Summary struct {
	TaskID string `json:"taskId"`
	Title  string `json:"title"`
	Source string `json:"source"`
	// Folder is where the task was begun, Project that folder's repository or else itself, and Agent the program that works on it.
	// What is not known is empty.
	Folder  string `json:"folder,omitempty"`
	Project string `json:"project,omitempty"`
	Agent   string `json:"agent,omitempty"`
	// Parent is the task whose sub-agent this is.
	Parent string `json:"parent,omitempty"`
	// From is the last task that was handed over to this one.
	From string `json:"from,omitempty"`
	// Private says that the user keeps the task out of its project's memory.
	Private       bool        `json:"private,omitempty"`
	Format        wire.Format `json:"format"`
	Model         string      `json:"model"`
	Length        int         `json:"length"`
	Tokens        int         `json:"tokens"`
	Window        int         `json:"window"`
	Condensations int         `json:"condensations"`
	Paused        bool        `json:"paused"`
	Revision      int         `json:"revision"`
	UpdatedAt     time.Time   `json:"updatedAt"`
	// ActiveAt is when the history's last message was written, if that is known.
	ActiveAt time.Time `json:"activeAt,omitzero"`
}

// Date is when the task was last worked on, as well as that is known.
func (s Summary) Date() time.Time { return cmp.Or(s.ActiveAt, s.UpdatedAt) }

// GatewaySource is the Source of a task whose requests pass a gateway, and PluginSource of one that a plugin follows.
const GatewaySource, PluginSource = "gateway", "plugin"

// tree says where the task stands among its messages and condensations. Only this package changes it.
type tree struct {
	NodeCount         int `json:"nodes"`
	CondensationCount int `json:"records"`
	AdditionCount     int `json:"recalls,omitempty"`
	ChapterCount      int `json:"chapters,omitempty"`
	// Respelled counts the changes to how stored messages are shown, so that other processes know to read them again.
	Respelled int `json:"respelled,omitempty"`
	// Withdrawals counts the times that the user has dropped or erased something, so that an index knows that it is outdated.
	Withdrawals int    `json:"withdrawals,omitempty"`
	Drops       []Drop `json:"drops,omitempty"`
	DropCount   int    `json:"dropCount,omitempty"`
	// CorrectionCount counts the times that the user has corrected a chapter. Each is among the Withdrawals.
	CorrectionCount int `json:"corrections,omitempty"`
	// Erasures holds the digests of erased texts, by which they are known when a client sends them again.
	Erasures []string `json:"erasures,omitempty"`
	// WithdrawnTitles holds the digests of the titles that were made from what is dropped or erased.
	WithdrawnTitles []string `json:"withdrawnTitles,omitempty"`
	// Rewritten holds, by node, the messages that the client has changed in their place.
	Rewritten map[int]rewrite `json:"rewritten,omitempty"`
	// Settled is the last node before those that the client is expected to write anew, if there are any.
	Settled int `json:"settled,omitempty"`
	// Tip is the last node of the current branch, and Active the condensation in force.
	Tip    int   `json:"tip"`
	Active int   `json:"active,omitempty"`
	Undone []int `json:"undone,omitempty"`
	// The last rewind led from one node to the other.
	RewoundFrom int `json:"rewoundFrom,omitempty"`
	RewoundTo   int `json:"rewoundTo,omitempty"`

	Checkpoints []Checkpoint `json:"checkpoints,omitempty"`
	Departures  []departure  `json:"departures,omitempty"`
	Pins        []Pin        `json:"pins,omitempty"`
	NoteCount   int          `json:"notes,omitempty"`

	// Briefing is what the task was told of its project when it began.
	Briefing  string     `json:"briefing,omitempty"`
	Handovers []Handover `json:"handovers,omitempty"`
	LastReply lastReply  `json:"lastReply,omitzero"`

	Binding thinkingBinding `json:"binding,omitzero"`
	// Served is the context last handed out, which the next reply answers.
	Served *ContextKey `json:"served,omitempty"`
}

// lastReply is the words of a reply that is not in the history yet, and the task's Tip and Withdrawals when it came.
type lastReply struct {
	Words       string `json:"words"`
	After       int    `json:"after"`
	Withdrawals int    `json:"withdrawals,omitempty"`
}

// Handover is one time that the task has inherited another's past.
type Handover struct {
	TaskID string `json:"taskId"`
	// The nodes from First to Last came with it, when the task had so many Condensations.
	First         int `json:"first"`
	Last          int `json:"last"`
	Condensations int `json:"records,omitempty"`
	// Pins names those that its record holds, and ToldAfter is the newest node when a plugin was last given that.
	Pins      []string `json:"pins,omitempty"`
	ToldAfter int      `json:"toldAfter,omitempty"`
	// Tokens is the size of what it was given.
	Tokens int `json:"tokens,omitempty"`
}

// Origin is where an inherited message was first stored, and how it is read. A LastReply had no node.
type Origin struct {
	TaskID  string      `json:"taskId"`
	Node    int         `json:"node"`
	Format  wire.Format `json:"format"`
	Profile string      `json:"profile,omitempty"`
}

// rewrite is the node that holds a message's present version, and how often that has changed.
type rewrite struct {
	Node  int `json:"node"`
	Times int `json:"times"`
}

// Checkpoint is a named point to rewind to.
type Checkpoint struct {
	Name         string          `json:"name"`
	Length       int             `json:"length"`
	CreatedAt    time.Time       `json:"createdAt"`
	Tip          int             `json:"tip"`
	Condensation int             `json:"record,omitempty"`
	Rewritten    map[int]rewrite `json:"rewritten,omitempty"`
}

// departure is where a rewind left a branch, and the condensation that was then in force.
type departure struct {
	Tip          int `json:"tip"`
	Condensation int `json:"record,omitempty"`
}

// Pin holds on the branches that have its Node in their past. A note has no node, and holds on all.
type Pin struct {
	Handle   string `json:"handle"`
	Preview  string `json:"preview"`
	Tokens   int    `json:"tokens"`
	Node     int    `json:"node"`
	Note     string `json:"note,omitempty"`
	Pictures int    `json:"pictures,omitempty"`
	// Redacted says that it holds what looks like a secret, which a condensed message leaves out.
	Redacted bool `json:"redacted,omitempty"`
	// PastedIn is the node with the handoff that a note came from. The note holds only where that does.
	PastedIn int `json:"pastedIn,omitempty"`
}

// Drop is a message or a line that the user has taken out of the context and out of recall.
type Drop struct {
	Handle string `json:"handle"`
	// From is the handle of the message, the condensed message or the chapter. Line is empty for a whole message.
	From string `json:"from"`
	Line string `json:"line,omitempty"`
	// Phrases is what goes from the messages of the Nodes, and from their copies. Digests names the texts of a whole message.
	Nodes   []int    `json:"nodes,omitempty"`
	Phrases []string `json:"phrases,omitempty"`
	Digests []string `json:"digests,omitempty"`
	// IsHumans says that the words are the human's.
	IsHumans bool `json:"isHumans,omitempty"`
	// Chapters and Additions count those that were made before it.
	Chapters  int `json:"chapters,omitempty"`
	Additions int `json:"recalls,omitempty"`
}

// Erasure is how much of a message has left the archive.
type Erasure string

const (
	ErasedWhole Erasure = "whole"
	// ErasedInPart is for a message in which a client has joined an erased text to others.
	ErasedInPart Erasure = "part"
)

// thinkingBinding is what a provider's refusals have shown of signed thinking.
type thinkingBinding struct {
	// Model binds thinking to its context, though its name doesn't say so.
	Model string `json:"model,omitempty"`
	// Through is the last node whose thinking was refused although it seemed fresh.
	Through int `json:"through,omitempty"`
}

// Trail is the evidence that a request without an id belongs to the task. Package match owns it.
type Trail struct {
	// Asked is the key of the turn that ended the latest request.
	Asked string `json:"asked,omitempty"`
	// Exchanges names the last replies that the task saw arrive, each with the turn that it answered.
	Exchanges []string `json:"exchanges,omitempty"`
	// Summary has phrases of the agent's own summary, until the history that starts from it has come.
	Summary []string `json:"summary,omitempty"`
}

// ContextKey names a way of showing a history. Under one key, each context extends the one before.
type ContextKey struct {
	Condensation int    `json:"record,omitempty"`
	Preamble     string `json:"frame,omitempty"`
	// Pins names those that stand beside the condensation: any made after it, and pictures.
	Pins string `json:"pins,omitempty"`
	// WordsFor is as in Addition.
	WordsFor    int `json:"wordsFor,omitempty"`
	Withdrawals int `json:"withdrawals,omitempty"`
}

// Node is a message's place in the tree.
type Node struct {
	Parent   int       `json:"parent"`
	Identity []byte    `json:"identity"`
	Role     chat.Role `json:"role"`
	Size     chat.Size `json:"size"`
	// Skippable marks reasoning that a client may leave out without starting a branch.
	Skippable bool `json:"skippable,omitempty"`
	// Results hashes the ids of the calls that the message answers, by which it is known once a client has cleared it.
	Results []byte `json:"results,omitempty"`
	// Continues is the last node of the branch that an agent's own compaction replaced by this one.
	Continues int `json:"continues,omitempty"`
	// Copies lists the nodes in which that compaction kept the branch's last messages, the last first.
	Copies []int `json:"copies,omitempty"`
	// Origin is set on a message that was inherited from another task.
	Origin *Origin `json:"origin,omitempty"`
	// EndsRequest marks a message that was the last of a history when it came.
	EndsRequest bool `json:"endsRequest,omitempty"`
	// Revises is the node whose message this is a version of. It has the same parent, and no branch goes on from it.
	Revises int `json:"revises,omitempty"`
	// Answered is the context that a reply answered, and to which its signed thinking is bound.
	Answered ContextKey `json:"answered,omitzero"`
	// Erased marks a node that holds a stand-in. It keeps the Identity of the message, to know that again.
	Erased Erasure `json:"erased,omitempty"`
	// Level is the context's size once the message had arrived.
	Level int `json:"level"`
	// At is when the message was written, if that is known.
	At time.Time `json:"at,omitzero"`
}

// Preamble is what a request holds besides its messages.
type Preamble struct {
	System json.RawMessage `json:"system,omitempty"`
	Tools  json.RawMessage `json:"tools,omitempty"`
}

// Layer is what a condensation lays over the history, and what it was made with.
type Layer struct {
	condense.Layer
	// Opening stands in the place of the first chapters, in later condensations too.
	Opening Narrative `json:"story,omitzero"`
	// Narrated is how many of the history's first messages the chapters reach over.
	Narrated int      `json:"narrated,omitempty"`
	Pins     []string `json:"pins,omitempty"`
	// Rewritten and KeepsTyped are the task's Rewritten and ListsTyped at the time.
	Rewritten  map[int]rewrite `json:"rewritten,omitempty"`
	KeepsTyped bool            `json:"keepsTyped,omitempty"`
	// Drops names those that it was made without. IsWithdrawn says that its words are gone, and that it must be made again.
	Drops       []string `json:"drops,omitempty"`
	IsWithdrawn bool     `json:"isWithdrawn,omitempty"`
	// CorrectionCount is the task's at the time.
	CorrectionCount int `json:"corrections,omitempty"`
	// Borrowed says where the carried messages are stored that an earlier layer has too, by their index.
	Borrowed map[int]carriedPlace `json:"borrowed,omitempty"`
}

// carriedPlace is the number of a layer, and an index in its Carried.
type carriedPlace struct {
	Layer int `json:"layer"`
	Index int `json:"index"`
}

// Covers is how many of the history's first messages the layer folds or tells of.
func (l Layer) Covers() int { return max(l.Cut, l.Opening.Length, l.Narrated) }

// Narrative is one text about the history's first Length messages: an edited preview, or a summary by a release that had no chapters.
type Narrative struct {
	Text   string `json:"text,omitempty"`
	Length int    `json:"length,omitempty"`
	// Corrections is as a Chapter's.
	Corrections string `json:"corrections,omitempty"`
}

// Chapter is what a model wrote of the nodes from First to Last. It applies wherever the task's past holds both.
type Chapter struct {
	First int         `json:"first"`
	Last  int         `json:"last"`
	Text  string      `json:"text"`
	Kind  ChapterKind `json:"kind,omitempty"`
	// IsCorrected says that the user has changed its Text, and Corrections holds the sentences that they wrote, one a line.
	IsCorrected bool   `json:"corrected,omitempty"`
	Corrections string `json:"corrections,omitempty"`
	// Sources is a checksum of the unmerged chapters that it was written from. It applies only while they do.
	Sources uint32 `json:"sources,omitempty"`
	// Asked and Focus are the size in tokens and the focus that a merged chapter was written to.
	Asked int    `json:"asked,omitempty"`
	Focus string `json:"focus,omitempty"`
}

// ChapterKind says what a chapter was written from.
type ChapterKind string

const (
	// Unmerged is written from the originals, and Merged from the oldest of those chapters.
	Unmerged ChapterKind = ""
	Merged   ChapterKind = "merged"
	// NowPage is written from all of them, and says where the work stands.
	NowPage ChapterKind = "now"
	// Withdrawn was written from something that is dropped or erased, and has lost its text.
	Withdrawn ChapterKind = "withdrawn"
)

// Addition is text that we added to a message: what autoRecall found, or the human's words from before the agent's
// own compaction. It is in every context of its condensation that holds its node.
type Addition struct {
	Place
	Text     string    `json:"text,omitempty"`
	Tokens   int       `json:"tokens,omitempty"`
	Passages []Passage `json:"passages,omitempty"`
	// WordsFor marks the human's words. It is the first node after the compaction.
	WordsFor int `json:"wordsFor,omitempty"`
}

// Place is where an Addition goes.
type Place struct {
	Node         int `json:"node"`
	Condensation int `json:"record,omitempty"`
	// Prompt hashes a turn that the client was to add itself. The addition then follows Node, as a message of its own.
	Prompt string `json:"prompt,omitempty"`
}

// Passage is an excerpt as the model got it, and where it starts in its message.
type Passage struct {
	// Task is set if the message is another task's.
	Task    string `json:"task,omitempty"`
	Node    int    `json:"node"`
	Offset  int    `json:"offset"`
	Excerpt string `json:"excerpt"`
}
