package session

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
)

var phrases = map[Cause]string{
	CauseThreshold:       "the context reached the threshold",
	CauseThresholdTokens: "the context reached thresholdTokens",
	CauseLimit:           "the request would not have fitted",
	CauseAgent:           "the agent was about to compact by itself",
	CauseColdCache:       "the prompt cache had expired",
	CauseSaving:          "the next turns will save more than it costs",
	CauseOverflow:        "the provider refused the request as too long",
	CauseAttachments:     "the provider refused the request's pictures or bytes",
	CauseManual:          "you asked for it",
	CauseLateSummary:     "a model's summary came after the builtin had stood in",
	CauseOutdated:        "the agent changed what the record was made from",
}

// Phrase completes "because".
func (c Cause) Phrase() string { return phrases[c] }

// due is why the context is to be condensed although it may fit, or empty.
func (t *task) due(p policy, tokens int) Cause {
	switch {
	case t.isOutdated():
		return CauseOutdated
	case !p.auto || t.isHeld(p, tokens) || t.tokens() <= p.target:
		return ""
	case t.head.Held:
		return CauseAgent
	case tokens >= p.condenseAt:
		return p.condenseCause
	case p.settings.Economy:
		return t.economyCause(p)
	}
	return ""
}

// causeOf is the cause of a condensation that is about to be applied.
func (t *task) causeOf(about record, pending int) Cause {
	if about.Attachments > 0 {
		return CauseAttachments
	}
	if about.Late {
		return CauseLateSummary
	}
	if cause := t.due(t.policy(), t.tokens()+pending); cause != "" && about.Trigger == TriggerAuto {
		return cause
	}
	return usualCause(about.Trigger, about.Method)
}

// usualCause also serves the records that are older than causes.
func usualCause(trigger Trigger, method Method) Cause {
	switch {
	case trigger == TriggerManual:
		return CauseManual
	case trigger == TriggerOverflow:
		return CauseOverflow
	case method == MethodTruncation:
		return CauseLimit
	}
	return CauseThreshold
}
