package gateway

import (
	"errors"
	"io"
	"net/http"

	"condenser/condense"
	"condenser/internal/agent"
	"condenser/internal/llm"
	"condenser/internal/wire"
	"condenser/session"
	"condenser/session/archive"
	"condenser/session/match"
)

// turn is one request of an agent, through all its attempts upstream.
type turn struct {
	*exchange
	out *http.Request
	// sent is the body as the client sent it.
	sent    []byte
	request *wire.Request
	// served is nil for a request that could not be read.
	served *session.Turn
}

// prepare fails only if the request must not go up.
func (t *turn) prepare(counts bool) (err error) {
	t.served, err = t.tasks.Serve(t.out.Context(), t.describe(counts))
	if t.served.Damage != nil {
		t.notices.tell("The gateway stores a task anew from the agent's history, since %v.", t.served.Damage)
	}
	// The agent's own history has outgrown the window, and its thinking is bound to our contexts. Agents retry a 503.
	if errors.Is(err, archive.ErrLocked) && !t.run.Observe && t.served.WasCondensed() {
		return &refusal{http.StatusServiceUnavailable, err.Error() + "."}
	}
	if t.served.TaskID != "" && t.served.Use == match.Turn {
		t.monitor.noteTurn(t.served.TaskID)
		if t.isPrivate {
			t.run.Record.Turn(t.served.TaskID, agent.IsSubagent(t.out.Header))
		}
	}
	if err != nil && t.out.Context().Err() == nil {
		t.notices.tell("The gateway sent a request up as it was, without condensing: %v.", err)
	}
	return nil
}

// mend reports whether the failure is an overflow or stale thinking, and there is now another request to send.
func (t *turn) mend(failure string) bool {
	isMended, err := t.served.Mend(t.out.Context(), failure)
	if err != nil && t.out.Context().Err() == nil {
		t.notices.tell("A request is too large for its model, and the gateway could not make it smaller: %v.", err)
	}
	return isMended
}

// retry returns nil unless the failure was mended, and the other request got a reply.
func (t *turn) retry(failure string) *http.Response {
	if !t.mend(failure) {
		return nil
	}
	reply, err := t.send()
	if err != nil && t.out.Context().Err() == nil {
		t.notices.tell("The gateway made a request smaller, but could not send it, so the agent gets the first refusal: %v.", err)
	}
	return reply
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
	t.notices.tell("The provider refused a request that Condenser had changed: %s. If the agent stays stuck, undo and pause in the editor, "+
		"or with `condenser undo %[2]s` and `condenser pause %[2]s`, or start a new chat from `condenser handoff %[2]s`. Please report the error.",
		condense.Redact(llm.Gist(failure)), t.served.TaskID)
}

func (t *turn) untouched() bool { return t.served == nil || t.served.Messages() == nil }

func (t *turn) send() (*http.Response, error) {
	pieces := [][]byte{t.sent}
	if !t.untouched() {
		pieces = t.request.WithHistory(t.served.Messages())
	}
	out := t.out.Clone(t.out.Context())
	out.GetBody = func() (io.ReadCloser, error) { return t.buffer.reader(pieces), nil }
	out.Body, _ = out.GetBody()
	out.ContentLength, out.TransferEncoding = 0, nil
	for _, piece := range pieces {
		out.ContentLength += int64(len(piece))
	}
	out.Header.Del("Expect")
	if !t.untouched() {
		out.Header.Del("Content-Encoding")
	}
	return t.transport.RoundTrip(out)
}

func (t *turn) observe(reply *wire.Reply) {
	if err := t.served.Answered(reply); err != nil {
		t.notices.tell("The gateway could not record a reply's usage, so the meter is an estimate: %v.", err)
	}
}

// ranOut returns an overflow error's text for a reply that stopped at the end of the context window, and "" for any other reply.
func ranOut(reply *wire.Reply) string {
	if reply.Reason != llm.RanOutReason {
		return ""
	}
	usage, _ := wire.ParseUsage(reply.Usage())
	return llm.RanOut(usage)
}

// observeStream is observe for a streamed reply. The client already has it, so if it hit the end of the window
// there is no retry: the context is made smaller for the next request.
func (t *turn) observeStream(reply *wire.Reply) {
	failure := ranOut(reply)
	if failure == "" || t.run.Observe {
		t.observe(reply)
		return
	}
	t.mend(failure)
}
