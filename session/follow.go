package session

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"
	"sync"
	"time"

	"condenser/condense"
	"condenser/internal/agent"
	"condenser/internal/agent/logs"
	"condenser/internal/agent/profile"
	"condenser/internal/chat"
	"condenser/internal/wire"
	"condenser/session/archive"
	"condenser/session/report"
)

// This file keeps a task in step with an agent that has a plugin. The agent's own log is the history,
// and says which compaction the agent works from.

// ErrNotATail is returned for a Conversation whose Document must be sent whole.
var ErrNotATail = logs.ErrNotATail

// Conversation is what a plugin knows of one of its agent's.
type Conversation struct {
	TaskID  string        `json:"taskId"`
	Agent   string        `json:"agent"`
	Project string        `json:"project,omitempty"`
	Parent  string        `json:"parent,omitempty"`
	Model   archive.Model `json:"model"`
	// These four are as in logs.Source.
	Log      string          `json:"log,omitempty"`
	Newest   string          `json:"newest,omitempty"`
	Document json.RawMessage `json:"document,omitempty"`
	IsTail   bool            `json:"isTail,omitempty"`
	// CompactsAt is the size at which the agent compacts by itself, if the plugin knows.
	CompactsAt int `json:"compactsAt,omitempty"`
	// These two are as in archive.Hosting.
	AddsOnly   bool `json:"addsOnly,omitempty"`
	OnlyByHand bool `json:"onlyByHand,omitempty"`
	// IsAsking says that a request with this history is going up.
	IsAsking bool `json:"isAsking,omitempty"`
	// Declined says that the agent has not taken the compaction that it was last given.
	Declined bool `json:"declined,omitempty"`
}

// logFollower is a task's. Its lock is taken before the task's, and held until what it has read is stored.
type logFollower struct {
	sync.Mutex
	logs.Follower
}

func (f *logFollower) forget() {
	if f.TryLock() {
		f.Follower = logs.Follower{}
		f.Unlock()
	}
}

// pluginState is what this process has told a task's plugin.
type pluginState struct{ pins string }

// Follow brings a task up to its agent's log, and creates it if need be. The status is nil while the log holds no message.
func (m *Manager) Follow(ctx context.Context, c Conversation) (*report.Status, error) {
	return following(ctx, m, c, func(t *task, s *archive.Snapshot, _ *logs.Log) (*report.Status, error) {
		if c.IsAsking {
			if _, err := t.serve(s, t.budget(s), 0, nil); err != nil {
				return nil, err
			}
		}
		return new(t.hostedStatus(t.file.Cached())), nil
	})
}

// following runs fn on a locked task that has caught up with its log, unless that is empty.
func following[T any](ctx context.Context, m *Manager, c Conversation, fn func(*task, *archive.Snapshot, *logs.Log) (T, error)) (result T, err error) {
	Slow(ctx)
	m.sources.CatchUp()
	follower := &m.task(c.TaskID).log
	follower.Lock()
	log, err := follower.Read(ctx, logs.Source{Agent: c.Agent, Path: c.Log, Newest: c.Newest, Document: c.Document, IsTail: c.IsTail})
	unlock := sync.OnceFunc(follower.Unlock)
	defer unlock()
	if errors.Is(err, logs.ErrEmpty) {
		return result, nil
	} else if err != nil {
		return result, err
	}
	return with(m, c.TaskID, func(t *task) (T, error) {
		s, err := t.catchUp(c, log)
		if errors.Is(err, archive.ErrDamaged) {
			s, err = t.catchUp(c, log) // the file was set aside, and the log has it all
		}
		if unlock(); err != nil {
			return result, err
		}
		return fn(t, s, log)
	})
}

// hostedStatus first starts the summary that the next compaction will want.
func (t *task) hostedStatus(s *archive.Snapshot) report.Status {
	if b := t.budget(s); b.LacksSummary() {
		t.startSummary(s, b)
	} else {
		t.summarizeAhead(s, b, 0)
	}
	return t.view(t.file.Cached()).Status()
}

func (t *task) catchUp(c Conversation, log *logs.Log) (*archive.Snapshot, error) {
	t.plugin = cmp.Or(t.plugin, &pluginState{})
	before, err := t.openHosted(c, log)
	if err != nil {
		return nil, err
	}
	stages, err := t.file.Stages(archive.NewHistory(log.Messages))
	var s *archive.Snapshot
	for i := 0; i < len(stages) && err == nil; i++ {
		s, err = t.update(archive.MayHold, func(change *archive.Change) error {
			synced, err := change.Sync(stages[i], false)
			change.Backdate(log.Times)
			if err == nil && i == len(stages)-1 {
				t.followCompaction(change, log, c.Declined)
				t.learnFromLog(change, log, synced.Fresh)
			}
			return err
		})
	}
	if err == nil && before.Length() > 0 && (!s.Holds(before.Tip()) || s.ActiveNumber() != before.ActiveNumber()) {
		t.plugin.pins = "" // the message that gave them may have gone
	}
	if err == nil && len(s.Condensations()) > len(before.Condensations()) && before.Length() > 0 {
		t.announcer.condensed(report.Describe(t.id, s.Active()), false)
	}
	return s, err
}

