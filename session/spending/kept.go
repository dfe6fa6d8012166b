package spending

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"condenser/condense"
	"condenser/experiments"
	"condenser/internal/agent"
	"condenser/internal/agent/logs"
	"condenser/internal/chat"
	"condenser/internal/wire"
	"condenser/session/archive"
	"condenser/session/budget"
)

// A real condensation holds its history in memory, and takes far longer than adding up a bill.
// So it is tried on no more than mostHistory bytes of a log, and on allHistories in all.
const mostHistory, allHistories = 16 << 20, 64 << 20

// trial is a compaction by an agent, in whose place a condensation is tried.
type trial struct {
	*conversation
	made *logs.Compaction
}

// trialsOf picks each log's last compaction that is within reach, the newest first.
func trialsOf(conversations []*conversation) (trials []trial) {
	for _, c := range conversations {
		for _, made := range slices.Backward(c.Compactions) {
			if len(made.Turns) > 0 && made.Bytes <= mostHistory && len(c.Calls) > 0 && !made.IsCopy && !c.usedCondenser() {
				trials = append(trials, trial{c, made})
				break
			}
		}
	}
	slices.SortStableFunc(trials, func(a, b trial) int { return b.made.At.Compare(a.made.At) })
	left := allHistories
	return slices.DeleteFunc(trials, func(t trial) bool {
		left -= t.made.Bytes
		return left < 0
	})
}

func addKept(ctx context.Context, estimates []Estimate, conversations []*conversation) {
	if len(estimates) == 0 {
		return
	}
	kept := make([]Kept, len(estimates))
	for _, t := range trialsOf(conversations) {
		log, history := t.history(ctx)
		// Only a turn that is known to have met a compaction can count against the agent.
		turns := slices.DeleteFunc(turnsIn(history), func(turn logs.Words) bool { return !t.wasCompacted(turn) })
		for at, e := range estimates {
			if len(turns) == 0 {
				break
			}
			if after, err := t.condensed(log, history, e.Mode); err == nil {
				kept[at].Logs++
				kept[at].Turns += len(turns)
				kept[at].ByAgent += countHeld(turns, t.keptByAgent())
				kept[at].ByCondenser += countHeld(turns, after)
			}
		}
	}
	for at, k := range kept {
		if k.Turns > 0 {
			estimates[at].Kept = &k
		}
	}
}

// history is all that came before the compaction. It is empty if the log can't be read again, as a pipe can't.
func (t trial) history(ctx context.Context) (log *logs.Log, history []*chat.Message) {
	if info, err := os.Stat(t.bill.Path); err != nil || !info.Mode().IsRegular() {
		return nil, nil
	}
	log, err := logs.ReadStart(ctx, t.bill.Path, t.made.Records)
	if err != nil {
		return nil, nil
	}
	for at, raw := range log.Messages {
		// A document is one record, and so has what came later too.
		if message, err := log.Format.Restore(raw); err == nil && (t.made.At.IsZero() || !log.Times[at].After(t.made.At)) {
			history = append(history, agent.ReaderFor(log.Agent).Read(message))
		}
	}
	return log, history
}

func (c *conversation) wasCompacted(turn logs.Words) bool {
	return slices.ContainsFunc(c.Compactions, func(made *logs.Compaction) bool { return slices.Contains(made.Turns, turn) })
}

func turnsIn(history []*chat.Message) (turns []logs.Words) {
	for _, message := range history {
		if typed := message.Typed(); typed != "" {
			turns = append(turns, logs.Words(typed))
		}
	}
	return turns
}

func countHeld(turns []logs.Words, text string) (held int) {
	passage := logs.NewPassage(text)
	for _, turn := range turns {
		if passage.Holds(turn) {
			held++
		}
	}
	return held
}

func (t trial) keptByAgent() string {
	var kept []logs.Words
	for at, turn := range t.made.Turns {
		if t.made.Kept[at] {
			kept = append(kept, turn)
		}
	}
	return lines(kept)
}

func lines(turns []logs.Words) string {
	var text strings.Builder
	for _, turn := range turns {
		text.WriteString(string(turn) + "\n")
	}
	return text.String()
}

// condensed is the condensed message, with the builtin's narrative, and the human's turns that follow it.
func (t trial) condensed(log *logs.Log, history []*chat.Message, mode string) (string, error) {
	facts := budget.Facts{Settings: experiments.Default()}
	facts.Settings.AutoCondenseContext, facts.Settings.Economy = true, mode == economyMode
	facts.Model.ID = log.Model
	facts.Model.LoggedWindow, facts.KnownLimit.Tokens = t.limits(log.Model)
	facts.Counting.Unseen, facts.Counting.Ratio = t.fixed, t.ratio(log, history)
	b := budget.New(facts)
	request := condense.Request{
		Format: log.Format, Current: chat.Tokens(history), Budget: b.HistoryRoom(b.Target),
		PreserveRecent: b.Settings.PreserveRecent, CompressTools: b.Settings.CompressTools,
	}
	for at, message := range history {
		request.History = append(request.History, condense.Entry{Message: message, Handle: archive.Handle(at + 1)})
	}
	layer, err := condense.Condense(request)
	if errors.Is(err, condense.ErrNothingToGain) {
		return lines(turnsIn(history)), nil
	} else if err != nil {
		return "", err
	}
	after := layer.Context(log.Format, request.History[layer.Cut:], func(int) bool { return false })
	return layer.Text + "\n" + lines(turnsIn(after)), nil
}

// ratio is how many tokens the provider counted for each of ours, as a task would have learned. It never makes the room larger.
func (t trial) ratio(log *logs.Log, history []*chat.Message) float64 {
	const most = 2
	for at := len(history) - 1; at > 0; at-- {
		if usage, ok := wire.ParseUsage(log.Usage[at]); ok {
			return max(1, min(most, float64(usage.Input-t.fixed)/float64(chat.Tokens(history[:at]))))
		}
	}
	return 1
}
