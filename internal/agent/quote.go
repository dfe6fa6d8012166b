package agent

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"condenser/internal/agent/profile"
	"condenser/internal/chat"
)

// A quote is the human's words inside a text of the host's.
type quote struct{ before, words, after string }

var quotePatterns = compileSearch(`(?s)^`, gather(func(p *profile.Profile) []string { return p.Quotes }), ``)

func quoteAt(text string, match []int) quote {
	return quote{text[:match[2]], text[match[2]:match[3]], text[match[3]:]}
}

// quoteIn finds the human's words in a text that starts as a profile says.
// It is anchored, so that a file which merely holds such words is not taken for the human.
func quoteIn(text string) (quote, bool) {
	for _, pattern := range quotePatterns() {
		if !strings.HasPrefix(text, pattern.words) {
			continue
		}
		if match := pattern.FindStringSubmatchIndex(text); match != nil {
			return quoteAt(text, match), true
		}
	}
	return quote{}, false
}

// interjection is how any host passes on words typed in mid-turn: a line that says so, and then the words.
var interjection = pattern(`(?is)^(?:<[^>\n]+>\s*)?(?:` + humanLabelShape + `:?|\[?(?:(?:while|meanwhile|during)\b[^\n:,]{0,50}, )?` +
	`(?:(?:the )?(?:user|human)\b[^\n:]{0,40}\b(?:sent|typed|wrote|said|says|added|interjected|message)\b|` +
	`(?:an? |the )?(?:[\w-]+ )?message (?:\w+ ){0,3}from (?:the )?(?:user|human))[^\n:]{0,80}:\]?)\s*(.+?)\s*` +
	`(?:\n\n(?:IMPORTANT:|This is how|Please address|Address th).*|</[^>\n]+>)?$`)

// humanLabelShape is a label in brackets that says that the human's words follow.
const humanLabelShape = `\[(?:[\w-]+ )?(?:user|human) (?:message|steer\w*|interjection|guidance)\b[^\]\n:]{0,100}\]`

var humanLabel = pattern(`(?i)^` + humanLabelShape)

func interjectionIn(text string) (quote, bool) {
	if found, ok := quoteIn(text); ok {
		return found, true
	}
	start := strings.ToLower(head(text, 80))
	if !strings.Contains(start, "user") && !strings.Contains(start, "human") {
		return quote{}, false
	}
	if match := interjection().FindStringSubmatchIndex(text); match != nil {
		return quoteAt(text, match), true
	}
	return quote{}, false
}

func isInterjection(text string) bool {
	_, ok := interjectionIn(strings.TrimSpace(text))
	return ok
}

// ascription starts a line, and says that the human's words follow.
var ascription = pattern(`(?i)^\[?(?:(?:the )?(?:user|human)(?:'s)? (?:guidance|feedback|steering|interjection|hint|added|interjected|also said)|` +
	`(?:an? )?(?:new )?(?:note|message|guidance|feedback) from (?:the )?(?:user|human))(?: \([^)\n]*\))?\]?:\]?\s*`)

// wordsAtEnd finds what a host ascribed to the human in the last paragraph or the last line of a result.
func wordsAtEnd(output string) (quote, bool) {
	const reach = 2000
	text := strings.TrimRight(output, " \r\n")
	from := max(0, len(text)-reach)
	for line := range strings.Lines(text[from:]) {
		before := text[:from]
		from += len(line)
		isSetOff := strings.HasSuffix(before, "\n\n") || strings.HasSuffix(before, "---\n") || (from == len(text) && strings.HasSuffix(before, "\n"))
		if !isSetOff || !containsAny(head(line, 40), "ser", "uman", "USER") {
			continue
		}
		if label := ascription().FindString(line); label != "" && len(before)+len(label) < len(text) {
			return quote{before: strings.TrimSpace(before), words: text[len(before)+len(label):]}, true
		}
	}
	return quote{}, false
}

// approvalNote is how any host passes on what the human said with their yes.
var approvalNote = pattern(`^(?i:(?:(?:the )?user )?approved with (?:the |this )?(?:comment|feedback|note)):\s*(.+)`)

// givenReason is how any host passes on why the human said no.
var givenReason = pattern(`(?is)^(?:the )?(?:user|human|operator) (?:has )?(?:denied|rejected|declined|refused)\b.{0,200}?` +
	`\b(?:feedback|reason|said|comment|message|note|instead)\w*\s*:\s*(.+)`)

// ascribedReason is the same in any order, where the text says outright that the words are the human's.
var ascribedReason = pattern(`(?is)^[^\n]{0,80}?\b(?:denied|rejected|declined|refused)\b[^:]{0,120}?\b` +
	`(?:(?:user|human)(?:'s)? (?:says|said|wrote|feedback|reason|comment|message|note)|(?:from|by) (?:the )?(?:user|human)):\s*(.+)`)