func (t *task) openHosted(c Conversation, log *logs.Log) (*archive.Snapshot, error) {
	c.Model.ID, c.Model.LoggedWindow = cmp.Or(c.Model.ID, log.Model), cmp.Or(c.Model.LoggedWindow, log.Window)
	params := OpenParams{
		Format: log.Format, Model: c.Model, System: log.System, Title: condense.Title(log.Name, archive.TitleLength),
		Source: archive.PluginSource, Project: c.Project, Agent: c.Agent, Parent: c.Parent, Recall: new(true),
	}
	return t.open(archive.MayHold, params, func(change *archive.Change) error {
		setup := change.Now().Setup()
		setup.Hosting.IsHosted, setup.Hosting.AddsOnly, setup.Hosting.OnlyByHand = true, c.AddsOnly, c.OnlyByHand
		if setup.Hosting.Hidden == 0 {
			setup.Hosting.Hidden = hiddenIn(log, setup.Preamble.System, change.Now().LastHandover().Tokens)
		}
		facts := t.noteServing(change, &setup)
		usual := agent.LimitOf(c.Agent, profile.Settings{}.ForAllModels, agent.Request{Model: setup.Model.ID, Window: facts.KnownWindow().Size})
		setup.KnownLimit.Tokens = cmp.Or(c.CompactsAt, usual.Tokens)
		change.SetSetup(setup)
		return nil
	})
}

// changeHosted is for a command in an agent. It makes the task if the session has yet to begin.
func (m *Manager) changeHosted(c Conversation, edit func(*archive.Change)) error {
	_, err := with(m, c.TaskID, func(t *task) (*archive.Snapshot, error) {
		params := OpenParams{Model: c.Model, Source: archive.PluginSource, Project: c.Project, Agent: c.Agent, Recall: new(true)}
		if !t.file.Exists() {
			params.Format = wire.Anthropic // until the agent's log shows its own
		}
		return t.open(archive.MustStore, params, func(change *archive.Change) error {
			setup := change.Now().Setup()
			setup.Hosting.IsHosted = true
			change.SetSetup(setup)
			edit(change)
			return nil
		})
	})
	return err
}

// hiddenIn is how much larger the first request was than the log shows, or 0 if that is not known.
// The record of a hand-over is no part of that, as it goes at the first compaction. Some logs show it.
func hiddenIn(log *logs.Log, system, handover int) int {
	shown := system
	for at, raw := range log.Messages {
		message, err := log.Format.Parse(raw)
		if usage, ok := wire.ParseUsage(log.Usage[at]); ok {
			return max(usage.Input-shown-handover, 1)
		} else if err != nil || log.Compaction != nil && at >= log.Compaction.Length {
			break
		}
		if shown += message.Tokens(); strings.Contains(message.Said(chat.Host), chat.HandoverOpening) {
			handover = 0
		}
	}
	return 0
}

// followCompaction puts in force what the agent works from, unless a condensation is on its way there.
// Another process may have just stored one, so this goes by what its own transaction found.
func (t *task) followCompaction(c *archive.Change, log *logs.Log, wasDeclined bool) {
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
		t.adoptCompaction(c, log)
	}
}

// adoptCompaction stores the agent's own compaction as a condensation, so that sizes and recall go by what it really has.
func (t *task) adoptCompaction(c *archive.Change, log *logs.Log) {
	s, own := c.Now(), log.Compaction
	if s.IsPending() {
		c.PutInForce(s.Active().Previous)
		s = c.Now()
	}
	b := t.budget(s)
	length := max(min(own.Length, s.Length()), s.Layer().Cut)
	figures := archive.Figures{
		Trigger: archive.TriggerAuto, Cause: archive.CauseByAgent, Method: archive.MethodAgent, Summarizer: s.Summary().Agent,
		Cut: min(own.Cut, length), Length: length, TokensBefore: b.Estimate(s.ContextOf(length).Total), CreatedAt: time.Now().UTC(),
	}
	figures.Cost.Dollars, figures.Cost.CacheRebuildDollars, figures.Cost.SavingPerTurnDollars = new(0.0), new(0.0), new(0.0)
	layer := archive.Layer{Layer: condense.Layer{Cut: figures.Cut, Text: own.Summary}, Opening: s.Layer().Opening}
	made, done := c.AddCondensation(figures, layer, s.TipAt(length))
	defer done()
	made.TokensAfter = b.Estimate(c.Now().ContextOf(length).Total)
	c.NoteGiven(own.Summary)
	c.Meter().Held, c.Meter().Warned = false, false
}

// learnFromLog takes in the last reply's usage, if that is new and answered the context in force.
func (t *task) learnFromLog(c *archive.Change, log *logs.Log, fresh []*chat.Message) {
	if !chat.HasReply(fresh) {
		return
	}
	t.noteAnswer(c)
	s := c.Now()
	asked, _ := s.BeforeLastReply()
	if usage, ok := wire.ParseUsage(log.LastUsage); ok && !s.IsPending() && (s.Active() == nil || asked >= s.Active().Length) {
		*c.Meter() = t.budget(s).AfterUsage(s.ContextOf(asked).Count(), usage)
	}
}
