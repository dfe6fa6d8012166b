package gateway

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"runtime/debug"

	"condenser/condense"
	"condenser/internal/agent"
	"condenser/internal/llm"
	"condenser/internal/wire"
	"condenser/session"
)

const maxOverflowRetries = 3

// turn is one request of an agent, through all its attempts upstream.
type turn struct {
	*relay
	out *http.Request
	// sent is the body as the client sent it.
	sent    []byte
	request *wire.Request
	history session.Resent

	// taskID is empty for a request that belongs to no task. Context is nil unless the task gave one.
	taskID  string
	context *session.Context
	retries int
	// use and summarizes are as in session.Match.
	use        session.Use
	summarizes bool
}

// prepare fails only if the request must not go up.
func (t *turn) prepare() error {
	isNamed := t.out.Header.Get(taskHeader) != ""
	// It quotes the last few turns, and so would pass for the agent's own compaction.
	if t.request.WantsVerdict && !isNamed && !agent.LabelOf(t.out.Header).Class.IsTurn() {
		return nil
	}
	aside := !fromAgent(t.request) && !isNamed
	context := func() (session.Context, error) {
		return t.tasks.PrepareTurn(t.out.Context(), session.PrepareParams{TaskID: t.taskID, History: t.history})
	}
	err := t.withTask(aside, context)
	if errors.Is(err, session.ErrDamaged) {
		t.notices.tell("The gateway stores a task anew from the agent's history, since %v.", err)
		err = t.withTask(aside, context)
	}
	// The agent's own history has outgrown the window, and its thinking is bound to our contexts. Agents retry a 503.
	if errors.Is(err, session.ErrLocked) && !t.observing() && t.tasks.HasCondensed(t.taskID) {
		return &refusal{http.StatusServiceUnavailable, err.Error() + "."}
	}
	if t.taskID != "" && t.use == session.Turn {
		t.monitor.noteTurn(t.taskID)
		t.report()
	}
	if err != nil && t.out.Context().Err() == nil {
		t.notices.tell("The gateway sent a request up as it was, without condensing: %v.", err)
	}
	return nil
}

// retry returns nil unless the failure is an overflow or stale thinking, and another request got a reply.
func (t *turn) retry(failure string) *http.Response {
	if failure == "" || t.observing() {
		return nil
	}
	mend := t.shrink
	overflow, overflowed := llm.ParseOverflow(failure)
	if !overflowed {
		if t.taskID == "" || (t.use != session.Turn && t.untouched()) || !llm.RejectsThinking(failure) {
			return nil
		}
		mend = t.stripThinking
	}
	rejected := t.body()
	isMended := t.retries < maxOverflowRetries && mend(failure) && !bytes.Equal(t.body(), rejected)
	if !isMended {
		if overflowed {
			t.giveUp(overflow)
		}
		return nil
	}
	reply, err := t.send()
	if err != nil && t.out.Context().Err() == nil {
		t.notices.tell("The gateway made a request smaller, but could not send it, so the agent gets the first refusal: %v.", err)
	}
	return reply
}

// shrink tells the task of an overflow, and reports whether that gave a smaller context.
func (t *turn) shrink(failure string) bool {
	t.retries++
	t.becomeTurn()
	err := t.withTask(false, func() (session.Context, error) {
		return t.tasks.Overflow(t.out.Context(), t.taskID, t.history, failure)
	})
	if err != nil && t.out.Context().Err() == nil {
		t.notices.tell("A request is too large for its model, and the gateway could not make it smaller: %v.", err)
	}
	return err == nil
}

// becomeTurn has a refused request stored after all, as only a task's own history can be mended.
func (t *turn) becomeTurn() {
	if t.use == session.Aside || t.use == session.Retold {
		t.taskID = ""
	}
	t.use = session.Turn
}

// giveUp tells the task that the agent gets the refusal.
func (t *turn) giveUp(overflow llm.Overflow) {
	if t.taskID == "" {
		return
	}
	defer t.matcher.Lock(t.taskID)()
	if err := t.tasks.GiveUpOverflow(t.taskID, overflow); err != nil {
		slog.Debug("the end of an overflow was not recorded", "task", t.taskID, "error", err)
	}
}

// stripThinking fails quietly where the fault is not ours, and the agent then gets the provider's refusal.
func (t *turn) stripThinking(string) bool {
	t.retries++
	t.becomeTurn()
	return t.withTask(false, func() (session.Context, error) {
		return t.tasks.StripThinking(t.out.Context(), t.taskID, t.history)
	}) == nil
}

