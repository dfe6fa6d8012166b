package hosting

import (
	"time"

	"condenser/condense"
	"condenser/internal/agent/logs"
	"condenser/internal/chat"
	"condenser/internal/wire"
	"condenser/session"
	"condenser/session/archive"
)

// This file takes in what a log says beyond its messages.

// followCompaction puts in force what the agent works from, unless a condensation is on its way there.
// Another process may have just stored one, so this goes by what its own transaction found.
func followCompaction(t *session.Task, c *archive.Change, log *logs.Log, wasDeclined bool) {
	before, s := c.Before(), c.Now()
	if last := before.Active(); last != nil && s.Holds(last.Tip) {
		// One that was just handed over may not be in the log yet.
		asked, _ := s.BeforeLastReply()
		isOnItsWay := before.IsPending() || (!wasDeclined && asked < last.Length && last.Method != archive.MethodAgent)
		if isOnItsWay && (log.Compaction == nil || s.CondensationOf(log.Compaction.Summary) != 0) {
			c.PutInForce(before.ActiveNumber())
			return
		}
	}
	switch made := log.Compaction; {
	case made == nil || made.Cut == 0:
		c.PutInForce(0)
	case s.CondensationOf(made.Summary) != 0:
		c.PutInForce(s.CondensationOf(made.Summary))
	default:
		adoptCompaction(t, c, log)
	}
}

// adoptCompaction stores the agent's own compaction as a condensation, so that sizes and recall go by what it really has.
func adoptCompaction(t *session.Task, c *archive.Change, log *logs.Log) {
	s, own := c.Now(), log.Compaction
	if s.IsPending() {
		c.PutInForce(s.Active().Previous)
		s = c.Now()
	}
	b := t.Budget(s)
	length := max(min(own.Length, s.Length()), s.Layer().Cut)
	figures := archive.Figures{
		Trigger: archive.TriggerAuto, Cause: archive.CauseByAgent, Method: archive.MethodAgent, Summarizer: s.Summary().Agent,
		Cut: min(own.Cut, length), Length: length, TokensBefore: b.Estimate(s.ContextOf(length).Total), CreatedAt: time.Now().UTC(),
	}
	figures.Cost.Dollars, figures.Cost.CacheRebuildDollars, figures.Cost.SavingPerTurnDollars = new(0.0), new(0.0), new(0.0)
	layer := archive.Layer{Layer: condense.Layer{Cut: figures.Cut, Text: own.Summary}, Opening: s.Layer().Opening}
	made := c.AddCondensation(figures, layer, s.TipAt(length))
	made.TokensAfter = b.Estimate(c.Now().ContextOf(length).Total)
	c.NoteGiven(own.Summary)
	c.Meter().Held, c.Meter().Warned = false, false
}

// learnFromLog takes in the last reply's usage, if that is new and answered the context in force.
func learnFromLog(t *session.Task, c *archive.Change, log *logs.Log, fresh []*chat.Message) {
	if !chat.HasReply(fresh) {
		return
	}
	t.NoteAnswer(c)
	s := c.Now()
	asked, _ := s.BeforeLastReply()
	if usage, ok := wire.ParseUsage(log.LastUsage); ok && !s.IsPending() && (s.Active() == nil || asked >= s.Active().Length) {
		*c.Meter() = t.Budget(s).AfterUsage(s.ContextOf(asked).Count(), usage)
	}
}
