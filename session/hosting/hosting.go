// Package hosting drives the tasks of agents that have a plugin, and so keep their own context.
//
// The agent's own log is the history, and says which compaction the agent works from. [Plugins] keeps a task in step with it,
// and gives the plugin what it is to put into the context. It changes a task only through session.Task.
//
// Each task's follower has a lock. It is taken before the task's, and held until what was read from the log is stored.
package hosting

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"
	"sync"

	"condenser/condense"
	"condenser/internal/agent"
	"condenser/internal/agent/logs"
	"condenser/internal/agent/profile"
	"condenser/internal/chat"
	"condenser/internal/slow"
	"condenser/internal/warm"
	"condenser/internal/wire"
	"condenser/session"
	"condenser/session/archive"
	"condenser/session/report"
)

// Conversation is what a plugin knows of one of its agent's.
type Conversation struct {
	TaskID  string        `json:"taskId"`
	Agent   string        `json:"agent"`
	Project string        `json:"project,omitempty"`
	Parent  string        `json:"parent,omitempty"`
	Model   archive.Model `json:"model"`
	// These four are as in logs.Source. A Document that must be sent whole gets logs.ErrNotATail.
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

// Plugins serves the plugins that call one process. It is safe for concurrent use.
type Plugins struct {
	tasks     *session.Manager
	followers *warm.Set[*follower]
}

// New returns a Plugins that lasts as long as the Manager.
func New(tasks *session.Manager) *Plugins {
	return &Plugins{tasks, warm.NewSet(tasks.Background, func(string) *follower { return &follower{} })}
}

// follower is what this process knows of one conversation beyond its task.
type follower struct {
	sync.Mutex
	reader logs.Follower
	// messages are the log's, as it was last read.
	messages []json.RawMessage
	// pins is the text of the pins that the plugin was last given. The task's lock guards it.
	pins string
}

func (f *follower) Footprint() (bytes int) {
	for _, message := range f.messages {
		bytes += len(message)
	}
	return bytes
}

func (f *follower) Cool() bool {
	f.reader, f.messages = logs.Follower{}, nil
	return true
}

// Follow brings a task up to its agent's log, and creates it if need be. The status is nil while the log holds no message.
func (h *Plugins) Follow(ctx context.Context, c Conversation) (*report.Status, error) {
	return following(ctx, h, c, func(t *session.Task, s *archive.Snapshot, _ *logs.Log) (*report.Status, error) {
		if c.IsAsking {
			if _, err := t.Serve(s, t.Budget(s), 0, nil); err != nil {
				return nil, err
			}
		}
		return new(t.StatusForPlugin(t.File.Cached())), nil
	})
}

// following runs fn on a locked task that has caught up with its log, unless that is empty.
func following[T any](ctx context.Context, h *Plugins, c Conversation, fn func(*session.Task, *archive.Snapshot, *logs.Log) (T, error)) (result T, err error) {
	slow.Begin(ctx)
	h.tasks.Sources().CatchUp()
	f := h.followers.Lock(c.TaskID)
	log, err := f.reader.Read(ctx, logs.Source{Agent: c.Agent, Path: c.Log, Newest: c.Newest, Document: c.Document, IsTail: c.IsTail})
	unlock := sync.OnceFunc(f.Unlock)
	defer unlock()
	if errors.Is(err, logs.ErrEmpty) {
		return result, nil
	} else if err != nil {
		return result, err
	}
	f.messages = log.Messages
	return session.With(h.tasks, c.TaskID, func(t *session.Task) (T, error) {
		s, err := f.catchUp(t, c, log)
		if errors.Is(err, archive.ErrDamaged) {
			s, err = f.catchUp(t, c, log) // the file was set aside, and the log has it all
		}
		if unlock(); err != nil {
			return result, err
		}
		return fn(t, s, log)
	})
}

func (f *follower) catchUp(t *session.Task, c Conversation, log *logs.Log) (*archive.Snapshot, error) {
	t.NotePlugin()
	before, err := openHosted(t, c, log)
	if err != nil {
		return nil, err
	}
	s, err := t.StoreInStages(archive.MayHold, archive.NewHistory(log.Messages), func(change *archive.Change, stage *archive.History, isLast bool) error {
		synced, err := change.Sync(stage, false)
		change.Backdate(log.Times)
		if err == nil && isLast {
			followCompaction(t, change, log, c.Declined)
			learnFromLog(t, change, log, synced.Fresh)
		}
		return err
	})
	if err == nil && before.Length() == 0 {
		return t.AdoptPinsIfFork(s)
	}
	if err == nil && (!s.Holds(before.Tip()) || s.ActiveNumber() != before.ActiveNumber()) {
		f.pins = "" // the message that gave them may have gone
	}
	if err == nil && len(s.Condensations()) > len(before.Condensations()) {
		t.Events.Condensed(report.Describe(c.TaskID, s.Active()), false)
	}
	return s, err
}

func openHosted(t *session.Task, c Conversation, log *logs.Log) (*archive.Snapshot, error) {
	c.Model.ID, c.Model.LoggedWindow = cmp.Or(c.Model.ID, log.Model), cmp.Or(c.Model.LoggedWindow, log.Window)
	params := session.OpenParams{
		Format: log.Format, Model: c.Model, System: log.System, Title: condense.Title(log.Name, archive.TitleLength),
		Source: archive.PluginSource, Project: c.Project, Agent: c.Agent, Parent: c.Parent, Recall: new(true),
	}
	return t.Open(archive.MayHold, params, func(change *archive.Change) error {
		setup := change.Now().Setup()
		setup.Hosting.IsHosted, setup.Hosting.AddsOnly, setup.Hosting.OnlyByHand = true, c.AddsOnly, c.OnlyByHand
		if setup.Hosting.Hidden == 0 {
			setup.Hosting.Hidden = hiddenIn(log, setup.Preamble.System, change.Now().LastHandover().Tokens)
		}
		facts := t.NoteServing(change, &setup)
		usual := agent.LimitOf(c.Agent, profile.Settings{}.ForAllModels, agent.Request{Model: setup.Model.ID, Window: facts.KnownWindow().Size})
		setup.KnownLimit.Tokens = cmp.Or(c.CompactsAt, usual.Tokens)
		change.SetSetup(setup)
		return nil
	})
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
