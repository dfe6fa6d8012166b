package session

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"condenser/internal/agent"
	"condenser/internal/background"
	"condenser/internal/llm"
	"condenser/internal/wire"
	"condenser/session/archive"
	"condenser/session/budget"
	"condenser/session/events"
	"condenser/session/handover"
	"condenser/session/match"
)

// smallCountBytes is the size up to which a count starts no task, as it would be sent whole in any window.
const smallCountBytes = 4 << 10

// Request is all that a gateway knows of one request of an agent.
type Request struct {
	match.Conversation
	Model    archive.Model
	System   json.RawMessage
	Upstream llm.Endpoint
	// These three are as in archive.Setup.
	ListsTyped, ProviderTrims, AsksFast bool
	// AgentLimit is what is known of the agent before it has been seen to compact.
	AgentLimit agent.Limit
	// Profile names the agent's profile, if there is no doubt which agent it is.
	Profile string
	// Parent is the task whose sub-agent is asking, if that is known.
	Parent string
	// Launched says that `condenser run` has set the agent up.
	Launched bool
	// Handover is set for a turn of a run's main conversation, if the run carries an earlier task on.
	Handover *handover.Offer
	// Observes says that the request will go up as it came, whatever its context is.
	Observes bool
	// OnlyCounts marks a request for the number of tokens, whose body has that many Bytes. It can stand for a turn only if it OffersTools.
	OnlyCounts, OffersTools bool
	Bytes                   int
	// WantsVerdict marks a check that quotes the last few turns, and so would pass for the agent's own compaction. It joins no task.
	WantsVerdict bool
}

// Turn is one request on its way, through all its attempts upstream. It is for one goroutine at a time.
type Turn struct {
	match.Match
	// Damage is set if the task's file was found damaged, and the task was stored anew from the request's history.
	Damage error

	m        *Manager
	request  Request
	refusals int
	// given is nil unless a task gave a context.
	given *Context
}

// Serve finds a request's task, brings that to the request's history, and prepares the context. The turn is valid beside an error too.
func (m *Manager) Serve(ctx context.Context, request Request) (*Turn, error) {
	m.Sources().CatchUp()
	turn := &Turn{m: m, request: request}
	if (request.OnlyCounts && !turn.overlayForCount()) || request.WantsVerdict {
		return turn, nil
	}
	err := turn.take(ctx, "")
	if errors.Is(err, archive.ErrDamaged) {
		turn.Damage, err = err, turn.take(ctx, "")
	}
	return turn, err
}

// overlayForCount gives a count the context that a turn would get, and moves nothing.
// It reports whether that context is yet to be made, so that the count must take the turn's place.
func (turn *Turn) overlayForCount() bool {
	r := &turn.request
	taskID, hasPast := turn.m.matcher.Find(r.Conversation)
	isDue := hasPast && r.Bytes > smallCountBytes
	if taskID != "" && !r.Observes {
		laid, due, err := turn.m.overlay(taskID, r.History)
		if isDue = due; err == nil {
			turn.given = &laid
		}
	}
	return isDue && r.OffersTools && r.Model.ID != ""
}

// take gets the request's context. failure is the provider's refusal of the last one, if there was one.
func (turn *Turn) take(ctx context.Context, failure string) (err error) {
	var sent Context
	// A bug of ours must not stop the agent, whose every retry would meet it again.
	bug := background.Recovering("the request's condensing", func() {
		if turn.TaskID == "" {
			summarizes := turn.Summarizes
			turn.Match, err = turn.m.matcher.Match(turn.request.Conversation)
			turn.Summarizes = turn.Summarizes || summarizes
		}
		if turn.TaskID != "" {
			sent, err = turn.context(ctx, failure)
		}
	})
	// An observer's condensed context is not sent, so the reply's usage would say nothing of it.
	if err = cmp.Or(bug, err); err == nil && turn.TaskID != "" && (sent.Untouched || !turn.request.Observes) {
		turn.given = &sent
	}
	return err
}

func (turn *Turn) context(ctx context.Context, failure string) (Context, error) {
	m, r := turn.m, &turn.request
	switch turn.Use {
	case match.Aside:
		laid, _, err := m.overlay(turn.TaskID, r.History)
		return laid, err
	case match.Retold:
		return m.retell(ctx, turn.TaskID, r.Format, r.History)
	case match.SummaryRequest:
		return m.prepareSummaryRequest(ctx, turn.TaskID, r.History)
	}
	in := intake{history: r.History, request: r, legacy: turn.legacy(ctx), arrival: turn.Arrival}
	turn.Arrival = match.Arrival{}
	sent, err := With(m, turn.TaskID, func(t *Task) (Context, error) {
		in.task = t
		s, err := in.arrive()
		if err != nil {
			return Context{}, err
		}
		t.summarizeAhead(s, t.Budget(s), 0)
		in.arrival = match.Arrival{}
		p := preparation{intake: in}
		if failure != "" {
			return p.mend(ctx, failure)
		}
		p.arrived = s
		return p.run(ctx)
	})
	if err != nil || failure != "" {
		return sent, err
	}
	return m.WithRecall(ctx, sent, "", 0)
}

