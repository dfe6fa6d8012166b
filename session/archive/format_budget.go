package archive

import (
	"time"

	"condenser/experiments"
)

// Setup is what the task's client, or its last request, has said about it.
type Setup struct {
	Model Model `json:"model"`
	// Recall says that the client has given the agent the recall tools.
	Recall   bool         `json:"recall,omitempty"`
	Preamble PreambleSize `json:"frame"`
	// ListsTyped says that requests name the blocks that the human typed.
	ListsTyped bool `json:"listsTyped,omitempty"`
	// ProviderTrims says that the provider shortens requests by itself, so that our count may be far too high.
	ProviderTrims bool `json:"providerTrims,omitempty"`
	// AsksFast says that requests ask for fast mode.
	AsksFast bool `json:"asksFast,omitempty"`
	// KnownLimit is where the agent's profile or its user's settings say that it compacts.
	KnownLimit AgentLimit `json:"knownLimit,omitzero"`
	Serving    Serving    `json:"serving,omitzero"`
	Hosting    Hosting    `json:"hosting,omitzero"`
	// Origin is that of the process which drove the task last.
	Origin *experiments.Origin `json:"origin,omitempty"`
	// Launched says that `condenser run` has set the agent up.
	Launched bool `json:"launched,omitempty"`
}

// Hosting is set for a task whose agent keeps its own context, and has a plugin. A condensation counts once the agent has taken it.
type Hosting struct {
	IsHosted bool `json:"isHosted"`
	// AddsOnly says that the agent's compaction can't be replaced.
	AddsOnly bool `json:"addsOnly,omitempty"`
	// OnlyByHand says that the agent's auto-compaction is off, so that it compacts only when its user says so.
	OnlyByHand bool `json:"onlyByHand,omitempty"`
	// Hidden is the size of the system prompt and tools that the agent's log lacks.
	Hidden int `json:"hidden,omitempty"`
	// Summaries holds the number of the condensation that each of the agent's summaries stands for, by its digest.
	Summaries map[string]int `json:"summaries,omitempty"`
	// Given is the last condensation that the agent was given, or made itself.
	Given int `json:"given,omitempty"`
}

// Model is the model that a task's requests go to. Zero figures come from the catalogue.
type Model struct {
	ID              string `json:"id"`
	ContextWindow   int    `json:"contextWindow,omitempty"`
	MaxOutputTokens int    `json:"maxOutputTokens,omitempty"`
	// LoggedWindow is the window that an agent, or its log, states.
	LoggedWindow int `json:"loggedWindow,omitempty"`
}

// PreambleSize is what is counted of the system prompt and tools.
type PreambleSize struct {
	// Digest ignores cache marks.
	Digest string `json:"digest,omitempty"`
	System int    `json:"system,omitempty"`
	Tools  int    `json:"tools,omitempty"`
	// Deferred is a digest of the tools that are not in the context until a search loads them, and DeferredEach their mean size.
	Deferred     string `json:"deferred,omitempty"`
	DeferredEach int    `json:"deferredEach,omitempty"`
	Marks        int    `json:"marks,omitempty"`
}

// AgentLimit is an agent.Limit as it is stored.
type AgentLimit struct {
	Tokens int `json:"tokens,omitempty"`
	Chat   int `json:"chat,omitempty"`
}

// Serving is the process whose gateway or plugin served the task's last request.
type Serving struct {
	Owner string `json:"owner"`
	// Process is its id, and Shell that of its terminal's shell.
	Process int `json:"process,omitempty"`
	Shell   int `json:"shell,omitempty"`
	// Control is the socket on which it takes commands, if it has one.
	Control string `json:"control,omitempty"`
	// Summarizer is the model that it calls unless the builtin is chosen.
	Summarizer string `json:"summarizer"`
}

// Meter is what has been learned of the task's sizes, from its provider and its agent. Package budget owns it.
type Meter struct {
	// Held says that an undo keeps automatic condensing back, and Warned that the user knows how full the context is.
	Held   bool `json:"held,omitempty"`
	Warned bool `json:"warned,omitempty"`

	Counting Counting   `json:"counting"`
	Cache    CacheFacts `json:"cache,omitzero"`
	Bill     Bill       `json:"bill,omitzero"`

	// AgentCompactions counts the agent's own. It last compacted at AgentCompactedAt, and is expected to again at AgentLimit.
	AgentCompactions int `json:"agentCompactions,omitempty"`
	AgentCompactedAt int `json:"agentCompactedAt,omitempty"`
	AgentLimit       int `json:"agentLimit,omitempty"`
	// AgentCountsAlone says that it compacts by its own count, whatever the provider reports.
	AgentCountsAlone bool `json:"agentCountsAlone,omitempty"`

	Overflows int `json:"overflows,omitempty"`
	Recovered int `json:"recovered,omitempty"`
	// Retries counts the overflows since the provider last accepted a request.
	Retries int `json:"retries,omitempty"`
}

