package session

import (
	"encoding/json"
	"time"

	"condenser/internal/chat"
	"condenser/internal/wire"
)

// This file is the stored format. No type of the protocol appears in it; convert.go translates.
// A new field must be optional. Changing what a field means needs a new store.Version and a migration.
// Nodes and records are numbered from 1, never change and are never deleted; 0 means none.

// head is all of a task that changes.
type head struct {
	// Summary is kept current, so that a list reads nothing else.
	Summary storedSummary `json:"summary"`
	// Instance tells this task from a deleted one with the same id.
	Instance string      `json:"life"`
	Model    storedModel `json:"model"`
	// Recall is what the client said; the frame says whether the tools show it.
	Recall bool         `json:"recall,omitempty"`
	Frame  frameSummary `json:"frame"`

	Nodes     int `json:"nodes"`
	Records   int `json:"records"`
	Respelled int `json:"respelled,omitempty"`
	Recalls   int `json:"recalls,omitempty"`
	// Rewritten holds, by node, the messages that the client has changed in their place.
	Rewritten map[int]rewrite `json:"rewritten,omitempty"`
	// Settled is the last node before those that the client is expected to write anew, if there are any.
	Settled int `json:"settled,omitempty"`
	// ListsTyped is the last request's OpenParams.ListsTyped.
	ListsTyped bool `json:"listsTyped,omitempty"`
	// Tip is the last node of the current branch, and Active the record in force.
	Tip    int   `json:"tip"`
	Active int   `json:"active,omitempty"`
	Undone []int `json:"undone,omitempty"`
	Held   bool  `json:"held,omitempty"`
	Warned bool  `json:"warned,omitempty"`

	// The last rewind led from one node to the other.
	RewoundFrom int `json:"rewoundFrom,omitempty"`
	RewoundTo   int `json:"rewoundTo,omitempty"`

	Checkpoints []checkpoint `json:"checkpoints,omitempty"`
	Pins        []pin        `json:"pins,omitempty"`
	Notes       int          `json:"notes,omitempty"`
	Departures  []departure  `json:"departures,omitempty"`

	Binding binding `json:"binding,omitzero"`
	// Served is the context last handed out, which the next reply answers.
	Served   *contextKey  `json:"served,omitempty"`
	Counting counting     `json:"counting"`
	Cache    cacheFacts   `json:"cache,omitzero"`
	Shadow   storedShadow `json:"shadow,omitzero"`
	// ColdSaved is the dollars that condensing has saved on requests which met an expired cache, beyond the read price.
	ColdSaved float64 `json:"coldSaved,omitempty"`

	Serving serving `json:"serving,omitzero"`
	Trail   trail   `json:"trail,omitzero"`

	Lease *lease `json:"lease,omitempty"`
	Draft *draft `json:"draft,omitempty"`
	// Unbilled is what summary calls have cost since the last condensation.
	Unbilled storedSpend `json:"unbilled"`

	// AgentCompactions counts the agent's own, and AgentLimit is the size at which it is expected to compact again.
	AgentCompactions int `json:"agentCompactions,omitempty"`
	AgentLimit       int `json:"agentLimit,omitempty"`
	// KnownLimit is where the agent's profile or its user's settings say that it compacts.
	KnownLimit storedLimit `json:"knownLimit,omitzero"`
	// AgentCompactedAt is the size at which it last did.
	AgentCompactedAt int `json:"agentCompactedAt,omitempty"`
	// AgentCountsAlone says that it compacts by its own count, whatever the provider reports.
	AgentCountsAlone bool `json:"agentCountsAlone,omitempty"`

	Failures  int `json:"failures,omitempty"`
	Overflows int `json:"overflows,omitempty"`
	Recovered int `json:"recovered,omitempty"`
	// Retries counts the overflows since the provider last accepted a request.
	Retries int `json:"retries,omitempty"`
}

