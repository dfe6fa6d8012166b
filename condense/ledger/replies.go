package ledger

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"condenser/condense/prose"
)

// The words of a bare reply, such as "yes, go on". The lists need not be complete: a short turn in any other language
// counts as a reply if the agent had asked something, and else as a new request.
var (
	goOnWords = strings.Fields(`continue proceed resume go on ahead keep going carry next retry again try please pls implement execute start
		continuez continua continúa sigue prossiga weiter mach fortfahren vas y allez verder dalej devam продолжай продолжить дальше продовжуй
		继续 繼續 请继续 続けて 続けてください 続行 계속 계속해 tiếp tục lanjut`)
	agreeWords = strings.Fields(`yes y yeah yep yup ok okay k sure fine good great perfect right correct agreed approved lgtm sounds looks alright do both all
		oui d accord sí si vale claro dale sim pode ja jawohl gerne bitte passt certo va bene tak evet tamam ano igen kyllä joo да давай ок хорошо так
		是 是的 好 好的 好啊 可以 对 行 嗯 没问题 はい うん お願いします どうぞ 네 예 응 좋아요 vâng có được ya नहीं हाँ نعم כן`)
	refuseWords = strings.Fields(`no n nope not now yet non nein não nie hayır нет ні 不 不要 不用 いいえ 아니요 không لا`)
	otherWords  = strings.Fields(`it this that the so let lets s with to me for now plan thanks thank you merci danke gracias obrigado`)
)

func wordsOf(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N, unicode.M) })
}

// isShort reports whether a turn is a few words, or a few characters of a script without spaces.
func isShort(text string) bool {
	const mostBytes, mostWords = 60, 7
	return len(text) <= mostBytes && len(strings.Fields(text)) <= mostWords
}

func consistsOf(text string, lists ...[]string) bool {
	isForeign := func(word string) bool {
		return !slices.ContainsFunc(lists, func(list []string) bool { return slices.Contains(list, word) })
	}
	return isShort(text) && !slices.ContainsFunc(wordsOf(text), isForeign)
}

// isAssent reports whether a turn asks for nothing of its own, as "yes", "B." or "go on" does.
func isAssent(text string) bool {
	return optionLabel.MatchString(strings.TrimSpace(text)) || consistsOf(text, goOnWords, agreeWords, refuseWords, otherWords)
}

// saysGoOn reports whether a turn only tells the agent to go on.
func saysGoOn(text string) bool {
	return consistsOf(text, goOnWords, agreeWords, otherWords) && slices.ContainsFunc(wordsOf(text), func(word string) bool { return slices.Contains(goOnWords, word) })
}

// agreesFirst reports whether the first clause of a turn does nothing but agree.
func agreesFirst(text string) bool {
	if end := strings.IndexAny(text, ",.;:!\n，。、"); end >= 0 {
		text = text[:end]
	}
	return consistsOf(text, goOnWords, agreeWords, otherWords) && !consistsOf(text, otherWords)
}

// orderToFollow ends a turn, after whatever else it says.
var orderToFollow = regexp.MustCompile(`(?i)[.,;!] (?:please )?(?:implement|execute|follow|go ahead with) (?:the|this|that|your) plan\W*$`)

// orderToDrop is a whole clause, so that "don't forget the plan" is none.
var orderToDrop = regexp.MustCompile(`(?i)(?:^|[.,;:!]\s|\b(?:but|and|let's|please) )` +
	`(?:scrap|forget(?: about)?|drop|abandon|discard|cancel|(?:do not|don['’]t) (?:follow|implement|execute|start|do)) ` +
	`(?:(?:the|that|this|your) (?:whole )?plan|it)(?:[.,;!\n]|$| yet\b| and\b| for now\b)`)

// approves reports whether a turn tells the agent to carry out what it proposed.
func approves(text string) bool {
	const longest = 200
	return len(text) <= longest && (agreesFirst(text) || orderToFollow.MatchString(text)) && !orderToDrop.MatchString(text)
}

// isAside reports whether a whole turn stands in brackets. Be it a human's or a host's, it starts no new work.
func isAside(text string) bool {
	return strings.HasPrefix(text, "[") && strings.IndexByte(text, ']') == len(text)-1
}

// announcement is one sentence in which the agent only says that it will look.
var announcement = regexp.MustCompile(`(?i)^(?:\w+ question\W+)?(?:let me|let's|i['’]ll|i will|checking|looking)\b(?:[^.\n]|\.\S)*\.?$`)

// picksFrom reports whether a short turn is made of the words of a question, or is too short to be anything but its answer.
func picksFrom(question, text string) bool {
	const longestParticle = 3
	question = strings.ToLower(question)
	words := wordsOf(text)
	// Capitals make a name, such as CI, and two signs of a script without spaces make a whole verb.
	isName := text == strings.ToUpper(text)
	if len(words) == 1 && utf8.RuneCountInString(words[0]) <= longestParticle && !isName {
		return true
	}
	foreign := 0
	for _, word := range words {
		if !strings.Contains(question, word) && !consistsOf(word, agreeWords, refuseWords) {
			foreign++
		}
	}
	return foreign*2 < len(words)
}

