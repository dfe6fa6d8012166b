package session

import (
	"encoding/json"
	"time"

	"condenser/internal/agent"
	"condenser/internal/wire"
	"condenser/session/summary"
)

// Model is the model that a task's requests go to. Zero figures come from the catalogue.
type Model struct {
	ID              string `json:"id"`
	ContextWindow   int    `json:"contextWindow,omitempty"`
	MaxOutputTokens int    `json:"maxOutputTokens,omitempty"`
	// LoggedWindow is the window that an agent's log states.
	LoggedWindow int `json:"loggedWindow,omitempty"`
}

// OpenParams creates or resumes a task. On resuming, what is left out stays as it was.
type OpenParams struct {
	TaskID string          `json:"taskId"`
	Format wire.Format     `json:"format"`
	Model  Model           `json:"model"`
	System json.RawMessage `json:"system,omitempty"`
	Tools  json.RawMessage `json:"tools,omitempty"`
	Title  string          `json:"title,omitempty"`
	Source string          `json:"source,omitempty"`
	// Project and Agent are as in TaskSummary. The first that is given stays.
	Project string `json:"project,omitempty"`
	Agent   string `json:"agent,omitempty"`
	// Recall says that the agent has the search and read tools.
	Recall *bool `json:"recall,omitempty"`
	// WholeModel says that a figure which Model leaves out no longer holds.
	WholeModel bool `json:"-"`
	// ProviderTrims says that the provider shortens the request by itself, so that our count may be far too high.
	ProviderTrims bool `json:"-"`
	// ListsTyped says that the request names the human's turns by their blocks. It is taken only with WholeModel.
	ListsTyped bool `json:"-"`
	// AgentLimit is what is known of the agent before it has been seen to compact. It is taken only with WholeModel.
	AgentLimit agent.Limit `json:"-"`
}

// TaskSummary is a task's line in a list.
type TaskSummary struct {
	TaskID string `json:"taskId"`
	Title  string `json:"title"`
	Source string `json:"source"`
	// Project is the folder in which the task was begun, and Agent the program that works on it, where they are known.
	Project       string      `json:"project,omitempty"`
	Agent         string      `json:"agent,omitempty"`
	Format        wire.Format `json:"format"`
	Model         string      `json:"model"`
	Length        int         `json:"length"`
	Tokens        int         `json:"tokens"`
	Window        int         `json:"window"`
	Condensations int         `json:"condensations"`
	Paused        bool        `json:"paused"`
	Bytes         int64       `json:"bytes"`
	Revision      int         `json:"revision"`
	UpdatedAt     time.Time   `json:"updatedAt"`
}

// Status is all that a front end shows of a task. Its sizes are as the provider would count them.
type Status struct {
	TaskSummary
	WindowSource WindowSource `json:"windowSource"`
	// WindowGuessed says that nothing is cut to fit the window until the provider has refused a request.
	WindowGuessed       bool          `json:"windowGuessed"`
	Economy             Economy       `json:"economy"`
	Share               float64       `json:"share"`
	WarnAt              int           `json:"warnAt"`
	CondenseAt          int           `json:"condenseAt"`
	Target              int           `json:"target"`
	Limit               int           `json:"limit"`
	Level               string        `json:"level"`
	AutoCondenseContext bool          `json:"autoCondenseContext"`
	Held                bool          `json:"held"`
	Summarizer          string        `json:"summarizer"`
	Summarizing         bool          `json:"summarizing"`
	SummaryReady        bool          `json:"summaryReady"`
	ReportedTokens      *int          `json:"reportedTokens"`
	Ratio               float64       `json:"ratio"`
	Breakdown           Breakdown     `json:"breakdown"`
	TokensSaved         int           `json:"tokensSaved"`
	Cost                summary.Spend `json:"cost"`
	Condensation        *Condensation `json:"condensation,omitempty"`
	Checkpoints         []Checkpoint  `json:"checkpoints"`
	Pins                []Pin         `json:"pins"`
	// TargetAsked is the target in the settings, where that had to be lowered.
	TargetAsked int      `json:"targetAsked,omitempty"`
	CanUndo     bool     `json:"canUndo"`
	Rewind      *Rewound `json:"rewind,omitempty"`
	// Instructions is the size of the host's instructions, such as rule files, which count as part of the fixed prompt.
	Instructions int `json:"instructions,omitempty"`
	// Unstored says what a full or read-only disk has refused, and what to do.
	Unstored string `json:"unstored,omitempty"`
	// AgentCompactions counts the times that the agent compacted by itself, and AgentLimit is where it is expected to again.
	AgentCompactions int `json:"agentCompactions,omitempty"`
	AgentLimit       int `json:"agentLimit,omitempty"`
}