// trail is what proves that a request without an id belongs to the task.
type trail struct {
	// Asked is the key of the turn that ended the latest request.
	Asked string `json:"asked,omitempty"`
	// Exchanges names the last replies that the task saw arrive, each with the turn that it answered.
	Exchanges []string `json:"exchanges,omitempty"`
	// Summary has phrases of the agent's own summary, until the history that starts from it has come.
	Summary []string `json:"summary,omitempty"`
}

// rewrite is the node that holds a message's present version, and how often that has changed.
type rewrite struct {
	Node  int `json:"node"`
	Times int `json:"times"`
}

// storedSummary is what a list shows of a task.
type storedSummary struct {
	TaskID        string      `json:"taskId"`
	Title         string      `json:"title"`
	Source        string      `json:"source"`
	Project       string      `json:"project,omitempty"`
	Agent         string      `json:"agent,omitempty"`
	Format        wire.Format `json:"format"`
	Model         string      `json:"model"`
	Length        int         `json:"length"`
	Tokens        int         `json:"tokens"`
	Window        int         `json:"window"`
	Condensations int         `json:"condensations"`
	Paused        bool        `json:"paused"`
	Revision      int         `json:"revision"`
	UpdatedAt     time.Time   `json:"updatedAt"`
}

// storedModel is the model as the client gave it.
type storedModel struct {
	ID              string `json:"id"`
	ContextWindow   int    `json:"contextWindow,omitempty"`
	MaxOutputTokens int    `json:"maxOutputTokens,omitempty"`
	LoggedWindow    int    `json:"loggedWindow,omitempty"`
}

// storedLimit is an agent.Limit.
type storedLimit struct {
	Tokens int `json:"tokens,omitempty"`
	Chat   int `json:"chat,omitempty"`
}

// storedSpend is what summary calls cost. A nil price is unknown.
type storedSpend struct {
	Calls        int      `json:"calls"`
	InputTokens  int      `json:"inputTokens"`
	OutputTokens int      `json:"outputTokens"`
	Dollars      *float64 `json:"dollars"`
}

// frame is what a request holds besides its messages.
type frame struct {
	System json.RawMessage `json:"system,omitempty"`
	Tools  json.RawMessage `json:"tools,omitempty"`
}

type frameSummary struct {
	// Digest ignores cache marks.
	Digest string `json:"digest,omitempty"`
	System int    `json:"system,omitempty"`
	Tools  int    `json:"tools,omitempty"`
	// Deferred is a digest of the tools that are not in the context until a search loads them.
	Deferred string `json:"deferred,omitempty"`
	// DeferredEach is their mean size.
	DeferredEach int  `json:"deferredEach,omitempty"`
	Marks        int  `json:"marks,omitempty"`
	Recall       bool `json:"recall,omitempty"`
}

// contextKey names a way of showing a history. Under one key, each context extends the one before.
type contextKey struct {
	Record int    `json:"record,omitempty"`
	Frame  string `json:"frame,omitempty"`
	// Pins names those that stand beside the record, having been made after it.
	Pins string `json:"pins,omitempty"`
	// WordsFor is as in storedRecall.
	WordsFor int `json:"wordsFor,omitempty"`
}

// node is a message's place in the chain.
type node struct {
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
	// Revises is the node whose message this is a version of. It has the same parent, and no branch goes on from it.
	Revises int `json:"revises,omitempty"`
	// Answered is the context that a reply answered, and to which its signed thinking is bound.
	Answered contextKey `json:"answered,omitzero"`
	// Level is the context's size once the message had arrived.
	Level int `json:"level"`
}

