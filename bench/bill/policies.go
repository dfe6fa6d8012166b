package bill

import (
	"context"
	"encoding/json"
	"os"
	"slices"
	"sync"
	"time"

	"condenser/experiments"
	"condenser/internal/chat"
	"condenser/internal/llm"
	"condenser/internal/llm/llmtest"
	"condenser/internal/tokens"
	"condenser/internal/wire"
	"condenser/session"
	"condenser/session/archive"
	"condenser/session/summary"
)

const (
	// model names the prices and the cache's lifetime.
	model = "claude-sonnet-4-5"

	// A summary model writes 2,000 tokens in 45 s.
	tokenTime = 45 * time.Second / 2000
)

// A policy sends each of a task's requests to an account.
type policy func(a *account) error

func untouched(a *account) error {
	for n, r := range a.task.requests {
		a.send(n, a.task.history[:r.length])
	}
	return nil
}

// halving drops the oldest exchanges at Condenser's threshold, down to half of it.
func halving(a *account) error {
	history, threshold := a.task.history, int(experiments.Default().Threshold*float64(a.window))
	leading := chat.LeadingSystem(history)
	start := leading
	for n, r := range a.task.requests {
		from := func(cut int) []*chat.Message { return slices.Concat(history[:leading], history[cut:r.length]) }
		if a.task.fixed+chat.Tokens(from(start)) > threshold {
			for _, cut := range chat.Cuts(history[:r.length]) {
				if cut > start && a.task.fixed+chat.Tokens(from(start)) > threshold/2 {
					start = cut
				}
			}
		}
		a.send(n, from(start))
	}
	return nil
}

// condensing runs Condenser's own session, and sleeps through the log's pauses. It needs a clock on which that takes no time.
func condensing(economy, withModel bool) policy {
	return func(a *account) error {
		dir, err := os.MkdirTemp("", "condenser-bill-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(dir)
		settings := experiments.Default()
		settings.AutoCondenseContext, settings.Economy = true, economy
		manager := session.New(session.Options{DataDir: dir, Settings: settings})
		defer manager.Close()
		if withModel {
			manager.SetAccess(summary.Access{HostModel: &archive.Model{ID: model}, Host: func(string) llm.Client { return &summaryModel{bill: a.bill} }})
		}
		const taskID = "bill"
		log, parser, length := a.task.log, newParser(a.task), 0
		_, err = manager.Open(session.OpenParams{
			TaskID: taskID, Format: log.Format, Model: archive.Model{ID: model, ContextWindow: a.window}, System: []byte(chat.Quote(a.task.system)),
		})
		if err != nil {
			return err
		}
		for n, r := range a.task.requests {
			time.Sleep(r.pause)
			if _, err := manager.Append(session.AppendParams{TaskID: taskID, Messages: log.Messages[length:r.length]}); err != nil {
				return err
			}
			sent, err := manager.Prepare(context.Background(), session.PrepareParams{TaskID: taskID})
			if err != nil {
				return err
			}
			messages, err := parser.parse(sent.Messages)
			if err != nil {
				return err
			}
			a.send(n, messages)
			length = r.length
		}
		// The human never comes back, and whatever is prepared for that is paid for in vain.
		time.Sleep(2 * time.Hour)
		return nil
	}
}

// summaryModel takes its time and is paid for, but its words hold nothing, so that they add nothing to what survives.
type summaryModel struct {
	// mu guards the bill's summaries, as several are written at once.
	mu sync.Mutex
	*bill
}

func (m *summaryModel) Generate(ctx context.Context, r llm.Request) (llm.Reply, error) {
	_, words := llmtest.SummaryAsked(r.Prompt)
	text := llmtest.Filler(words)
	usage := llm.Usage{Input: tokens.Count(r.System) + tokens.Count(r.Prompt), Output: tokens.Count(text)}
	m.mu.Lock()
	m.summaries.Input += usage.Input
	m.summaries.Output += usage.Output
	m.mu.Unlock()
	select {
	case <-time.After(time.Duration(usage.Output) * tokenTime):
		return llm.Reply{Text: text, Usage: usage}, nil
	case <-ctx.Done():
		return llm.Reply{}, ctx.Err()
	}
}

// parser reads and counts each distinct message once.
type parser struct {
	format wire.Format
	known  map[string]*chat.Message
}

func newParser(t *task) parser {
	p := parser{t.log.Format, map[string]*chat.Message{}}
	for _, message := range t.history {
		p.known[string(message.Raw)] = message
	}
	return p
}

func (p parser) parse(raws []json.RawMessage) ([]*chat.Message, error) {
	messages := make([]*chat.Message, len(raws))
	for at, raw := range raws {
		if p.known[string(raw)] == nil {
			message, err := p.format.Parse(slices.Clone(raw))
			if err != nil {
				return nil, err
			}
			p.known[string(raw)] = message
		}
		messages[at] = p.known[string(raw)]
	}
	return messages, nil
}
