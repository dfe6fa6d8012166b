package budget

import (
	"slices"
	"time"

	"condenser/experiments"
	"condenser/internal/chat"
	"condenser/internal/wire"
	"condenser/session/archive"
)

const (
	// leadTurns is how many turns like the latest ones a summary is given before it is due.
	leadTurns = 3
	// markedMessages is how far from the end a client's cache marks are looked for.
	markedMessages = 4
)

// FactsOf gathers the facts that a snapshot holds. The caller adds the Summary and the LastRequest.
func FactsOf(s *archive.Snapshot, settings experiments.Settings, now time.Time) Facts {
	context := s.Context()
	f := Facts{
		Settings: settings, Now: now, Setup: s.Setup(), Meter: s.Meter(), Pace: paceOf(s), Outdated: s.IsOutdated(), Pending: s.IsPending(),
		Paused: s.Summary().Paused, ThroughGateway: s.Summary().Source == archive.GatewaySource,
		Local: Local{Fixed: context.Fixed, Instructions: context.Instructions, Total: context.Total},
	}
	uncounted := context.Total
	if anchor := f.Counting.Anchor; anchor != nil && anchor.Key == context.Key && s.Holds(anchor.Tip) {
		f.Anchored, uncounted = true, uncounted-anchor.Local
	}
	f.Local.Doubtful = doubtfulIn(context.Messages, uncounted)
	if f.KnownLimit.Chat > 0 {
		f.Local.Chat = chatIn(context.Messages[context.Leading:])
	}
	last := context.Messages[max(len(context.Messages)-markedMessages, 0):]
	f.HourMarks = slices.ContainsFunc(last, func(message *chat.Message) bool { return message.CacheMarks > 0 && wire.MarksForAnHour(message.Raw) })
	return f
}

func paceOf(s *archive.Snapshot) (pace Pace) {
	condensedAt := 0
	if active := s.Active(); active != nil {
		condensedAt, pace.LastAfter = active.Length, active.TokensAfter
	}
	for _, made := range s.InForce() {
		pace.Removed += made.Saved()
	}
	// Read from the end, each reply is met at its last item.
	turns, wasReply := 0, false
	for at, number := range slices.Backward(s.Branch()) {
		if pace.Requests >= horizon {
			break
		}
		node := s.Node(number)
		isReply := node.Role == chat.Assistant
		if isReply && (at == 0 || s.Node(s.TipAt(at)).Role != chat.Assistant) {
			pace.Requests++
			if at >= condensedAt {
				pace.RequestsSince++
			}
		}
		if wasReply && !isReply {
			turns++
		}
		if turns < leadTurns && at >= condensedAt {
			pace.Growth += node.Size.Total()
		}
		if turns == 0 && !isReply {
			pace.Arrived, pace.HumanTurn = pace.Arrived+node.Size.Total(), pace.HumanTurn || node.Size.Human > 0
		}
		wasReply = isReply
	}
	return pace
}

// doubtfulIn looks at the last messages, up to a size.
func doubtfulIn(messages []*chat.Message, size int) (doubtful int) {
	for _, message := range slices.Backward(messages) {
		if size <= 0 {
			break
		}
		size -= message.Tokens()
		for _, part := range message.Parts {
			if part.Kind == chat.Other {
				doubtful += part.Weight * 3 / 4
			}
		}
	}
	return doubtful
}

// chatIn is the size of the conversation that stands before the host's last instruction.
func chatIn(messages []*chat.Message) (beforeInstruction int) {
	size := 0
	for _, message := range messages {
		if slices.ContainsFunc(message.Parts, isInstruction) {
			beforeInstruction = size
		} else {
			size += message.Tokens()
		}
	}
	return beforeInstruction
}

func isInstruction(part chat.Part) bool {
	return part.Kind == chat.Text && part.Author == chat.Host &&
		slices.ContainsFunc(part.Notices(), func(notice chat.Notice) bool { return notice.Kind == chat.Instruction })
}

// WindowOf is a task's window under some settings, from what a listing reads of it.
func WindowOf(task archive.Summary, setup archive.Setup, meter archive.Meter, settings experiments.Settings) int {
	f := Facts{Settings: settings, Setup: setup, Meter: meter, ThroughGateway: task.Source == archive.GatewaySource}
	f.Local.Fixed = setup.Preamble.System + setup.Preamble.Tools + setup.Hosting.Hidden
	return f.levels().Window.Size
}
