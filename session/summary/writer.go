package summary

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"condenser/condense"
	"condenser/condense/narrative"
	"condenser/condense/prose"
	"condenser/internal/llm"
	"condenser/internal/tokens"
	"condenser/internal/wire"
	"condenser/session/archive"
)

const (
	// With less room than this for the transcript, a summary would take more calls than it is worth.
	minPartTokens = 200
	// Token counts don't quite add up across a join.
	joinSlack = 32
)

// Model is a model that writes summaries.
type Model struct {
	Client llm.Client
	// Name is for messages.
	Name string
	// Window and MaxOutput are 0 when unknown, and Prices nil.
	Window, MaxOutput int
	Prices            *llm.Prices
	// IsHosted says that a provider serves it, where each call has a window of its own.
	IsHosted bool
	// Timeout is how long it may go without a usable reply. Each one starts the time anew, so a long backlog needs no more.
	Timeout time.Duration
}

// Test makes one tiny call, to show that the model can be reached, and returns its words.
func Test(ctx context.Context, model Model) (string, archive.Calls, error) {
	w := &writer{Model: model, limits: limitsOf(model)}
	output, _, _ := w.limits.divide()
	request := llm.Request{Prompt: "Reply with the one word: ready", MaxTokens: min(output, safeMaxOutput)}
	reply, err := w.call(ctx, request, tokens.Count(request.Prompt))
	if err != nil {
		return "", w.spent, model.failed(err)
	}
	text, err := accept(reply, request.MaxTokens, request.MaxTokens)
	if err != nil {
		return "", w.spent, model.failed(fmt.Errorf("%w %w", errBadReply, err))
	}
	return tokens.Head(text, 40), w.spent, nil
}

// writer gets usable replies out of a model, and learns its limits. It is safe for concurrent use.
type writer struct {
	Model
	// tooSlow is the cause with which the watchdog ends the job.
	tooSlow  error
	watchdog *time.Timer

	// mu guards limits, spent and deadline, which is the watchdog's.
	mu       sync.Mutex
	limits   limits
	spent    archive.Calls
	deadline time.Time
}

// newWriter also returns the context for its calls, which ends when the model's Timeout runs out.
func newWriter(ctx context.Context, model Model) (w *writer, watched context.Context, stop func()) {
	w = &writer{Model: model, limits: limitsOf(model), deadline: time.Now().Add(model.Timeout)}
	w.tooSlow = fmt.Errorf("%s did not answer within %s: raise summarizer.timeoutSeconds, or choose a faster model", model.Name, model.Timeout)
	watched, cancel := context.WithCancelCause(ctx)
	w.watchdog = time.AfterFunc(model.Timeout, func() { cancel(w.tooSlow) })
	return w, watched, func() {
		w.watchdog.Stop()
		cancel(nil)
	}
}

// known is what has been learned of the model so far.
func (w *writer) known() limits {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.limits
}

// width is how many calls may be out at once. A local server shares one window among them.
func (w *writer) width() int {
	if w.IsHosted {
		return mostInFlight
	}
	l := w.known()
	return min(max(l.ours(l.window)/narrative.StretchTokens, 1), mostInFlight)
}

// room is how much text a request can hold beside its brief, or else the least that is worth a call.
func (w *writer) room(brief narrative.Brief) int {
	return max(roomUnder(w.known(), brief), minPartTokens)
}

func roomUnder(l limits, brief narrative.Brief) int {
	_, _, input := l.divide()
	return input - tokens.Count(brief.System()) - tokens.Count(brief.Within(l.window).Prompt(narrative.Transcript{}, input)) - joinSlack
}

// takeSpent returns what has been spent since it was last called.
func (w *writer) takeSpent() (spent archive.Calls) {
	w.mu.Lock()
	defer w.mu.Unlock()
	spent, w.spent = w.spent, archive.Calls{}
	return spent
}

// tell returns about size tokens on a text. Where the model can't read or write so much at once, it joins the replies to several parts.
func (w *writer) tell(ctx context.Context, whole question, isSlow func()) (string, error) {
	var replies []string
	text, size := whole.text, whole.size
	for total := text.Tokens(); !text.Empty(); {
		var rest narrative.Transcript
		reply, err := w.ask(ctx, whole.brief, isSlow, func(brief narrative.Brief, room, most int) question {
			var part narrative.Transcript
			part, rest = text.Take(min(room, max(total*most/max(size, 1), minPartTokens)))
			return question{brief, part, min(size*part.Tokens()/total, most), whole.rereading}
		})
		if err != nil {
			return "", err
		}
		replies, text = append(replies, reply), rest
	}
	return strings.Join(replies, "\n\n"), nil
}

// question asks for size tokens on a text.
type question struct {
	brief narrative.Brief
	text  narrative.Transcript
	size  int
	// rereading is as Order.Rereading gives it for the text.
	rereading int
}

// A fitter words a question with at most room tokens beside the brief, for a reply of at most most.
type fitter func(brief narrative.Brief, room, most int) question

// attempt is one request.
type attempt struct {
	llm.Request
	// sent is the input's size, and size what was asked for.
	sent, size int
	// source is the size of all that the reply stands for.
	source int
	// isLast says that a bad reply will not be asked for again.
	isLast bool
}