// legacy reads the earlier task that is on offer, as it is when the first request comes.
// If that fails, the user is told and the agent goes on without it.
func (turn *Turn) legacy(ctx context.Context) *archive.Legacy {
	offer := turn.request.Handover
	if !offer.IsWaiting() || turn.TaskID == offer.Task.TaskID {
		return nil
	}
	legacy, err := turn.m.Handovers.Legacy(ctx, offer.Task.TaskID, "", turn.TaskID)
	if err != nil {
		turn.m.listen(events.Failed{Notice: events.Notice{TaskID: turn.TaskID, Message: fmt.Sprintf("The agent starts without the earlier task: %v.", err), Notify: true}})
		return nil
	}
	return legacy
}

// Messages returns the history to send in the place of the request's, or nil if that is to go up as it came.
func (turn *Turn) Messages() []json.RawMessage {
	if turn.given == nil || turn.given.Untouched {
		return nil
	}
	return turn.given.Messages
}

// WasCondensed reports whether this process has seen a condensation of the task. It reads no file.
func (turn *Turn) WasCondensed() bool {
	t := turn.m.tasks.Lock(turn.TaskID)
	defer t.Unlock()
	s := t.File.Cached()
	return t.Events.Heard.Condensations > 0 || (s != nil && len(s.Condensations()) > 0)
}

// Mend answers a provider's refusal, and reports whether there is now another request to send.
// The error says why one that was too large could not be made smaller.
func (turn *Turn) Mend(ctx context.Context, failure string) (isMended bool, err error) {
	overflow, isOverflow := llm.ParseOverflow(failure)
	refused := turn.Messages()
	isOurThinking := llm.RejectsThinking(failure) && turn.TaskID != "" && (turn.Use == match.Turn || refused != nil)
	if turn.request.Observes || (!isOverflow && !isOurThinking) || (isOverflow && turn.leavesFitToAgent()) {
		return false, nil
	}
	if turn.refusals < budget.MostRetries {
		// Only a task's own history can be mended, so the request is stored after all.
		if turn.Use == match.Aside || turn.Use == match.Retold {
			turn.TaskID = ""
		}
		turn.refusals, turn.Use, turn.request.Aside, turn.request.Refused = turn.refusals+1, match.Turn, false, true
		err = turn.take(ctx, failure)
		isMended = err == nil && !slices.EqualFunc(refused, turn.Messages(), func(a, b json.RawMessage) bool { return bytes.Equal(a, b) })
	}
	if !isOverflow {
		return isMended, nil // the fault is not ours, and the agent gets the provider's refusal
	}
	if !isMended && turn.TaskID != "" {
		if err := turn.m.giveUp(turn.TaskID, overflow); err != nil {
			slog.Debug("the end of an overflow was not recorded", "task", turn.TaskID, "error", err)
		}
	}
	return isMended, err
}

// leavesFitToAgent reports whether an overflow is the agent's to deal with. Its request for a summary is still made to fit,
// as its history may have outgrown the window behind a condensation.
func (turn *Turn) leavesFitToAgent() bool {
	return budget.LeavesFitToAgent(turn.m.Settings(turn.request.Project), turn.request.Launched) && (turn.Use == match.Turn || turn.Messages() == nil)
}

// Answered takes in the provider's whole reply.
func (turn *Turn) Answered(reply *wire.Reply) error {
	isSummary, isTurn := turn.Summarizes && turn.TaskID != "", turn.given != nil && turn.Use == match.Turn
	isCounted := isTurn && reply.Usage() != nil
	if !isSummary && !isTurn {
		return nil
	}
	if isTurn {
		turn.request.Handover.Take()
	}
	var phrases []string
	if isSummary {
		phrases = turn.m.matcher.NoteSummary(turn.TaskID, reply.Text())
	}
	_, err := With(turn.m, turn.TaskID, func(t *Task) (any, error) {
		s, err := t.Store(archive.MayHold, func(c *archive.Change) error {
			if isSummary {
				c.Trail().Summary = phrases
			} else if reply.Stop != wire.CalledTool && turn.given.Of != nil {
				c.NoteReply(turn.given.Of.Tip(), reply.Text())
			}
			if isCounted {
				t.learnFromUsage(c, turn.given.Of.Context(), reply.Usage())
			}
			return nil
		})
		// A history that the agent has just had summarized is about to be replaced.
		if err == nil && isCounted {
			t.summarizeAhead(s, t.Budget(s), 0)
		}
		return nil, err
	})
	return err
}

// learnFromUsage takes in the usage of the reply to a context, where the reply itself will only come with the next history.
func (t *Task) learnFromUsage(c *archive.Change, sent *archive.Context, usage json.RawMessage) {
	reported, ok := wire.ParseUsage(usage)
	if ok || c.Meter().Retries > 0 {
		t.NoteAnswer(c)
	}
	if ok && sent.Key == c.Now().Context().Key {
		*c.Meter() = t.Budget(c.Now()).AfterUsage(sent.Count(), reported)
	}
	t.shareWindow(c)
}
