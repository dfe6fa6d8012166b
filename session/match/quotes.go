package match

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"condenser/condense"
	"condenser/internal/chat"
	"condenser/session/archive"
)

// An agent may retell a conversation as a transcript, or put a summary into words of its own.
// Such a text is known by the phrases that it quotes. They are compared by their letters and digits alone.

const (
	// phraseLength, in bytes, is longer than the headings that every summary has.
	phraseLength = 60
	mostPhrases  = 24
)

var escapedSpace = strings.NewReplacer(`\n`, "", `\t`, "", `\r`, "")

// letters is a text without all that quoting it may change.
func letters(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, escapedSpace.Replace(text))
}

// firstPhrase is how a text starts.
func firstPhrase(text string) string {
	start := letters(text[:min(len(text), 20*phraseLength)])
	return strings.ToValidUTF8(start[:min(len(start), phraseLength)], "")
}

// phrasesOf cuts a text into phrases, and takes some from all over it.
func phrasesOf(text string) (phrases []string) {
	for rest := letters(text); rest != "" && (phrases == nil || len(rest) >= phraseLength); {
		phrases = append(phrases, firstPhrase(rest))
		rest = rest[len(phrases[len(phrases)-1]):]
	}
	return spread(phrases)
}

func spread(phrases []string) (some []string) {
	for run := range slices.Chunk(phrases, len(phrases)/mostPhrases+1) {
		some = append(some, run[0])
	}
	return some
}

// phraseOf is the start of a message. It leaves out what the host says, which it says in every task.
func phraseOf(message *chat.Message) string {
	for _, part := range message.Parts {
		if part.Author == chat.Host || part.Kind == chat.Reasoning {
			continue
		}
		if phrase := firstPhrase(part.Text); phrase != "" {
			return phrase
		}
	}
	return ""
}

// quotedShare is the share of the phrases that a text holds. It is zero if there are none.
func quotedShare(text string, phrases []string) float64 {
	found := 0
	for _, phrase := range phrases {
		if strings.Contains(text, phrase) {
			found++
		}
	}
	return float64(found) / float64(max(len(phrases), 1))
}

// retoldShare is the share of a task's different messages that a text quotes. It is zero unless the human's first turn is among them.
func (m *Matcher) retoldShare(taskID, text string) float64 {
	s, err := m.tasks.Snapshot(taskID)
	if err != nil {
		return 0
	}
	var phrases []string
	seen, firstTurn := map[string]bool{"": true}, ""
	err = s.Scan(context.Background(), s.Branch(), func(entry condense.Entry) {
		if phrase := phraseOf(entry.Message); !seen[phrase] {
			seen[phrase], phrases = true, append(phrases, phrase)
		}
		if firstTurn == "" && entry.Author() == chat.Human {
			firstTurn = phraseOf(entry.Message)
		}
	})
	if err != nil || !strings.Contains(text, firstTurn) {
		return 0
	}
	return quotedShare(text, spread(phrases))
}

// Align follows a history through a Retold request that has a message for each of its own.
// It returns how many of each are accounted for, up to the last message that is quoted.
func Align(ctx context.Context, s *archive.Snapshot, told []*chat.Message) (stored, retold int, err error) {
	// reach lets a retelling have a few messages more than the history.
	const reach = 4
	texts := make([]string, len(told))
	for at, message := range told {
		texts[at] = letters(message.Plain())
	}
	length, missed := 0, 0
	err = s.Scan(ctx, s.Branch(), func(entry condense.Entry) {
		length++
		phrase := phraseOf(entry.Message)
		// Results of parallel calls may share a message.
		for at := max(retold-1, 0); at < min(len(told)-1, retold+missed+reach); at++ {
			isSameSide := (told[at].Role == chat.Assistant) == (entry.Role == chat.Assistant)
			if isNext := at == retold+missed; isSameSide && strings.Contains(texts[at], phrase) && (phrase != "" || isNext) {
				stored, retold, missed = length, at+1, 0
				return
			}
		}
		missed++
	})
	return stored, retold, err
}

// lettersOf is those of a history's first messages. It has been parsed before.
func (r *lookup) lettersOf(count int) string {
	var text strings.Builder
	for i := range min(count, r.History.Len()) {
		if message, err := r.History.Message(r.Format, i); err == nil {
			text.WriteString(letters(message.Plain()))
		}
	}
	return text.String()
}
