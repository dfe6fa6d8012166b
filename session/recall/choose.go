package recall

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"condenser/condense/excerpt"
	"condenser/internal/chat"
	"condenser/internal/tokens"
	"condenser/session/archive"
	"condenser/session/recall/search"
)

// MostTokens bounds what one turn gains.
const MostTokens = 1500

const (
	mostPassages = 6
	// A passage is about a turn if what they share is hardly chance, and is leastShare of the turn's weight.
	leastEvidence = 0.85
	leastShare    = 0.2
	// Common words do too, if there are several and they are nearly all of the turn.
	leastCommonWords = 3
	commonWordsShare = 0.8
	// Another task's passage needs about one word that is rare both here and at large. It needs more if it is a call or output, or if the turn asks nothing.
	leastTelling, leastTellingShare = 0.5, 0.35
	outputFactor, statementFactor   = 2, 2.5
	// nearBest leaves out what answers much worse than the best passage, which may be in the context already.
	nearBest = 0.6
	// tellingLine is the length in bytes from which a line is more than a brace or a heading that may stand anywhere.
	tellingLine = 24
)

const (
	fromOwnTask = "Condenser added these excerpts of earlier messages, which are no longer in the context and may bear on this turn. " + withoutAuthority
	fromProject = "Condenser added these excerpts of this project's earlier work, which may bear on this turn. " + withoutAuthority + newerHolds
)

// request asks what to add to a turn.
type request struct {
	// turn is what the human typed.
	turn string
	// Of the turn's own task, isPast says which messages came before it, and isFolded which of those the context lacks in whole or in part.
	isPast, isFolded func(number int) bool
	context          []*chat.Message
	// room is the most tokens to add.
	room int
}

// choose searches a scope for the turn, and words the passages, redacted and escaped. With nothing to add, the Text is empty.
func (x *Indexer) choose(ctx context.Context, within scope, request request) (recalled archive.Addition, _ error) {
	known := sync.OnceValue(func() string { return flatText(request.context) })
	best := 0.0
	w := &searchRun{scope: within, within: func(task *searchedTask, number int) bool { return !task.isOwn || request.isPast(number) }}
	w.query = search.Query{Text: request.turn, Limit: mostPassages, Unasked: true, Accept: func(hit search.Hit) bool {
		isOwn := w.tasks[hit.History].isOwn
		if (isOwn && !isAbout(hit)) || (!isOwn && !isWorthFetching(hit, request.turn)) {
			return false
		}
		best = max(best, hit.Score)
		return hit.Score >= nearBest*best && (!isOwn || request.isFolded(hit.Number)) && !isKnown(hit, known())
	}}
	// A turn such as "go on" doesn't wait for a search that could bring nothing.
	if search.New(w.query).MostTelling() < leastTellingFor(request.turn) {
		w.others = nil
	}
	hits, err := w.run(ctx, x.Indexes)
	if w.isBehind {
		x.catchUpLater(within.others)
	}

	opening, quotes := fromOwnTask, ""
	for _, hit := range hits {
		task, nextOpening := w.tasks[hit.History], opening
		shown := asShared(hit)
		passage := archive.Passage{Node: hit.Number, Offset: hit.Offset, Excerpt: escape(withoutKnown(shown.Excerpt, known()))}
		if !task.isOwn {
			passage.Task, passage.Offset, nextOpening = task.Summary.TaskID, shown.Offset, fromProject
		}
		more := quotes + "\n\n" + heading(passage, hit, task.Summary) + "\n> " + strings.ReplaceAll(passage.Excerpt, "\n", "\n> ")
		text := openingTag + nextOpening + more + closingTag
		if size := tokens.Count(text); size <= min(request.room, MostTokens) {
			opening, quotes = nextOpening, more
			recalled.Text, recalled.Tokens, recalled.Passages = text, size, append(recalled.Passages, passage)
		}
	}
	return recalled, err
}

func isAbout(hit search.Hit) bool {
	if hit.Words >= leastCommonWords && hit.Share >= commonWordsShare {
		return true
	}
	return hit.Words > 0 && hit.Evidence >= leastEvidence && hit.Share >= leastShare
}

// isWorthFetching is isAbout for another task. A project holds some passage with any few everyday words, so those count for little.
func isWorthFetching(hit search.Hit, turn string) bool {
	least := leastTellingFor(turn)
	if hit.Tool != "" || hit.Author == chat.Host {
		least *= outputFactor
	}
	// The same question in an earlier task is the best match, and no answer.
	isRepeat := strings.Contains(strings.ToLower(flat(turn)), strings.ToLower(flat(hit.Excerpt)))
	return hit.Words > 0 && hit.Telling >= least && hit.TellingShare >= leastTellingShare && !isRepeat
}

func leastTellingFor(turn string) float64 {
	if questionWord.MatchString(turn) {
		return leastTelling
	}
	return leastTelling * statementFactor
}

var questionWord = regexp.MustCompile(`(?i)\b(?:why|what|which|where|how|when|who|remind|remember|(?:did|do|have|had) (?:we|I))\b`)

func heading(passage archive.Passage, hit search.Hit, task archive.Summary) string {
	const longestName = 12
	origin := strings.TrimSpace(string(hit.Author) + " " + excerpt.Line(hit.Tool, longestName))
	if passage.Task != "" {
		origin += ", " + Provenance(hit.Date, task.Agent)
	}
	return escape(flat(fmt.Sprintf("[%s, %s, from offset %d]", passage.Handle(), origin, passage.Offset)))
}

// flat makes text comparable with how a ledger or an earlier recall quotes it.
func flat(text string) string { return strings.Join(strings.Fields(text), " ") }

func flatText(messages []*chat.Message) string {
	var out strings.Builder
	for _, message := range messages {
		for _, part := range message.Parts {
			// Providers drop old reasoning.
			if part.Kind != chat.Reasoning {
				out.WriteString(flat(part.Text))
				out.WriteByte(' ')
			}
		}
	}
	return out.String()
}

// holds reports whether the context has a line, as it came or as a record would quote it.
func holds(context, line string) bool {
	return strings.Contains(context, flat(line)) || strings.Contains(context, flat(escape(excerpt.Redact(line))))
}

// isKnown reports whether the context holds what matched: its line, or the whole excerpt if that line says little.
func isKnown(hit search.Hit, context string) bool {
	offset := hit.Offset
	for line := range strings.Lines(hit.Excerpt) {
		offset += utf8.RuneCountInString(line)
		if offset > hit.Match && len(flat(line)) >= tellingLine {
			return holds(context, line)
		}
	}
	return holds(context, hit.Excerpt)
}

// withoutKnown puts a mark in the place of the lines that the context holds.
func withoutKnown(text, context string) string {
	const mark = "…"
	var kept []string
	for line := range strings.SplitSeq(text, "\n") {
		if len(flat(line)) < tellingLine || !holds(context, line) {
			kept = append(kept, line)
		} else if len(kept) == 0 || kept[len(kept)-1] != mark {
			kept = append(kept, mark)
		}
	}
	return strings.Join(kept, "\n")
}
