package ledger

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"condenser/condense/excerpt"
	"condenser/internal/tokens"
)

// openingRunes is how much of a turn stays for as long as the turn does: about a sentence.
const openingRunes = 100

// opening returns the start of a text, up to the end of a word. A run of white space counts as one rune.
func opening(text string) string {
	const longestWord = 12
	count, spaced := 0, true
	for at, r := range text {
		space := unicode.IsSpace(r)
		if count >= openingRunes && !spaced && (space || r > unicode.MaxLatin1 || count >= openingRunes+longestWord) {
			return text[:at]
		}
		if !space || !spaced {
			count++
		}
		spaced = space
	}
	return text
}

// ruleWords mark a sentence as a standing rule. Without one, a rule still ranks by being unlike the other turns.
var ruleWords = []string{
	"never", "always", "don't", "don’t", "dont ", "do not", "must ", "from now on", "make sure", "avoid ", "remember",
	"jamais", "toujours", "ne pas ", "nunca", "siempre", "sempre", "não ", "niemals", " nie ", "immer ", " mai ", "nooit", "altijd", "nigdy", "zawsze", "asla ",
	"никогда", "всегда", "нельзя", "不要", "禁止", "必须", "永远", "绝不", "始终", "絶対", "必ず", "常に", "ないで", "절대", "항상", "반드시", "지 마",
}

// ruleReach is how much of a turn is searched for rules and compared with the others.
const ruleReach = 32 << 10

func isRule(text string) bool {
	text = " " + strings.ToLower(text[:min(len(text), ruleReach)]) + " "
	return slices.ContainsFunc(ruleWords, func(word string) bool { return strings.Contains(text, word) })
}

// sentences splits text after each line and full stop, and loses no byte.
func sentences(text string) []string {
	var found []string
	start := 0
	for at, r := range text {
		end := at + utf8.RuneLen(r)
		if r == '\n' || r == '。' || strings.ContainsRune(".!?", r) && strings.HasPrefix(text[end:], " ") {
			found, start = append(found, text[start:end]), end
		}
	}
	return append(found, text[start:])
}

const gap = " […] "

// trimTurn quotes the human within about limit tokens: the opening at any limit, then the sentences that
// state rules, then more of the start and the end, where a request around a paste stands.
func trimTurn(text string, limit int) string {
	text = strings.TrimSpace(text)
	head := opening(text)
	const notWorthAGap = 12
	if len(text)-len(head) <= notWorthAGap || excerpt.Fits(text, limit) {
		return text
	}
	room := limit - tokens.Count(head)
	if room <= 0 {
		return strings.TrimSpace(head) + "…"
	}
	rules, spent := rulesIn(text, len(head), room*3/4)
	room -= spent
	const shortestEnd = 12
	tail := ""
	if room >= 2*shortestEnd {
		tail = fromWord(tokens.Tail(text[len(head):], room/3))
		room -= room / 3
	}
	head += toWord(tokens.Head(text[len(head):len(text)-len(tail)], room))
	var out strings.Builder
	copied := 0
	for _, span := range slices.Concat([][2]int{{0, len(head)}}, rules, [][2]int{{len(text) - len(tail), len(text)}}) {
		if span[0] > len(text)-len(tail) {
			continue
		}
		if span[0] > copied && strings.TrimSpace(text[copied:span[0]]) != "" {
			out.WriteString(gap)
			copied = span[0]
		}
		if span[1] > copied {
			out.WriteString(text[copied:span[1]])
			copied = span[1]
		}
	}
	return strings.TrimSpace(out.String())
}

// rulesIn returns the spans of the sentences that state rules and end after from, and their cost.
func rulesIn(text string, from, room int) (spans [][2]int, spent int) {
	const longestRule, gapCost = 400, 3
	end := 0
	for _, sentence := range sentences(strings.ToValidUTF8(text[:min(len(text), ruleReach)], "")) {
		start := end
		if end += len(sentence); end <= from || len(sentence) > longestRule || !isRule(sentence) {
			continue
		}
		if cost := tokens.Count(text[max(start, from):end]) + gapCost; spent+cost <= room {
			spans, spent = append(spans, [2]int{start, start + len(strings.TrimRight(sentence, "\r\n"))}), spent+cost
		}
	}
	return spans, spent
}

// toWord and fromWord drop a word that a cut has split.
func toWord(text string) string {
	if end := strings.LastIndexAny(text, " \n"); end >= 0 && len(text)-end < 40 {
		return text[:end]
	}
	return text
}

func fromWord(text string) string {
	if start := strings.IndexAny(text, " \n"); start >= 0 && start < 40 {
		return text[start+1:]
	}
	return text
}

// isAssent reports whether a turn is too short to be a request of its own, as "yes" or "go on" is.
func isAssent(text string) bool {
	const longest = 15
	return len(text) <= longest && len(strings.Fields(text)) <= 2
}

// novelties rates each text from 0 to 1 by how few of the others share its words.
func novelties(texts []string) []float64 {
	words := make([][]string, len(texts))
	holders := map[string]int{}
	for i, text := range texts {
		words[i] = wordsOf(text[:min(len(text), 4*openingRunes)])
		for _, word := range words[i] {
			holders[word]++
		}
	}
	rates := make([]float64, len(texts))
	for i := range texts {
		for _, word := range words[i] {
			rates[i] += 1 / float64(holders[word]*len(words[i]))
		}
	}
	return rates
}

// wordsOf returns the distinct words of a text, without numbers. Scripts without spaces give pairs of characters.
func wordsOf(text string) []string {
	var words []string
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) }) {
		if !strings.ContainsFunc(word, func(r rune) bool { return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai) }) {
			words = append(words, word)
			continue
		}
		runes := []rune(word)
		for i := range max(1, len(runes)-1) {
			words = append(words, string(runes[i:min(i+2, len(runes))]))
		}
	}
	slices.Sort(words)
	return slices.Compact(words)
}
