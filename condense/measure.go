package condense

import (
	"path"
	"slices"
	"strings"

	"condenser/condense/action"
	"condenser/condense/ledger"
	"condenser/condense/prose"
	"condenser/internal/chat"
)

// Rereads counts the calls in history[from:to] that read a file again whose earlier reads all lie in history[:cut].
// A file counts once.
func Rereads(history []Entry, cut, from, to int) int {
	folded := map[string]bool{}
	count := 0
	for at, entry := range history[:min(to, len(history))] {
		for _, call := range calls(entry) {
			again := false
			for _, file := range action.Of(call).Reads {
				file = path.Clean(file)
				again = again || at >= from && folded[file]
				folded[file] = at < cut
			}
			if again && at >= cut {
				count++
			}
		}
	}
	return count
}

func calls(entry Entry) []chat.Part {
	return slices.DeleteFunc(slices.Clone(entry.Parts), func(part chat.Part) bool { return part.Kind != chat.Call })
}

// Share is how many of some things were kept.
type Share struct{ Kept, Of int }

// Retention is what a context holds of its history. It shows what is present, not that a model makes use of it.
type Retention struct {
	// Asks are the human's turns of which their own words remain, whole or in part. WholeAsks counts the whole ones.
	Asks, WholeAsks Share
	// Files are the files changed, by their base names.
	Files Share
}

// Retain measures a context that stands for a history.
func Retain(history []Entry, context []*chat.Message) Retention {
	asks, files := map[string]bool{}, map[string]bool{}
	for at, entry := range history {
		if ask := strings.TrimSpace(ledger.Typed(history, at)); ask != "" {
			asks[Redact(ask)] = true
		}
		for _, call := range calls(entry) {
			for _, change := range action.Of(call).Changes {
				if change.Fate == "" {
					files[path.Base(strings.ReplaceAll(change.Path, `\`, "/"))] = true
				}
			}
		}
	}
	var texts, quoted []string
	for _, message := range context {
		quoted = append(quoted, oneLine(Redact(message.Said(chat.Human))), oneLine(message.Said(chat.Host)))
		texts = append(texts, oneLine(message.Plain()))
	}
	text := strings.Join(texts, " ")
	inText := func(item string) bool { return strings.Contains(text, item) }
	humans, own := strings.Join(quoted, " "), ownWords(asks)
	isQuoted := func(words string) bool { return strings.Contains(humans, oneLine(words)) }
	return Retention{
		Asks:      share(asks, func(ask string) bool { return isQuoted(ask) || slices.ContainsFunc(own[ask], isQuoted) }),
		WholeAsks: share(asks, isQuoted),
		Files:     share(files, inText),
	}
}

// ownWords gives each turn its sentences that no other turn has: only those show that it was kept.
func ownWords(asks map[string]bool) map[string][]string {
	own, holders := map[string][]string{}, map[string]int{}
	for ask := range asks {
		own[ask] = prose.OwnSentences(ask)
		for _, sentence := range own[ask] {
			holders[sentence]++
		}
	}
	for ask := range own {
		own[ask] = slices.DeleteFunc(own[ask], func(sentence string) bool { return holders[sentence] > 1 })
	}
	return own
}

func share(items map[string]bool, kept func(string) bool) Share {
	result := Share{Of: len(items)}
	for item := range items {
		if kept(item) {
			result.Kept++
		}
	}
	return result
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
