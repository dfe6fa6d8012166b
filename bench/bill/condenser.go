package bill

import (
	"context"
	"fmt"
	"os"
	"sync"
	"time"

	"condenser/experiments"
	"condenser/internal/agent"
	"condenser/internal/chat"
	"condenser/internal/llm"
	"condenser/internal/llm/llmtest"
	"condenser/internal/tokens"
	"condenser/session"
	"condenser/session/archive"
	"condenser/session/match"
	"condenser/session/summary"
)

// A summary model writes 2,000 tokens in 45 s.
const tokenTime = 45 * time.Second / 2000

// condensing runs Condenser's own session as the gateway does, and sleeps through the log's pauses. It needs a clock on which that takes no time.
func condensing(economy, withModel bool) policy {
	return func(a *account) error {
		dir, err := os.MkdirTemp("", "condenser-bill-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(dir)
		settings := experiments.Default()
		settings.AutoCondenseContext, settings.Economy, settings.Summarizer.Provider = true, economy, experiments.ProviderBuiltin
		if withModel {
			settings.Summarizer.Provider = experiments.ProviderEditor
		}
		manager := session.New(session.Options{DataDir: dir, Settings: settings})
		defer manager.Close()
		writer := &summaryModel{bill: a.bill}
		manager.SetAccess(summary.Access{HostModel: &archive.Model{ID: model}, Host: func(string) llm.Client { return writer }})
		parser := newParser(a.task)
		for n, r := range a.task.requests {
			time.Sleep(r.pause)
			if err := a.takeTurn(manager, parser, n); err != nil {
				return err
			}
		}
		stats, err := manager.Stats("")
		if err != nil {
			return err
		}
		a.byModel += stats.ByMethod[archive.MethodModel]
		// The human never comes back, and whatever is prepared for that is paid for in vain.
		time.Sleep(2 * time.Hour)
		return nil
	}
}

// takeTurn bills the context that Condenser gives for the nth request, and tells it the provider's usage.
func (a *account) takeTurn(manager *session.Manager, parser parser, n int) error {
	format, sent := a.task.log.Format, a.task.log.Messages[:a.task.requests[n].length]
	turn, err := manager.Serve(context.Background(), session.Request{
		Conversation: match.Conversation{Format: format, ID: "bill", History: archive.NewHistory(sent)},
		Model:        archive.Model{ID: model, ContextWindow: a.window},
		System:       []byte(chat.Quote(a.task.system)),
		AgentLimit:   agent.Limit{Tokens: a.agentLimit},
	})
	if err != nil {
		return err
	}
	if condensed := turn.Messages(); condensed != nil {
		sent = condensed
	}
	messages, err := parser.parse(sent)
	if err != nil {
		return err
	}
	usage, reply := a.send(n, messages), format.NewReply()
	reply.Read(fmt.Appendf(nil, `{"usage":{"cache_read_input_tokens":%d,"cache_creation_input_tokens":%d,"cache_creation":{"ephemeral_1h_input_tokens":%d}}}`,
		usage.CacheRead, usage.CacheWrite, usage.HourWrite))
	return turn.Answered(reply)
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
	m.summaries += dollars(usage)
	m.mu.Unlock()
	select {
	case <-time.After(time.Duration(usage.Output) * tokenTime):
		return llm.Reply{Text: text, Usage: usage}, nil
	case <-ctx.Done():
		return llm.Reply{}, ctx.Err()
	}
}