// replyIn finds the human's answer or feedback at the start of a result.
func replyIn(output string) (quote, bool) {
	text := strings.TrimSpace(output)
	if found, ok := quoteIn(text); ok {
		return found, true
	}
	if e, ok := leadingElement(text); ok && e.isHumans() && e.tag != "task" {
		return quote{words: e.inside, after: e.after}, true
	}
	if strings.HasPrefix(text, "{") {
		return feedbackIn(text)
	}
	if startsWithAny(text, []string{"The user ", "User ", "The human ", "The operator "}) {
		if match := givenReason().FindStringSubmatchIndex(text); match != nil {
			return quoteAt(text, match), true
		}
	}
	if strings.Contains(head(text, 100), "pproved with") {
		if match := approvalNote().FindStringSubmatchIndex(text); match != nil {
			return quoteAt(text, match), true
		}
	}
	if containsAny(firstLine(head(text, 100)), "enied", "ejected", "eclined", "efused") {
		if match := ascribedReason().FindStringSubmatchIndex(text); match != nil {
			return quoteAt(text, match), true
		}
	}
	return quote{}, false
}

// feedbackIn reads a record of the human's verdict on a call, which other output may follow.
func feedbackIn(text string) (quote, bool) {
	const longestVerdict = 32 << 10
	start := head(text, 200)
	if !containsAny(start, `"status"`, `"approved"`, `"decision"`) || !containsAny(start, `feedback"`, `"user_`) {
		return quote{}, false
	}
	feedback := chat.First(gjson.Parse(head(text, longestVerdict)), "feedback", "user_feedback", "user_message", "user_comment")
	if feedback.Str == "" || feedback.Index == 0 {
		return quote{}, false
	}
	words := feedback.Str
	if e, ok := leadingElement(words); ok && e.isHumans() {
		words = e.inside
	}
	return quote{text[:feedback.Index] + `"`, words, `"` + text[feedback.Index+len(feedback.Raw):]}, true
}

var answerLead = anyOf(`^(?:(?i:(?:the )?(?:user|human)(?:'s)? (?:has )?(?:answer|repl|respon|select|chose|said)\w*\s*:)|`, func(r *profile.Results) []string { return r.Answers }, `)\s*`)

// mostQuestions bounds the work of pairing. With more, the reply is one answer to them all.
const mostQuestions = 64

// Answers pairs the human's reply with the questions of a call.
func (interpreter) Answers(call chat.Part, reply string) []chat.Answer {
	if calls := callsIn(call); len(calls) == 1 {
		call = calls[0]
	}
	args := gjson.Parse(call.Args)
	questions := args.Get("questions").Array()
	reply = strings.TrimSpace(reply)
	var answers []chat.Answer
	switch record, isRecord := asRecord(reply); {
	case len(questions) > mostQuestions || len(record.Get("answers.@keys").Array()) > mostQuestions:
	case isRecord:
		answers = recordedAnswers(questions, record)
	default:
		answers = quotedAnswers(questions, reply)
	}
	if answers == nil && reply != "" {
		return []chat.Answer{{Question: questionsIn(args), Text: strings.TrimPrefix(reply, answerLead().FindString(reply))}}
	}
	return answers
}

var answerFields = []string{"answers", "answer", "responses", "response", "reply", "user_response", "content", "value", "text"}

// recordedAnswers reads answers that are keyed by their question's id, text, header or number.
func recordedAnswers(questions []gjson.Result, record gjson.Result) []chat.Answer {
	answers := []chat.Answer{}
	given := record.Get("answers")
	if !given.IsObject() {
		if answer := chat.First(record, answerFields...); answer.Exists() && len(questions) < 2 {
			return append(answers, chat.Answer{Text: strings.Join(appendLeaves(nil, answer), "; ")})
		}
		if !chat.First(record, answerFields...).Exists() {
			return answers // only a receipt
		}
		return nil
	}
	given.ForEach(func(key, value gjson.Result) bool {
		said := slices.DeleteFunc(appendLeaves(nil, value), func(leaf string) bool { return leaf == "" || (leaf == "false" && value.IsObject()) })
		answer := chat.Answer{Question: key.Str, Text: strings.Join(said, "; ")}
		for i, question := range questions {
			if hasAny([]string{question.Get("id").Str, question.Get("header").Str, fmt.Sprint(i)}, []string{key.Str}) {
				answer.Question = question.Get("question").Str
			}
		}
		answers = append(answers, answer)
		return true
	})
	return answers
}

var answerNotes = wordings(func(r *profile.Results) []string { return r.AnswerNotes })

// quotedAnswers reads a list of "question"="answer", in which either may hold quotation marks.
func quotedAnswers(questions []gjson.Result, reply string) []chat.Answer {
	var answers []chat.Answer
	for _, question := range slices.Backward(questions) {
		text := question.Get("question").Str
		if before, answer, ok := strings.Cut(reply, `"`+text+`"="`); ok {
			answer = strings.TrimSuffix(strings.TrimRight(answer, ", "), `"`)
			// The note may only repeat an answer that was typed.
			for _, separator := range answerNotes {
				answer = strings.Join(slices.Compact(strings.SplitN(answer, separator, 2)), "; ")
			}
			answers = slices.Insert(answers, 0, chat.Answer{Question: text, Text: answer})
			reply = before
		}
	}
	return answers
}

func head(text string, length int) string { return text[:min(len(text), length)] }

func startsWithAny(text string, openings []string) bool {
	return slices.ContainsFunc(openings, func(opening string) bool { return strings.HasPrefix(text, opening) })
}