// explain tells the user of a refusal that we can't place, if the request was one that we changed.
func (t *turn) explain(status int, failure string) {
	isRefusal := status == http.StatusBadRequest || status == http.StatusUnprocessableEntity
	if t.untouched() || !isRefusal {
		return
	}
	if _, overflowed := llm.ParseOverflow(failure); overflowed {
		return
	}
	t.notices.tell("The provider refused a request that Condenser had changed: %s. If the agent stays stuck, run `condenser undo %[2]s` "+
		"and `condenser pause %[2]s`, or start a new chat from `condenser handoff %[2]s`. Please report the error.",
		condense.Redact(llm.Gist(failure)), t.taskID)
}

// withTask brings the request's task to the request's history, and takes its context while no other request can move it.
func (t *turn) withTask(aside bool, context func() (session.Context, error)) (err error) {
	// A bug of ours must not stop the agent, whose every retry would meet it again.
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("panic in the gateway", "stack", string(debug.Stack()))
			err = errors.New("it met a bug in Condenser; please report it with the log")
		}
	}()
	r, conversation := t.request, t.conversation()
	if t.taskID == "" {
		conversation.Aside, conversation.Refused = aside, t.retries > 0
		match, err := t.matcher.Match(conversation)
		t.taskID, t.use, t.summarizes = match.TaskID, match.Use, t.summarizes || match.Summarizes
		if t.taskID == "" {
			return err
		}
	}
	switch t.use {
	case session.Aside:
		laid, _, err := t.tasks.Lay(t.taskID, t.history)
		return t.take(laid, err)
	case session.Retold:
		return t.take(t.tasks.Retell(t.taskID, r.Format, t.history))
	}
	defer t.matcher.Lock(t.taskID)()
	if t.use == session.SummaryRequest {
		return t.take(t.tasks.PrepareSummaryRequest(t.out.Context(), t.taskID, t.history))
	}
	_, err = t.tasks.Open(session.OpenParams{
		TaskID: t.taskID, Format: r.Format, System: orNull(r.System), Tools: orNull(r.Tools), Source: session.GatewaySource,
		Project: conversation.Project, Agent: conversation.Agent,
		Model:      session.Model{ID: r.Model, ContextWindow: int(t.window.Load()), LoggedWindow: t.agentWindow(r.Model), MaxOutputTokens: r.MaxOutput},
		WholeModel: true, ProviderTrims: r.ProviderTrims, ListsTyped: r.ListsTyped, AgentLimit: t.agentLimit(),
	})
	if err != nil {
		return err
	}
	t.tasks.SetUpstream(t.taskID, endpointOf(r, t.out))
	if _, err := t.tasks.Sync(t.taskID, t.history, nil); err != nil {
		return err
	}
	return t.take(context())
}

func (t *turn) take(given session.Context, err error) error {
	// An observer's condensed context is not sent, so the reply's usage says nothing of it.
	if err == nil && (given.Untouched || !t.observing()) {
		t.context = &given
	}
	return err
}

// orNull clears a part that the request lacks, which Open would otherwise keep from the request before.
func orNull(part json.RawMessage) json.RawMessage {
	if part == nil {
		return json.RawMessage("null")
	}
	return part
}

func (t *turn) untouched() bool { return t.context == nil || t.context.Untouched }

func (t *turn) body() []byte {
	if t.untouched() {
		return t.sent
	}
	return t.request.WithHistory(t.context.Messages)
}

func (t *turn) send() (*http.Response, error) {
	body := t.body()
	out := t.out.Clone(t.out.Context())
	out.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	out.Body, _ = out.GetBody()
	out.ContentLength, out.TransferEncoding = int64(len(body)), nil
	out.Header.Del("Expect")
	if !t.untouched() {
		out.Header.Del("Content-Encoding")
	}
	return t.transport.RoundTrip(out)
}

func (t *turn) observe(reply *wire.Reply) {
	if t.summarizes && t.taskID != "" {
		if err := t.matcher.NoteSummary(t.taskID, reply.Text()); err != nil {
			slog.Debug("the agent's summary was not recorded", "task", t.taskID, "error", err)
		}
	}
	usage := reply.Usage()
	if t.context == nil || t.use != session.Turn || usage == nil {
		return
	}
	if _, err := t.tasks.Observe(t.taskID, *t.context, usage); err != nil {
		t.notices.tell("The gateway could not record a reply's usage, so the meter is an estimate: %v.", err)
	}
}
