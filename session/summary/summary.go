package summary

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"condenser/condense"
	"condenser/condense/narrative"
	"condenser/internal/llm"
	"condenser/internal/tokens"
	"condenser/session/archive"
)

const (
	defaultSize = 2000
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
}

// Input is what one narrative is written from.
type Input struct {
	// Previous is the narrative of all that came before Messages.
	Previous string
	Messages []condense.Entry
	// Human holds the human's latest turns, oldest first, for the language.
	Human []string
	// Focus is what to keep above all. Prompt replaces our description of what to write.
	Focus, Prompt string
	// MaxTokens is a hard cap on the narrative.
	MaxTokens     int
	CompressTools bool
}

// Write returns a narrative that covers input.Previous and input.Messages. spent is valid beside an error too.
// When ctx ends, the error wraps ctx.Err().
func Write(ctx context.Context, model Model, input Input) (text string, spent archive.Calls, err error) {
	w := &writer{
		Model:  model,
		limits: limitsOf(model),
		brief:  narrative.Brief{Human: input.Human, Focus: input.Focus, Custom: input.Prompt},
		wanted: cmp.Or(input.MaxTokens, defaultSize),
		notes:  strings.TrimSpace(condense.Redact(input.Previous)),
		rest:   narrative.Render(input.Messages, input.CompressTools),
	}
	previous, fresh := tokens.Count(w.notes), w.rest.Tokens()
	if previous+fresh == 0 {
		return "", archive.Calls{}, errors.New("there is nothing to summarize")
	}
	w.source, w.aim = previous+fresh, previous+fresh/2
	for due := true; due; due = !w.rest.Empty() {
		if err := w.advance(ctx); err != nil {
			return "", w.spent, model.failed(err)
		}
	}
	return w.notes, w.spent, nil
}

// Test makes one tiny call, to show that the model can be reached, and returns its words.
func Test(ctx context.Context, model Model) (string, archive.Calls, error) {
	w := &writer{Model: model, limits: limitsOf(model)}
	output, _, _ := w.divide(0)
	request := llm.Request{Prompt: "Reply with the one word: ready", MaxTokens: min(output, safeMaxOutput)}
	reply, err := w.call(ctx, request, tokens.Count(request.Prompt))
	if err != nil {
		return "", w.spent, model.failed(err)
	}
	text, err := accept(reply, request.MaxTokens, request.MaxTokens)
	if err != nil {
		return "", w.spent, model.failed(fmt.Errorf("its reply %w", err))
	}
	return tokens.Head(text, 40), w.spent, nil
}

// writer rolls the notes forward over the transcript, a part at a time.
type writer struct {
	Model
	limits
	brief narrative.Brief
	// wanted caps the narrative, source is the size of all that it stands for, and aim is a size worth asking for.
	wanted, source, aim int

	notes string
	rest  narrative.Transcript
	spent archive.Calls
}

// attempt is one request for the next part.
type attempt struct {
	llm.Request
	// sent is the input's size, and size the most that the notes may have.
	sent, size int
	rest       narrative.Transcript
}

// advance folds the next part into the notes.
func (w *writer) advance(ctx context.Context) error {
	var tries retries
	for {
		next, err := w.plan(tries.terser)
		if err != nil {
			return tries.explain(err)
		}
		reply, err := w.call(ctx, next.Request, next.sent)
		if window, ok := truncatedAt(next.sent, reply.Usage.Input); ok && err == nil {
			// Worded as a provider would, so that it is handled as any overflow is.
			err = fmt.Errorf("the server dropped part of the prompt: its maximum context length is %d tokens", window)
		}
		var wait time.Duration
		if err != nil {
			wait, err = w.afterError(ctx, &tries, next, err)
		} else if notes, bad := accept(reply, next.size, w.source); bad != nil {
			// Some servers don't show reasoning, but count it.
			if reply.Stop == llm.CutOff && (reply.Reasoned || reply.Usage.Output > 2*w.theirs(tokens.Count(reply.Text))) {
				w.starve()
			}
			err = tries.afterBadReply(bad)
		} else {
			w.notes, w.rest = notes, next.rest
			return nil
		}
		if err == nil {
			err = sleep(ctx, wait)
		}
		if err != nil {
			return err
		}
	}
}

func (w *writer) plan(terser bool) (attempt, error) {
	output, size, input := w.divide(w.wanted)
	notes, rest := w.notes, w.rest
	if tokens.Count(notes) > input/3 {
		// They were written by a larger model, and must be read in parts themselves.
		notes, rest = "", rest.After(notes)
	}
	ask := min(size, w.aim)
	if terser {
		ask /= 2
	}
	system := w.brief.System()
	room := input - tokens.Count(system) - tokens.Count(w.brief.Prompt(notes, "-", ask)) - joinSlack
	if room < minPartTokens {
		return attempt{}, fmt.Errorf("its window of %d tokens leaves no room for the history beside the instructions", w.window)
	}
	part, rest := rest.Take(room)
	request := llm.Request{System: system, Prompt: w.brief.Prompt(notes, part, ask), MaxTokens: output}
	return attempt{Request: request, sent: tokens.Count(system) + tokens.Count(request.Prompt), size: size, rest: rest}, nil
}

// call makes one request and bills it.
func (w *writer) call(ctx context.Context, request llm.Request, sent int) (llm.Reply, error) {
	if err := ctx.Err(); err != nil {
		return llm.Reply{}, err
	}
	reply, err := w.Client.Generate(ctx, request)
	w.observe(sent, reply.Usage.Input)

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
	w.spent = w.spent.Plus(cost)
	return reply, cmp.Or(ctx.Err(), err)
}

func accept(reply llm.Reply, size, source int) (string, error) {
	text, err := narrative.Accept(reply.Text, size, source)
	switch {
	case reply.Stop == llm.Refused:
		return "", narrative.ErrRefusal
	case reply.Stop == llm.CalledTool:
		return "", narrative.ErrToolCall
	case reply.Reasoned && errors.Is(err, narrative.ErrBlank):
		return "", narrative.ErrReasoningOnly
	case reply.Stop != llm.Finished && !errors.Is(err, narrative.ErrNoGain):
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