// Counting is what the provider has told us about the current model.
type Counting struct {
	Anchor *Anchor `json:"anchor,omitempty"`
	// The provider counts Unseen plus Ratio times our count. A zero Ratio means 1.
	Ratio  float64 `json:"ratio,omitempty"`
	Unseen int     `json:"unseen,omitempty"`
	WindowFacts
	// Upstream names the server that those are about, if the task goes through the gateway.
	Upstream string `json:"upstream,omitempty"`
	// Last is the last usage that was reported, believed or not.
	Last Report `json:"last,omitzero"`
	// Refused is the size that the last overflow error stated.
	Refused int `json:"refused,omitempty"`
}

// WindowFacts is what a provider has shown of a model's window.
type WindowFacts struct {
	// Window was learned from an overflow error. One that is Guessed bounds the input alone.
	Window  int  `json:"window,omitempty"`
	Guessed bool `json:"guessed,omitempty"`
	// ReplyCounts tells that a request was refused for the room that it asked for its reply.
	ReplyCounts bool `json:"replyCounts,omitempty"`
	// Accepted is a request that was larger than the window on record. Listed is from the upstream's list of models.
	Accepted  int       `json:"accepted,omitempty"`
	Listed    int       `json:"listed,omitempty"`
	ChangedAt time.Time `json:"changedAt,omitzero"`
}

// Report is a provider's usage, beside our count of the same request.
type Report struct {
	Local  int `json:"local"`
	Input  int `json:"input"`
	Output int `json:"output"`
}

// Anchor ties our count of one request to the provider's.
type Anchor struct {
	Key      ContextKey `json:"key"`
	Tip      int        `json:"tip"`
	Local    int        `json:"local"`
	Reported int        `json:"reported"`
	// Attached is the part of Local that is the price of attachments.
	Attached int `json:"attached,omitempty"`
}

// CacheFacts is what is known of the provider's prompt cache.
type CacheFacts struct {
	UsedAt time.Time `json:"usedAt,omitzero"`
	// HourWrites tells that the last write was reported as kept for an hour.
	HourWrites bool `json:"hourWrites,omitempty"`
	// Fast tells that the last call was reported as made in fast mode.
	Fast bool `json:"fast,omitempty"`
	// SurvivedSeconds is the longest pause after which the history was still read from it.
	SurvivedSeconds int `json:"survivedSeconds,omitempty"`
}

// Bill is a task's requests as they went, beside what they would have been for the agent alone, and with economy.
type Bill struct {
	Real    Course `json:"real"`
	Alone   Course `json:"alone"`
	Economy Course `json:"economy"`
	Last    Sent   `json:"last"`
	// Unpriced names a model of unknown price, for which Real and Alone differed.
	Unpriced string `json:"unpriced,omitempty"`
	// Unrecorded says that condensed requests went up before the bill began.
	Unrecorded bool `json:"unrecorded,omitempty"`
}

// Sent is the size of a request, and what its history had lost by then.
type Sent struct {
	Tokens int `json:"tokens"`
	// Removed is by Condenser, and AgentRemoved by those of the agent's compactions that a plugin saw.
	Removed      int `json:"removed,omitempty"`
	AgentRemoved int `json:"agentRemoved,omitempty"`
	// InForce is the number of its condensation.
	InForce          int `json:"inForce,omitempty"`
	AgentCompactions int `json:"agentCompactions,omitempty"`
}

// Whole is its size had nothing been removed.
func (s Sent) Whole() int { return s.Tokens + s.Removed + s.AgentRemoved }

// Course is what a conversation's requests have come to, as they went or under some policy.
type Course struct {
	// Tokens is the size of the last request.
	Tokens int `json:"tokens"`
	// RequestsSince counts those since the last of the Compactions, which left LastAfter tokens.
	Requests      int `json:"requests"`
	RequestsSince int `json:"requestsSince"`
	LastAfter     int `json:"lastAfter,omitempty"`
	Compactions   int `json:"compactions,omitempty"`
	// Early counts the Compactions that economy made under the threshold.
	Early int `json:"early,omitempty"`
	// Unread is what the agent has yet to read again. It is negative where the real conversation will read more than this one.
	Unread int `json:"unread,omitempty"`
	// InputTokens is all that the agent has sent. Dollars is the price of that and of the simulated summaries.
	InputTokens int     `json:"inputTokens"`
	Dollars     float64 `json:"dollars"`
	// Unpriced says that Dollars leaves out calls whose price is unknown.
	Unpriced bool `json:"unpriced,omitempty"`
}

// Habit is where an agent last compacted by itself.
type Habit struct {
	Tokens int       `json:"tokens"`
	SeenAt time.Time `json:"seenAt"`
	// Confirmed says that no user asked for it.
	Confirmed bool `json:"confirmed"`
}
