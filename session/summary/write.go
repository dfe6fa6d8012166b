package summary

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"condenser/condense"
	"condenser/condense/narrative"
	"condenser/internal/chat"
	"condenser/session/archive"
	"condenser/session/recall/search"
)

// Input is what a job works from. Its Length counts the messages of the History.
type Input struct {
	Order
	Narration archive.Narration
	// History holds the messages of the narration's past.
	History []condense.Entry
	// Keep stores a chapter, with what has been spent since the last. It is called from one goroutine at a time.
	Keep func(archive.Chapter, archive.Calls) error
}

// Outcome is how a job ended.
type Outcome struct {
	// Failure is why the job did not get through its chapters. Flaw is why Now, a merge or a single chapter is missing, though it did.
	Failure, Flaw error
	// Spent is what Keep has not been told of.
	Spent archive.Calls
}

// Write has the model write the chapters that are missing, then Now, and a merge if the chapters have outgrown their room.
func Write(ctx context.Context, model Model, input Input) (o Outcome) {
	w, ctx, stop := newWriter(ctx, model)
	defer stop()
	a := &author{Input: input, writer: w}
	o.Failure = a.writeChapters(ctx)
	if o.Flaw = a.skipped; o.Failure == nil && (a.kept > 0 || a.skipped == nil) {
		o.Flaw = cmp.Or(a.writeNowAndMerge(ctx), a.skipped)
	}
	if a.kept == 0 {
		o.Failure, o.Flaw = cmp.Or(o.Failure, o.Flaw), nil
	}
	o.Spent = w.takeSpent()
	return o
}

// author decides what to ask of the writer, and in which order.
type author struct {
	Input
	writer *writer

	// mu guards the Narration and what follows while pieces are under way.
	mu   sync.Mutex
	kept int
	// skipped is why a stretch was left to the builtin, and skippedIn holds the gaps that have one.
	skipped   error
	skippedIn []span
}

// skip passes over the first stretch of a gap that gets no usable reply, which would else block all later ones in every job.
// It returns any other failure.
func (a *author) skip(gap span, failure error) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if slices.Contains(a.skippedIn, gap) || !errors.Is(failure, errBadReply) {
		return failure
	}
	a.skipped, a.skippedIn = failure, append(a.skippedIn, gap)
	return nil
}

func (a *author) keep(chapter archive.Chapter) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if err := a.Keep(chapter, a.writer.takeSpent()); err != nil {
		return err
	}
	a.Narration, a.kept = a.Narration.With(chapter), a.kept+1
	return nil
}

// brief has the human's last turns among the history's first messages.
func (a *author) brief(piece narrative.Piece, length int) narrative.Brief {
	return narrative.Brief{Piece: piece, Human: narrative.HumanTurns(a.History[:length]), Focus: a.Focus, Custom: a.Summarizer.settings.Prompt}
}

func (a *author) writeChapters(ctx context.Context) error {
	n := a.Narration
	gaps := gapsIn(n, a.Length, func(at int) int { return a.History[at].Tokens() })
	transcripts, backlog := make([]narrative.Transcript, len(gaps)), 0
	for i, gap := range gaps {
		transcripts[i] = narrative.Render(a.History[gap.from:gap.to], a.CompressTools)
		backlog += transcripts[i].Weight()
	}
	if backlog == 0 && len(n.Unmerged) == 0 {
		return errors.New("there is nothing to summarize")
	}
	room, _ := condense.NarrativeRoom(a.Room, n.HumanTurns)
	room -= sum(sizesOf(n.Unmerged))

	crew := newCrew(a.writer.width)
	for i, gap := range gaps {
		startsExchange := exchangeStarts(a.History[gap.from:gap.to])
		// Each stretch is cut when its turn comes, to what is by then known of the model's window.
		for from, rest := gap.from, transcripts[i]; !rest.Empty() && crew.isReady(); {
			brief := a.brief(narrative.Chapter, from)
			stretch, left, next := rest.Stretch(narrative.StretchTokens, a.writer.room(brief), startsExchange)
			to := gap.from + next
			if left.Empty() {
				to = gap.to
			}
			chapter, size := archive.Chapter{First: n.Past[from], Last: n.Past[to-1]}, narrative.ChapterSize(stretch.Weight(), backlog, room)
			crew.start(func(isSlow func()) (err error) {
				if chapter.Text, err = a.writer.tell(ctx, brief, stretch, size, isSlow); err != nil {
					return a.skip(gap, err)
				}
				return a.keep(chapter)
			})
			from, rest = to, left
		}
	}
	return crew.wait()
}

