package archive

import (
	"time"
)

// Condensation is a condensation or a truncation. It applies on the branches that hold the node Covers.
type Condensation struct {
	Figures
	Covers int `json:"covers"`
	// Previous is the one that was in force before, and Tip where the branch ended when it was made.
	Previous int `json:"previous,omitempty"`
	Tip      int `json:"tip"`
}

// Figures is what a user is told of a condensation.
type Figures struct {
	Handle     string  `json:"handle"`
	Trigger    Trigger `json:"trigger"`
	Cause      Cause   `json:"cause,omitempty"`
	Method     Method  `json:"method"`
	Summarizer string  `json:"summarizer"`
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
	CreatedAt time.Time `json:"createdAt"`
}

// Saved is how much smaller Condenser made the context.
func (f Figures) Saved() int {
	if f.Method == MethodAgent || f.Method == MethodHandover {
		return 0
	}
	return f.TokensBefore - f.TokensAfter
}

// Trigger is what set a condensation off.
type Trigger string

const (
	TriggerAuto     Trigger = "auto"
	TriggerManual   Trigger = "manual"
	TriggerOverflow Trigger = "overflow"
)

// Cause is why a condensation ran, more exactly than its Trigger.
type Cause string

const (
	CauseThreshold       Cause = "threshold"
	CauseThresholdTokens Cause = "thresholdTokens"
	CauseLimit           Cause = "limit"
	CauseAgent           Cause = "agent"
	CauseColdCache       Cause = "coldCache"
	CauseSaving          Cause = "saving"
	CauseOverflow        Cause = "overflow"
	CauseAttachments     Cause = "attachments"
	CauseManual          Cause = "manual"
	CauseLateSummary     Cause = "lateSummary"
	CauseOutdated        Cause = "outdated"
	CauseWithdrawn       Cause = "withdrawn"
	CauseIdle            Cause = "idle"
	CauseByAgent         Cause = "byAgent"
)

// UsualCause is the cause where nothing more exact is known, as for the condensations that were stored without one.
func (f Figures) UsualCause() Cause {
	switch {
	case f.Trigger == TriggerManual:
		return CauseManual
	case f.Trigger == TriggerOverflow:
		return CauseOverflow
	case f.Method == MethodTruncation:
		return CauseLimit
	}
	return CauseThreshold
}

// Method is who wrote a condensation's narrative. A truncation has none.
type Method string

const (
	MethodModel      Method = "model"
	MethodBuiltin    Method = "builtin"
	MethodEdited     Method = "edited"
	MethodTruncation Method = "truncation"
	// MethodAgent is an agent's own compaction, as a plugin saw it.
	MethodAgent Method = "agent"
	// MethodHandover folds nothing, and puts the record of an earlier task before the history.
	MethodHandover Method = "handover"
)

// Cost is what a condensation cost and saves. A nil figure is unknown.
type Cost struct {
	Calls
	CacheRebuildDollars  *float64 `json:"cacheRebuildDollars"`
	SavingPerTurnDollars *float64 `json:"savingPerTurnDollars"`
}

// Calls is what summary calls used, failed ones included.
type Calls struct {
	Count        int `json:"calls"`
	InputTokens  int `json:"inputTokens"`
	OutputTokens int `json:"outputTokens"`
	// Dollars is nil when the price of a call is unknown.
	Dollars *float64 `json:"dollars"`
}

// Plus adds up calls. One unknown price makes the sum's unknown, and no calls cost nothing.
func (c Calls) Plus(other Calls) Calls {
	sum := Calls{c.Count + other.Count, c.InputTokens + other.InputTokens, c.OutputTokens + other.OutputTokens, new(0.0)}
	for _, some := range []Calls{c, other} {
		if some.Count > 0 {
			sum.Dollars = PlusTimes(sum.Dollars, some.Dollars, 1)
		}
	}
	return sum
}

// PlusTimes adds a price several times to a sum. If either is unknown, so is the result.
func PlusTimes(sum, price *float64, times int) *float64 {
	if sum == nil || price == nil {
		return nil
	}
	return new(*sum + *price*float64(times))
}

// Job is where the task's model summary stands. Package summary owns it.
type Job struct {
	Lease *Lease `json:"lease,omitempty"`
	Draft *Draft `json:"draft,omitempty"`
	// Unbilled is the calls since the last condensation, and Failures counts the summaries that failed.
	Unbilled Calls `json:"unbilled"`
	Failures int   `json:"failures,omitempty"`
}

// Draft is a summary job's outcome, waiting for its condensation.
type Draft struct {
	// Opening is set only by a release that had no chapters.
	Opening Narrative `json:"story,omitzero"`
	Basis   Basis     `json:"basis"`
	// Failure is why chapters are missing. It keeps the same input from being tried again unasked.
	Failure    string `json:"failure,omitempty"`
	Summarizer string `json:"summarizer"`
	Duration   int64  `json:"duration"`
}

// Basis is what a summary job works from. The job is void once that no longer holds.
type Basis struct {
	Condensation int    `json:"record,omitempty"`
	Covers       int    `json:"covers"`
	Focus        string `json:"focus,omitempty"`
}

// Lease lets one process at a time pay for a task's summary.
type Lease struct {
	Owner   string    `json:"owner"`
	Expires time.Time `json:"expires"`
	Basis   Basis     `json:"basis"`
	// Host and Process let the same machine see at once that the owner has died.
	Host    string `json:"host"`
	Process int    `json:"process"`
}
