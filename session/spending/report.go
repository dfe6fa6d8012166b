// Package spending works out, from the agents' own logs, what their calls cost, where the money went,
// what their compactions dropped, and what Condenser would have changed. It changes nothing and calls no model.
package spending

import "time"

// Report is the JSON of `condenser report`. Its lists are never null.
// Dollars are list prices, and cover only the calls whose model has a known price.
// Names, paths and quotes come from logs, so whoever shows them must keep them text.
type Report struct {
	// Logs counts the files that were read, and Bytes their size.
	Logs  int   `json:"logs"`
	Bytes int64 `json:"bytes"`
	// From and To are the times of the first and the last call, if any has one.
	From time.Time `json:"from,omitzero"`
	To   time.Time `json:"to,omitzero"`

	Total Spend `json:"total"`
	// Projects and Models come dearest first, and Weeks earliest first.
	Projects []Project `json:"projects"`
	Weeks    []Week    `json:"weeks"`
	Models   []Model   `json:"models"`
	// Parts says where the total went. All five are there, in the order of the Kind constants, and they add up to it.
	Parts []Part `json:"parts"`
	// Avoidable is absent when no part is worth a remedy.
	Avoidable *Avoidable `json:"avoidable,omitempty"`
	// UnusedTools has an entry for each agent of whose tools some were never called.
	UnusedTools []UnusedTools `json:"unusedTools"`
	// Compactions come newest first.
	Compactions []Compaction `json:"compactions"`
	// Estimates are for the default settings and for economy. There are none without a priced call to simulate.
	Estimates []Estimate `json:"estimates"`

	// NoUsage lists the logs that record no usage, and Problems those that could not be read, or only in part.
	NoUsage  []string  `json:"noUsage"`
	Problems []Problem `json:"problems"`
	Notes    Notes     `json:"notes"`
}

// Spend is what some calls used and cost.
type Spend struct {
	Calls int `json:"calls"`
	// InputTokens is the sum of the whole prompts, of which the cache's reads and writes are parts.
	InputTokens      int     `json:"inputTokens"`
	CacheReadTokens  int     `json:"cacheReadTokens"`
	CacheWriteTokens int     `json:"cacheWriteTokens"`
	OutputTokens     int     `json:"outputTokens"`
	Dollars          float64 `json:"dollars"`
	// UnpricedCalls counts the calls that Dollars leaves out, and UnpricedTokens their input and output.
	UnpricedCalls  int `json:"unpricedCalls"`
	UnpricedTokens int `json:"unpricedTokens"`
}

// Project is the spend in one repository or folder.
type Project struct {
	// Name is short, and differs from every other project's. Folder is empty where the logs name none.
	Name   string `json:"name"`
	Folder string `json:"folder"`
	Spend
	// Weeks has only those with calls.
	Weeks []Week `json:"weeks"`
}

// Week is the spend from a Monday to a Sunday, in local time.
type Week struct {
	// Start is the Monday, as 2006-01-02. It is empty for the calls that have no time, which come first.
	Start string `json:"start"`
	Spend
}

// Model is the spend on one model. Its price is unknown if it has UnpricedCalls.
type Model struct {
	ID string `json:"id"`
	Spend
}

// Kind names a part of the bill.
type Kind string

const (
	FixedPrompt   Kind = "fixedPrompt"
	History       Kind = "history"
	NewContent    Kind = "newContent"
	ExpiredCaches Kind = "expiredCaches"
	Output        Kind = "output"
)

// Part is one use that the money went to. Its tokens include those of calls with no price.
type Part struct {
	Kind Kind `json:"kind"`
	// Label is a few words, and Meaning a sentence.
	Label   string  `json:"label"`
	Meaning string  `json:"meaning"`
	Tokens  int     `json:"tokens"`
	Dollars float64 `json:"dollars"`
}

// Avoidable is the largest part that a user can do something about.
type Avoidable struct {
	Kind Kind `json:"kind"`
	// Finding names the part and its size, and Remedy says what to do. Commands in it stand between backticks.
	Finding string `json:"finding"`
	Remedy  string `json:"remedy"`
}

// UnusedTools are those that an agent sent with its requests, and that none of the tasks seen ever called.
type UnusedTools struct {
	Agent string `json:"agent"`
	// Tasks counts those whose tools are known, and Offered the different tools in them.
	Tasks   int `json:"tasks"`
	Offered int `json:"offered"`
	// Tokens is the sum over Tools, which come largest first.
	Tokens int    `json:"tokens"`
	Tools  []Tool `json:"tools"`
}

// Tool has the size of its definition, which every request pays for.
type Tool struct {
	Name   string `json:"name"`
	Tokens int    `json:"tokens"`
}

// Compaction is one time that a summary took the place of a history.
type Compaction struct {
	Log     string    `json:"log"`
	Agent   string    `json:"agent"`
	Project string    `json:"project"`
	At      time.Time `json:"at,omitzero"`
	// TokensBefore and TokensAfter are sizes of the whole request, or 0 where the log doesn't tell.
	TokensBefore int `json:"tokensBefore"`
	TokensAfter  int `json:"tokensAfter"`
	// ByCondenser says that Condenser wrote it, and not the agent.
	ByCondenser bool `json:"byCondenser"`
	// Unreadable says that the summary is encrypted or missing from the log, so it may hold turns that count as dropped.
	Unreadable bool `json:"unreadable"`
	// Turns counts the human's turns that the context held word for word until then.
	Turns int `json:"turns"`
	// Dropped quotes each that it held no longer, from the first sentence that is missing, with secrets redacted.
	Dropped []string `json:"dropped"`
	// Sentence says what became of the turns.
	Sentence string `json:"sentence"`
}

// Estimate is what the same work would have come to with Condenser, in one mode.
type Estimate struct {
	// Mode is "default" or "economy", and Label words it.
	Mode  string `json:"mode"`
	Label string `json:"label"`
	// Dollars is the total less SavedDollars, which is negative for a loss and has SummaryDollars taken off.
	Dollars        float64 `json:"dollars"`
	SavedDollars   float64 `json:"savedDollars"`
	SummaryDollars float64 `json:"summaryDollars"`
	Condensations  int     `json:"condensations"`
	// Kept is absent where no agent's compaction had a human's turn to keep.
	Kept *Kept `json:"kept,omitempty"`
	// Change says in a few words whether that is a saving or a loss, and how large.
	Change string `json:"change"`
}

// Kept counts the human's turns that were still there word for word, after a log's last compaction by its agent.
// It takes a real condensation to tell, so where there are many Logs it covers only the newest.
type Kept struct {
	Logs        int `json:"logs"`
	Turns       int `json:"turns"`
	ByAgent     int `json:"byAgent"`
	ByCondenser int `json:"byCondenser"`
}

// Problem says why a log, or a part of it, was left out.
type Problem struct {
	Path  string `json:"path"`
	Cause string `json:"cause"`
}

// Notes say how to read the figures. One that doesn't apply is empty.
type Notes struct {
	// Prices says that they are list prices, and Unpriced names the models that have none.
	Prices   string `json:"prices"`
	Unpriced string `json:"unpriced"`
	// Tools names the agents whose tools are unknown, and says how to make them known.
	Tools string `json:"tools"`
	// Estimate says how the estimates are made, and Kept how their turns are counted.
	Estimate string `json:"estimate"`
	Kept     string `json:"kept"`
}