func exchangeStarts(history []condense.Entry) func(at int) bool {
	messages := make([]*chat.Message, len(history))
	for at, entry := range history {
		messages[at] = entry.Message
	}
	cuts := chat.Cuts(messages)
	return func(at int) bool {
		_, found := slices.BinarySearch(cuts, at)
		return found
	}
}

// writeNowAndMerge writes the two side by side. Neither is lost for the other's failure.
func (a *author) writeNowAndMerge(ctx context.Context) error {
	n, crew := a.Narration, newCrew(a.writer.width)
	var nowFailure error
	crew.start(func(isSlow func()) error {
		nowFailure = a.writeNow(ctx, n, isSlow)
		return nil
	})
	m, isNeeded := planMerge(n, a.Room, a.Focus)
	if !isNeeded {
		return cmp.Or(crew.wait(), nowFailure)
	}
	// A long merge is written in sections, each from its own chapters.
	sources := sourcesOf(n, m.count, narrative.MergeSourceTokens)
	brief, total := a.brief(narrative.Merge, n.Unmerged[m.count-1].To), sources.Tokens()
	sections := make([]string, m.count)
	for i, rest := 0, sources; !rest.Empty() && crew.isReady(); i++ {
		limit := max(total*narrative.ReplyTokens/m.size, 1)
		section, left, _ := rest.Stretch(limit, limit, func(int) bool { return true })
		crew.start(func(isSlow func()) (err error) {
			sections[i], err = a.writer.tell(ctx, brief, section, m.size*section.Tokens()/total, isSlow)
			return err
		})
		rest = left
	}
	if err := crew.wait(); err != nil {
		return err
	}
	merged := n.Over(m.count, archive.Merged)
	merged.Text, merged.Asked, merged.Focus = strings.TrimSpace(strings.Join(sections, "\n\n")), m.size, a.Focus
	return cmp.Or(a.keep(merged), nowFailure)
}

func (a *author) writeNow(ctx context.Context, n archive.Narration, isSlow func()) (err error) {
	// Only so many messages are rendered, which is more than its share of the transcript holds.
	const newestMessages = 100
	history := a.History[n.Leading:n.Covers()]
	recent := narrative.Render(history[max(len(history)-newestMessages, 0):], a.CompressTools)
	_, size := condense.NarrativeRoom(a.Room, n.HumanTurns)
	var passages narrative.Transcript
	if a.Focus != "" {
		size, passages = size*narrative.FocusFactor, passagesOn(a.Focus, history)
	}
	page := n.Over(len(n.Unmerged), archive.NowPage)
	page.Text, err = a.writer.ask(ctx, a.brief(narrative.Now, n.Covers()), isSlow, func(brief narrative.Brief, room, most int) question {
		newest := recent.Last(min(narrative.RecentTokens, room/3))
		brief.Passages = passages.Last(min(narrative.PassageTokens, room/3))
		room -= newest.Tokens() + brief.Passages.Tokens()
		brief.Chapters = sourcesOf(n, len(n.Unmerged), min(room, narrative.MergeSourceTokens)).Last(room)
		return question{brief, newest, min(size, most)}
	})
	if err != nil {
		return err
	}
	return a.keep(page)
}

// passagesOn finds the originals that match a focus, the best last. The chapters may have dropped just that.
func passagesOn(focus string, history []condense.Entry) (passages narrative.Transcript) {
	const mostPassages = 30
	index := search.NewIndex()
	for at, entry := range history {
		// Redacting comes first: a key that has been cut in two is no longer recognised.
		index.Add(at+1, &chat.Message{Parts: []chat.Part{{Text: condense.Redact(entry.Plain())}}})
	}
	for _, hit := range slices.Backward(index.Search(search.Query{Text: focus, Limit: mostPassages})) {
		passages = passages.With(history[hit.Number-1].Handle, "passage", hit.Excerpt)
	}
	return passages
}
