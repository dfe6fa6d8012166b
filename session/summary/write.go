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

// Write has the model write the chapters that are missing, Now, and a merge if the chapters have outgrown their room.
// Now starts beside the last chapters, so that a short backlog takes as long as one call.
func Write(ctx context.Context, model Model, input Input) (o Outcome) {
	w, ctx, stop := newWriter(ctx, model)
	defer stop()
	a := &author{Input: input, writer: w}
	chapters, others := newCrew(w.width), newCrew(w.width)
	var now string
	var nowFailure, mergeFailure error
	o.Failure = a.startChapters(ctx, chapters)
	if o.Failure == nil && chapters.isReady() && !a.hasOnlySkipped() {
		others.start(func(isSlow func()) error {
			now, nowFailure = a.writeNow(ctx, isSlow)
			return nil
		})
	}
	o.Failure = cmp.Or(o.Failure, chapters.wait())
	isTold := o.Failure == nil && !a.hasOnlySkipped()
	if isTold {
		mergeFailure = a.writeMerge(ctx, others)
	}
	if nowFailure = cmp.Or(others.wait(), nowFailure); isTold && now != "" {
		page := a.Narration.Over(len(a.Narration.Unmerged), archive.NowPage)
		page.Text = now
		nowFailure = a.keep(page)
	}
	o.Flaw = cmp.Or(mergeFailure, nowFailure, a.skipped)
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

func (a *author) hasOnlySkipped() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.kept == 0 && a.skipped != nil
}

// soFar is the narration with the chapters that have been kept.
func (a *author) soFar() archive.Narration {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.Narration
}

func (a *author) gaps(n archive.Narration) []span {
	return gapsIn(n, a.Length, func(at int) int { return a.History[at].Tokens() })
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

// startChapters returns when the last one is under way, or one has failed.
func (a *author) startChapters(ctx context.Context, crew *crew) error {
	n := a.Narration
	gaps := a.gaps(n)
	transcripts, backlog := make([]narrative.Transcript, len(gaps)), 0
	for i, gap := range gaps {
		transcripts[i] = narrative.Render(a.History[gap.from:gap.to], a.Bulk)
		backlog += transcripts[i].Weight()
	}
	if backlog == 0 && len(n.Unmerged) == 0 {
		return errors.New("there is nothing to summarize")
	}
	room, _ := condense.NarrativeRoom(a.Room, n.HumanTurns)
	room -= sum(sizesOf(n.Unmerged))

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
				if chapter.Text, err = a.writer.tell(ctx, question{brief, stretch, size, a.rereading(chapter.First)}, isSlow); err != nil {
					return a.skip(gap, err)
				}
				return a.keep(chapter)
			})
			from, rest = to, left
		}
	}
	return nil
}

func (a *author) rereading(first int) int {
	if a.Rereading == nil {
		return 0
	}
	return a.Rereading(first)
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

func (a *author) writeMerge(ctx context.Context, crew *crew) error {
	n := a.Narration
	m, isNeeded := planMerge(n, a.Room, a.Focus)
	if !isNeeded {
		return nil
	}
	// A long merge is written in sections, each from its own chapters.
	sources := sourcesOf(n, m.count, narrative.MergeSourceTokens)
	brief, total := a.brief(narrative.Merge, n.Unmerged[m.count-1].To), sources.Tokens()
	sections := make([]string, m.count)
	for i, rest := 0, sources; !rest.Empty() && crew.isReady(); i++ {
		limit := max(total*narrative.ReplyTokens/m.size, 1)
		section, left, _ := rest.Stretch(limit, limit, func(int) bool { return true })
		crew.start(func(isSlow func()) (err error) {
			sections[i], err = a.writer.tell(ctx, question{brief: brief, text: section, size: m.size * section.Tokens() / total}, isSlow)
			return err
		})
		rest = left
	}
	if err := crew.wait(); err != nil {
		return err
	}
	merged := n.Over(m.count, archive.Merged)
	merged.Text, merged.Asked, merged.Focus = strings.TrimSpace(strings.Join(sections, "\n\n")), m.size, a.Focus
	return a.keep(merged)
}
