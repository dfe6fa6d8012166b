package session

import (
	"encoding/json"
	"strings"
	"time"

	"condenser/session/archive"
	"condenser/session/budget"
	"condenser/session/events"
	"condenser/session/match"
)

// intake brings a locked task to a whole history. It holds what the caller knows beyond the messages.
type intake struct {
	task    *Task
	history *archive.History
	usage   json.RawMessage
	// times is as in a log.
	times map[int]time.Time
	// request is set if the history came through a gateway, and arrival is then what the matcher made of it.
	request *Request
	arrival match.Arrival
	// legacy is what an earlier task hands over to this one, if anything.
	legacy *archive.Legacy
}

// returnTo reads the task, and brings it to the history if it stands at another.
// Another process may move it at any time at which its file is not locked.
func (in intake) returnTo() (s *archive.Snapshot, wasAway bool, err error) {
	if s, err = in.task.File.Read(); err != nil || in.history == nil {
		return s, false, err
	}
	if isThere, err := in.task.File.IsAt(in.history); isThere || err != nil {
		return s, false, err
	}
	s, err = in.arrive()
	return s, true, err
}

// arrive brings the task to the history, and to the model, system prompt and tools that came with it.
func (in intake) arrive() (*archive.Snapshot, error) {
	if in.request == nil {
		return in.sync(archive.MayHold)
	}
	// Most requests bring a few messages and change nothing else. One transaction then does for all.
	isBrief, isSynced, isFirst := in.isOneStage(), false, false
	var warnings []events.Warned
	s, err := in.open(func(c *archive.Change) (err error) {
		isFirst = c.Before().Length() == 0
		if isSynced = isBrief && !c.IsChanged(); isSynced {
			warnings, err = in.syncStage(c, in.history, true)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	in.tell(warnings)
	if !isSynced {
		s, err = in.sync(archive.MayHold)
	}
	if err == nil && isFirst {
		return in.task.AdoptPinsIfFork(s)
	}
	return s, err
}

// open opens the task for a gateway's request, which says all there is to say: what it leaves out no longer holds.
// more continues the same change.
func (in intake) open(more func(*archive.Change) error) (*archive.Snapshot, error) {
	t, r, upstream := in.task, in.request, in.request.Upstream
	// The name may be a piece of a large request, which it would keep alive.
	upstream.Model = strings.Clone(upstream.Model)
	r.Model.ID, t.own.Upstream = strings.Clone(r.Model.ID), &upstream
	params := OpenParams{
		Format: r.Format, Model: r.Model, System: orNull(r.System), Tools: orNull(r.Tools),
		Source: archive.GatewaySource, Project: r.Project, Agent: r.Agent, Parent: r.Parent, profile: r.Profile,
	}
	var facts budget.Facts
	// Nobody could act on a full disk's error, and the agent must go on.
	s, err := t.Open(archive.MayHold, params, func(c *archive.Change) error {
		setup := c.Now().Setup()
		setup.Model, setup.KnownLimit, setup.ListsTyped, setup.ProviderTrims = r.Model, archive.AgentLimit(r.AgentLimit), r.ListsTyped, r.ProviderTrims
		setup.Launched, setup.AsksFast = r.Launched, r.AsksFast
		facts = t.NoteServing(c, &setup)
		c.SetSetup(setup)
		t.shareWindow(c)
		c.Inherit(in.legacy)
		return more(c)
	})
	if err == nil {
		t.m.meetUpstream(t, upstream, &facts)
	}
	return s, err
}

// orNull clears a part that a request lacks, which Open would otherwise keep from the request before.
func orNull(part []byte) []byte {
	if part == nil {
		return []byte("null")
	}
	return part
}

// isOneStage reports whether a request's history can be stored at once, as far as the cached snapshot tells.
func (in intake) isOneStage() bool {
	if s := in.task.File.Cached(); s == nil || s.Format() != in.request.Format {
		return false
	}
	stages, err := in.task.File.Stages(in.history)
	return err == nil && len(stages) == 1
}

// sync needs a task that has been read.
func (in intake) sync(durability archive.Durability) (*archive.Snapshot, error) {
	var warnings []events.Warned
	s, err := in.task.StoreInStages(durability, in.history, func(c *archive.Change, stage *archive.History, isLast bool) error {
		more, err := in.syncStage(c, stage, isLast)
		warnings, in.arrival = append(warnings, more...), match.Arrival{}
		return err
	})
	if err == nil {
		in.tell(warnings)
	}
	return s, err
}

// syncStage makes a stage of the history the task's. It returns what the user should be told once that is stored.
func (in intake) syncStage(c *archive.Change, stage *archive.History, isLast bool) ([]events.Warned, error) {
	synced, err := c.Sync(stage, in.arrival.Compacted)
	if err != nil {
		return nil, err
	}
	c.Backdate(in.times)
	warnings := in.followAgent(c, synced)
	if in.arrival.Trail != nil {
		*c.Trail() = *in.arrival.Trail
	}
	if !isLast {
		in.usage = nil
	}
	in.task.learnFromMessages(c, synced.Fresh, in.usage)
	return warnings, nil
}

func (in intake) tell(warnings []events.Warned) {
	for _, warning := range warnings {
		in.task.m.listen(warning)
	}
}