// mayAnswer reports whether a turn is brief enough to need the question before it, or takes up one of its longer words.
func mayAnswer(question, text string) bool {
	const shortestTopic = 6
	if question == "" || invitesWork(question) {
		return false
	}
	start := strings.ToLower(prose.Opening(text))
	isShared := func(word string) bool { return len(word) >= shortestTopic && strings.Contains(start, word) }
	return len(start) == len(text) || slices.ContainsFunc(prose.Words(question), isShared)
}

// invitation is a question that asks for new work, and not about the last.
var invitation = regexp.MustCompile(`(?i)\b(?:any|some)thing (?:else|more)\b|\bwhat(?:'s| is)? (?:else|next|now)\b|autre chose|noch (?:et)?was|algo más|что-(?:нибудь|то) ещ[её]|还有|他に`)

func invitesWork(question string) bool { return invitation.MatchString(question) }

const questionMarks = "?？؟"

// politeOpening starts a request that has the form of a question.
var politeOpening = regexp.MustCompile(`(?i)\b(?:(?:can|could|would|will) (?:you|we)|please|peux-tu|pourrais|pouvez|kannst du|könntest|puedes|podrías|pode)\b|можешь|くれ|ください|帮我`)

// isQuestion reports whether a turn is one short question that asks for an answer, and not for work.
func isQuestion(text string) bool {
	const longest = 200
	text = strings.TrimSpace(text)
	last, _ := utf8.DecodeLastRuneInString(text)
	return len(text) <= longest && strings.ContainsRune(questionMarks, last) && !politeOpening.MatchString(text) && !strings.Contains(text, ". ")
}

// closingQuestion returns the last question of the agent's words and the little that follows it, if it stands near their end.
func closingQuestion(said string) string {
	const reach, lead, follow = 1500, 240, 120
	near := max(0, len(said)-reach)
	mark := lastQuestionMark(said[near:])
	if mark < 0 {
		return ""
	}
	mark += near
	// A list of options may follow a question, but no long prose.
	if after := said[mark:]; len(after) > 2*follow && !optionLine.MatchString(after) {
		return ""
	}
	start := strings.LastIndexByte(said[:mark], '\n') + 1
	for mark-start > lead {
		stop := strings.Index(said[start:mark], ". ")
		if stop < 0 {
			return "" // a question mark deep in a long sentence belongs to something quoted
		}
		start += stop + len(". ")
	}
	line, _, _ := strings.Cut(said[mark:], "\n")
	return strings.TrimSpace(said[start:mark] + line)
}

// lastQuestionMark passes over the marks in code and addresses, which no space follows.
func lastQuestionMark(text string) int {
	for end := len(text); ; {
		end = strings.LastIndexAny(text[:end], questionMarks)
		if end < 0 || text[end] != '?' {
			return end
		}
		endsWord := end+1 == len(text) || strings.IndexByte(" \r\n*_\")", text[end+1]) >= 0
		if endsWord && !strings.HasSuffix(text[:end], "?") {
			return end
		}
	}
}

var (
	optionLabel = regexp.MustCompile(`^(?i:option |#)?(\d{1,2}|[A-Za-z])[.)]?$`)
	optionLine  = regexp.MustCompile(`(?m)^[ \t*#>|-]*(?i:option )?\(?(\d{1,2}|[A-Za-z])(?:[.):*]| \|).*`)
	// optionMention is a label among other words, as in "I think B, but…". Punctuation must follow it, or the article "A" would match.
	optionMention = regexp.MustCompile(`(?:^|\s)([A-H])(?:[.),]|$)|\b(?i:option) (\d|[A-Ha-h])\b`)
)

// chosenOption returns the line of the agent's last list that a reply such as "B" picks.
func chosenOption(said, text string) string {
	const longestOption = 160
	label := labelIn(strings.TrimSpace(text))
	if label == "" {
		return ""
	}
	for _, option := range slices.Backward(optionLine.FindAllStringSubmatch(said, -1)) {
		if strings.EqualFold(option[1], label) {
			return strings.ToValidUTF8(option[0][:min(len(option[0]), longestOption)], "") + " […] "
		}
	}
	return ""
}

// labelIn returns the label of the option that a turn names in its opening.
func labelIn(text string) string {
	if bare := optionLabel.FindStringSubmatch(text); bare != nil {
		return bare[1]
	}
	if mentions := optionMention.FindAllStringSubmatch(prose.Opening(text), -1); len(mentions) == 1 {
		return mentions[0][1] + mentions[0][2]
	}
	return ""
}
