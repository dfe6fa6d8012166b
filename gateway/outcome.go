package gateway

import (
	"context"
	"fmt"
	"net/http"
	"time"
)

// This file judges how each request went, for the gateway's Health. Status 200 is not enough: a reply must come.

// silence is how long a request may go without output before the Health says so.
const silence = 10 * time.Second

// replyRecorder follows the reply to one POST. Only the request's goroutine uses it.
type replyRecorder struct {
	http.ResponseWriter
	monitor *monitor
	silent  *time.Timer

	status int
	// refusal is the error message if the gateway itself refused the request.
	refusal string
	// events is set for a turn's streamed reply, and holdsError for a whole one that is an error despite its status.
	events     *stream
	holdsError bool
	// isWhole stays unset for a reply that breaks off, at which the proxy panics.
	isWhole, isCounted bool
}

func (m *monitor) newRecorder(w http.ResponseWriter) *replyRecorder {
	noteSilence := func() { m.update(func(h *Health) { h.Silent = true }) }
	return &replyRecorder{ResponseWriter: w, monitor: m, silent: time.AfterFunc(silence, noteSilence)}
}

// Unwrap lets the proxy flush a stream.
func (w *replyRecorder) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w *replyRecorder) WriteHeader(status int) {
	w.status = status
	w.ResponseWriter.WriteHeader(status)
}

func (w *replyRecorder) Write(data []byte) (int, error) {
	if w.hasOutput() {
		w.silent.Reset(silence)
		w.record(w.problem())
	}
	return w.ResponseWriter.Write(data)
}

// hasOutput is false for a stream that has only greeted, or kept the connection alive.
func (w *replyRecorder) hasOutput() bool { return w.events == nil || w.events.outputBegun }

// finish records the outcome, unless the agent has called the request off.
func (w *replyRecorder) finish(request context.Context) {
	w.silent.Stop()
	switch problem := w.problem(); {
	case request.Err() != nil:
	case problem == "" && !w.isWhole:
		w.record("The provider's reply broke off. Check your connection.")
	case problem == "" && !w.hasOutput():
		w.record("The provider's stream ended with no reply in it. Check the model's name, and the server's log.")
	default:
		w.record(problem)
	}
}

func (w *replyRecorder) record(problem string) {
	w.monitor.update(func(h *Health) {
		if !w.isCounted {
			h.Requests, h.LastRequestAt = h.Requests+1, time.Now().UTC()
		}
		h.Problem, h.Silent = problem, false
	})
	w.isCounted = true
}

// problem describes a failed request and its remedy. It never quotes the provider's error, which may hold a key or conversation text.
func (w *replyRecorder) problem() string {
	remedy := "The agent shows the provider's reason."
	switch status := w.status; {
	case w.holdsError, w.events != nil && w.events.reply.Failure != "":
		return "The provider sent an error in place of a reply. " + remedy
	case status < http.StatusBadRequest:
		return ""
	case w.refusal != "":
		return "The gateway answered: " + w.refusal
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		remedy = "Check the agent's API key."
	case status == http.StatusNotFound:
		remedy = "Check the model's name, and whether the upstream's URL should end in /v1."
	case status == http.StatusTooManyRequests, status == http.StatusPaymentRequired:
		remedy = "Check your rate limit and credit there."
	}
	return fmt.Sprintf("The provider answered with status %d. %s", w.status, remedy)
}