// ask returns one usable reply. It calls isSlow when a call has been out for a while.
func (w *writer) ask(ctx context.Context, brief narrative.Brief, isSlow func(), fit fitter) (string, error) {
	var tries retries
	for {
		next, err := w.plan(brief, fit, tries)
		if err != nil {
			return "", w.failed(tries.explain(err))
		}
		slow := time.AfterFunc(stagger, isSlow)
		reply, err := w.call(ctx, next.Request, next.sent)
		slow.Stop()
		if window, ok := truncatedAt(next.sent, reply.Usage.Input); ok && err == nil {
			// Worded as a provider would, so that it is handled as any overflow is.
			err = fmt.Errorf("the server dropped part of the prompt: its maximum context length is %d tokens", window)
		}
		var wait time.Duration
		if err != nil {
			wait, err = w.afterError(&tries, next, err)
		} else if text, bad := w.judge(reply, next); bad != nil {
			err = tries.afterBadReply(bad)
		} else {
			return text, nil
		}
		if err == nil {
			err = sleep(ctx, wait)
		}
		if err != nil && errors.Is(context.Cause(ctx), w.tooSlow) {
			return "", w.tooSlow
		} else if err != nil {
			return "", w.failed(err)
		}
	}
}

func (w *writer) plan(brief narrative.Brief, fit fitter, tries retries) (attempt, error) {
	l := w.known()
	output, most, _ := l.divide()
	room := roomUnder(l, brief)
	if room < minPartTokens {
		return attempt{}, fmt.Errorf("its window of %d tokens leaves no room for the history beside the instructions", l.window)
	}
	q := fit(brief.Within(l.window), room, most)
	asked := q.size
	if tries.terser {
		asked /= 2
	}
	request := llm.Request{System: q.brief.System(), Prompt: q.brief.Prompt(q.text, asked), MaxTokens: output}
	sent := tokens.Count(request.System) + tokens.Count(request.Prompt)
	// A text at hand is the surer way, so the prompt cache is used only for a clear saving.
	if q.rereading > 0 && tries == (retries{}) {
		if followUp := q.brief.FollowUp(q.text, asked); q.rereading+tokens.Count(followUp) < sent*3/4 {
			request.FollowUp = followUp
		}
	}
	return attempt{Request: request, sent: sent, size: q.size, source: q.text.Tokens() + q.brief.Chapters.Tokens(), isLast: tries.badReplies == maxBadReplies-1}, nil
}

// judge returns the text of a reply, or why it is of no use.
func (w *writer) judge(reply llm.Reply, asked attempt) (string, error) {
	tolerated := narrative.Tolerated(asked.size)
	source := max(asked.source, tolerated)
	text, bad := accept(reply, tolerated, source)
	if asked.isLast && errors.Is(bad, narrative.ErrTooLong) {
		// It is paid for, and its two ends say more than the builtin would.
		text, bad = accept(reply, source, source)
		text = prose.Ends(text, tolerated)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if bad == nil {
		w.deadline = time.Now().Add(w.Timeout)
		w.watchdog.Reset(w.Timeout)
	} else if reply.Stop == wire.CutOff && (reply.Reasoned || reply.Usage.Output > 2*w.limits.theirs(tokens.Count(reply.Text))) {
		// Some servers don't show reasoning, but count it.
		w.limits.starve()
	}
	return text, bad
}

// call makes one request and bills it.
func (w *writer) call(ctx context.Context, request llm.Request, sent int) (llm.Reply, error) {
	if err := ctx.Err(); err != nil {
		return llm.Reply{}, err
	}
	reply, err := w.Client.Generate(ctx, request)

	// A request that was turned away is free. One that was under way is billed, whether or not the server said so.
	usage := reply.Usage
	var failed *llm.Error
	if err == nil || ctx.Err() != nil || errors.As(err, &failed) && failed.Started {
		usage.Input, usage.Output = cmp.Or(usage.Input, sent), cmp.Or(usage.Output, tokens.Count(reply.Text))
	}
	cost := archive.Calls{Count: 1, InputTokens: usage.Input, OutputTokens: usage.Output}
	if w.Prices != nil {
		cost.Dollars = new(w.Prices.Dollars(usage))
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if request.FollowUp == "" {
		w.limits.observe(sent, reply.Usage.Input)
	}
	w.spent = w.spent.Plus(cost)
	return reply, cmp.Or(ctx.Err(), err)
}

func accept(reply llm.Reply, size, source int) (string, error) {
	text, err := narrative.Accept(reply.Text, size, source)
	switch {
	case reply.Stop == wire.Refused:
		return "", narrative.ErrRefusal
	case reply.Stop == wire.CalledTool:
		return "", narrative.ErrToolCall
	case reply.Reasoned && errors.Is(err, narrative.ErrBlank):
		return "", narrative.ErrReasoningOnly
	case reply.Stop != wire.Finished && !errors.Is(err, narrative.ErrNoGain):
		return "", narrative.ErrCutOff
	}
	return text, err
}

// failure words a cause for the user, without the secrets that a server may have quoted.
type failure struct {
	message string
	cause   error
}

func (f failure) Error() string { return f.message }
func (f failure) Unwrap() error { return f.cause }

func (m Model) failed(cause error) error {
	name := cmp.Or(m.Name, "the summary model")
	switch {
	case errors.Is(cause, context.DeadlineExceeded):
		return failure{name + " did not answer in time", cause}
	case errors.Is(cause, context.Canceled):
		return failure{"the summary was cancelled", cause}
	}
	return failure{condense.Redact(name + " failed: " + cause.Error()), cause}
}
