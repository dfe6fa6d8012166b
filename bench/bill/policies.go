package main

import (
	"context"
	"os"
	"slices"

	"condenser/experiments"
	"condenser/internal/agent/logs"
	"condenser/internal/chat"
	"condenser/session"
)

const (
	// unmaskedTurns keep their tool output.
	unmaskedTurns = 10
	placeholder   = "(omitted)"
)

type sender func(request []*chat.Message)

// The first policy is the baseline. The sliding ones act at the threshold at which Condenser does.
var policies = []struct {
	name   string
	replay func(t *task, window int, send sender) error
}{
	{"no condensing", func(t *task, _ int, send sender) error {
		for _, end := range t.requests {
			send(slices.Concat(t.frame, t.history[:end]))
		}
		return nil
	}},
	{"sliding window", sliding(threshold, false)},
	{"sliding, half at a time", sliding(threshold/2, false)},
	{"masking old tool output", sliding(threshold/2, true)},
	{"Condenser, builtin", condensed},
}

var threshold = experiments.Default().Threshold

// task is a log, ready for each policy.
type task struct {
	log *logs.Log
	// frame stands for the system prompt and tools, which every request starts with.
	frame           []*chat.Message
	history, masked []*chat.Message
	// requests has the history's length at each request that the log holds a reply to.
	requests []int
}

func newTask(log *logs.Log) (*task, error) {
	history, err := log.Format.ParseAll(log.Messages)
	t := &task{log: log, history: history}
	if frame := chat.Flatten(string(log.System)) + chat.Flatten(string(log.Tools)); frame != "" {
		t.frame = []*chat.Message{log.Format.UserText(frame)}
	}
	mask := chat.Rewrite{Text: func(kind chat.Kind, _ chat.Author, text string) string {
		if kind == chat.Result && len(text) > len(placeholder) {
			return placeholder
		}
		return text
	}}
	for at, message := range history {
		t.masked = append(t.masked, log.Format.Rewrite(message, mask))
		if at > 0 && message.Role == chat.Assistant && history[at-1].Role != chat.Assistant {
			t.requests = append(t.requests, at)
		}
	}
	return t, err
}

// sliding drops the oldest exchanges whenever the threshold is passed, down to the given share of the window.
func sliding(downTo float64, mask bool) func(*task, int, sender) error {
	return func(t *task, window int, send sender) error {
		leading := chat.LeadingSystem(t.history)
		fixed, start := slices.Concat(t.frame, t.history[:leading]), leading
		for turn, end := range t.requests {
			messages := t.history[:end]
			if mask && turn >= unmaskedTurns {
				old := t.requests[turn-unmaskedTurns]
				messages = slices.Concat(t.masked[:old], t.history[old:end])
			}
			over := func(share float64) bool {
				return float64(chat.Tokens(fixed)+chat.Tokens(messages[start:])) > share*float64(window)
			}
			if over(threshold) {
				for _, cut := range chat.Cuts(messages) {
					if cut > start && over(downTo) {
						start = cut
					}
				}
			}
			send(slices.Concat(fixed, messages[start:]))
		}
		return nil
	}
}

func condensed(t *task, window int, send sender) error {
	dir, err := os.MkdirTemp("", "condenser-bill-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	settings := experiments.Default()
	settings.AutoCondenseContext, settings.Summarizer.Provider = true, experiments.ProviderBuiltin
	manager := session.New(session.Options{DataDir: dir, Settings: settings})
	defer manager.Close()
	const taskID = "bill"
	model := session.Model{ID: t.log.Model, ContextWindow: window}
	if _, err := manager.Open(session.OpenParams{TaskID: taskID, Format: t.log.Format, Model: model, System: t.log.System, Tools: t.log.Tools}); err != nil {
		return err
	}
	parsed, start := map[string]*chat.Message{}, 0
	for _, end := range t.requests {
		if _, err := manager.Append(session.AppendParams{TaskID: taskID, Messages: t.log.Messages[start:end]}); err != nil {
			return err
		}
		sent, err := manager.Prepare(context.Background(), taskID)
		if err != nil {
			return err
		}
		request := slices.Clone(t.frame)
		for _, raw := range sent.Messages {
			if parsed[string(raw)] == nil {
				if parsed[string(raw)], err = t.log.Format.Parse(raw); err != nil {
					return err
				}
			}
			request = append(request, parsed[string(raw)])
		}
		send(request)
		start = end
	}
	return nil
}