// record is a condensation. It applies on the branches that hold the node Covers.
type record struct {
	Trigger    Trigger `json:"trigger"`
	Cause      Cause   `json:"cause,omitempty"`
	Method     Method  `json:"method"`
	Summarizer string  `json:"summarizer"`
	// Unseen names the messages that were cut before the model saw them.
	Unseen string `json:"unseen,omitempty"`
	// Late marks a model's summary that replaced the builtin's.
	Late  bool   `json:"late,omitempty"`
	Focus string `json:"focus,omitempty"`
	// Reason is why the builtin stood in for a model.
	Reason       string `json:"reason,omitempty"`
	TokensBefore int    `json:"tokensBefore"`
	TokensAfter  int    `json:"tokensAfter"`
	// Attachments counts those that it left out, where it did nothing else.
	Attachments int `json:"attachments,omitempty"`
	// It stands for the first Cut messages, and was made when there were Length.
	Cut    int        `json:"cut"`
	Length int        `json:"length"`
	Cost   storedCost `json:"cost"`
	// Duration and Waited are milliseconds.
	Duration  int64     `json:"duration"`
	Waited    int64     `json:"waited"`
	CreatedAt time.Time `json:"createdAt"`

	Handle string `json:"handle"`
	Covers int    `json:"covers"`
	// Previous is the record that was in force before.
	Previous int `json:"previous,omitempty"`
	// Tip is where the branch ended when it was made.
	Tip int `json:"tip"`
}

type storedCost struct {
	storedSpend
	CacheRebuildDollars  *float64 `json:"cacheRebuildDollars"`
	SavingPerTurnDollars *float64 `json:"savingPerTurnDollars"`
}

// storedNarrative is what a model or the user wrote of the first Length messages.
type storedNarrative struct {
	Text   string `json:"text,omitempty"`
	Length int    `json:"length,omitempty"`
}

// draft is a summary job's outcome, waiting for its condensation.
type draft struct {
	Narrative storedNarrative `json:"story"`
	Basis     basis           `json:"basis"`
	// Failure is why there is no narrative. It keeps the same input from being tried again unasked.
	Failure    string `json:"failure,omitempty"`
	Summarizer string `json:"summarizer"`
	Duration   int64  `json:"duration"`
}

// basis is what a summary job works from. The job is void once that no longer holds.
type basis struct {
	Record int    `json:"record,omitempty"`
	Covers int    `json:"covers"`
	Focus  string `json:"focus,omitempty"`
}

// lease lets one process at a time pay for a task's summary.
type lease struct {
	Owner   string    `json:"owner"`
	Expires time.Time `json:"expires"`
	Basis   basis     `json:"basis"`
	// Host and Process let the same machine see at once that the owner has died.
	Host    string `json:"host"`
	Process int    `json:"process"`
}

type checkpoint struct {
	Name      string    `json:"name"`
	Length    int       `json:"length"`
	CreatedAt time.Time `json:"createdAt"`
	Tip       int       `json:"tip"`
	Record    int       `json:"record,omitempty"`
	// Rewritten is as it was in the head.
	Rewritten map[int]rewrite `json:"rewritten,omitempty"`
}

// departure is where a rewind left a branch, and the record that was then in force.
type departure struct {
	Tip    int `json:"tip"`
	Record int `json:"record,omitempty"`
}

// storedRecall is what autoRecall added to a turn. It is in every context of its record that holds its node.
type storedRecall struct {
	recallPlace
	Text     string          `json:"text,omitempty"`
	Tokens   int             `json:"tokens,omitempty"`
	Passages []storedPassage `json:"passages,omitempty"`
	// WordsFor marks the human's words from before the agent's own compaction. It is the first node after that.
	WordsFor int `json:"wordsFor,omitempty"`
}

type recallPlace struct {
	Node   int `json:"node"`
	Record int `json:"record,omitempty"`
	// Prompt hashes a turn that the client was to add itself. The recall then follows Node, as a message of its own.
	Prompt string `json:"prompt,omitempty"`
}

type storedPassage struct {
	Node    int    `json:"node"`
	Offset  int    `json:"offset"`
	Excerpt string `json:"excerpt"`
}

// pin holds on the branches that hold its Node. A note has none, and holds on all.
type pin struct {
	Handle  string `json:"handle"`
	Preview string `json:"preview"`
	Tokens  int    `json:"tokens"`
	Node    int    `json:"node"`
	Note    string `json:"note,omitempty"`
}
