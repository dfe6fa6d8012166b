package summary

import (
	"context"
	"slices"

	"condenser/condense"
	"condenser/condense/narrative"
	"condenser/internal/chat"
	"condenser/session/recall/search"
)

// writeNow returns the page on where things stand. For a chapter that is still being written, it reads what was said in that stretch.
func (a *author) writeNow(ctx context.Context, isSlow func()) (string, error) {
	// Only so many messages are rendered, which is more than its share of the transcript holds.
	const newestMessages = 100
	n := a.soFar()
	end := n.Covers()
	var said narrative.Transcript
	for _, gap := range a.gaps(n) {
		said, end = said.Then(narrative.Render(a.History[gap.from:gap.to], a.Bulk).Spoken()), max(end, gap.to)
	}
	history := a.History[n.Leading:end]
	recent := narrative.Render(history[max(len(history)-newestMessages, 0):], a.Bulk)
	shown, size := condense.NarrativeRoom(a.Room, n.HumanTurns)
	var passages narrative.Transcript
	if a.Focus != "" {
		size, passages = size*narrative.FocusFactor, passagesOn(a.Focus, history)
	}
	return a.writer.ask(ctx, a.brief(narrative.Now, end), isSlow, func(brief narrative.Brief, room, most int) question {
		newest := recent.Last(min(a.Bulk.Of(narrative.RecentTokens), room/3))
		brief.Passages = passages.Last(min(narrative.PassageTokens, room/3))
		room -= newest.Tokens() + brief.Passages.Tokens()
		earlier := said.Without(newest).Last(min(a.Bulk.Of(narrative.SaidTokens), room/2))
		room -= earlier.Tokens()
		brief.Chapters = sourcesOf(n, len(n.Unmerged), min(room, shown)).Last(min(room, narrative.MergeSourceTokens))
		return question{brief: brief, text: earlier.Then(newest), size: min(size, most)}
	})
}

// passagesOn finds the originals that match a focus, the best last. The chapters may have dropped just that.
func passagesOn(focus string, history []condense.Entry) (passages narrative.Transcript) {
	const mostPassages = 30
	messages := make([]*chat.Message, len(history))
	for at, entry := range history {
		// Redacting comes first: a key that has been cut in two is no longer recognised.
		messages[at] = &chat.Message{Parts: []chat.Part{{Text: condense.Redact(entry.Plain())}}}
	}
	for _, hit := range slices.Backward(search.In(messages, search.Query{Text: focus, Limit: mostPassages})) {
		passages = passages.With(history[hit.Number-1].Handle, "passage", hit.Excerpt)
	}
	return passages
}