// Breakdown is what fills the window.
type Breakdown struct {
	System     int `json:"system"`
	Tools      int `json:"tools"`
	Condensed  int `json:"condensed"`
	Human      int `json:"human"`
	Assistant  int `json:"assistant"`
	ToolOutput int `json:"toolOutput"`
	Pictures   int `json:"pictures"`
	Host       int `json:"host"`
}

// Trigger is why a condensation ran.
type Trigger string

const (
	TriggerAuto     Trigger = "auto"
	TriggerManual   Trigger = "manual"
	TriggerOverflow Trigger = "overflow"
)

// Method is who wrote a condensation's narrative. A truncation has none.
type Method string

const (
	MethodModel      Method = "model"
	MethodBuiltin    Method = "builtin"
	MethodEdited     Method = "edited"
	MethodTruncation Method = "truncation"
)

// Cost is what a condensation cost and saves. A nil figure is unknown.
type Cost struct {
	Calls                int      `json:"calls"`
	InputTokens          int      `json:"inputTokens"`
	OutputTokens         int      `json:"outputTokens"`
	Dollars              *float64 `json:"dollars"`
	CacheRebuildDollars  *float64 `json:"cacheRebuildDollars"`
	SavingPerTurnDollars *float64 `json:"savingPerTurnDollars"`
}

// Condensation describes one condensation or truncation.
type Condensation struct {
	TaskID  string  `json:"taskId"`
	Changed bool    `json:"changed"`
	Handle  string  `json:"handle"`
	Trigger Trigger `json:"trigger"`
	Cause   Cause   `json:"cause,omitempty"`
	// Why words the cause, to follow "because".
	Why        string `json:"why,omitempty"`
	Method     Method `json:"method"`
	Summarizer string `json:"summarizer"`
	// Unseen names the messages that had to be cut before the model saw them, as "m47" or "m47–m50".
	Unseen string `json:"unseen,omitempty"`
	// Late marks a model's summary that replaced the one with which the builtin stood in.
	Late bool `json:"late,omitempty"`
	// Focus is the start of what the user asked it to keep above all.
	Focus string `json:"focus,omitempty"`
	// Reason is why the builtin stood in for a model, or why nothing changed.
	Reason       string `json:"reason,omitempty"`
	TokensBefore int    `json:"tokensBefore"`
	TokensAfter  int    `json:"tokensAfter"`
	// Attachments counts those that it left out, where it did nothing else.
	Attachments int `json:"attachments,omitempty"`
	// It stands for the first Cut messages, and was made when there were Length.
	Cut    int  `json:"cut"`
	Length int  `json:"length"`
	Cost   Cost `json:"cost"`
	// Duration and Waited are milliseconds.
	Duration  int64     `json:"duration"`
	Waited    int64     `json:"waited"`
	Undone    bool      `json:"undone"`
	CreatedAt time.Time `json:"createdAt"`
}

// Checkpoint is a named point to rewind to.
type Checkpoint struct {
	Name      string    `json:"name"`
	Length    int       `json:"length"`
	CreatedAt time.Time `json:"createdAt"`
}

// Pin is a message or note that survives every condensation.
type Pin struct {
	Handle  string `json:"handle"`
	Preview string `json:"preview"`
	Tokens  int    `json:"tokens"`
}

// Context is what to send now.
type Context struct {
	Messages []json.RawMessage `json:"messages"`
	Tokens   int               `json:"tokens"`
	// Condensation is set when the call made one.
	Condensation *Condensation `json:"condensation,omitempty"`
	// Untouched says that no condensation or truncation is in force, and that nothing was recalled.
	Untouched bool `json:"-"`

	// sent is what Observe needs to know of it.
	sent anchor
	// view is its messages, and position the history that they stand for.
	view     *view
	position position
}
