package agent

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"condenser/internal/agent/profile"
	"condenser/internal/chat"
)

// mostQuestions bounds the work of pairing. With more, the reply is one answer to them all.
const mostQuestions = 64

// Answers pairs a reply with the questions of a call. The reply is the result's output, or the human's words inside it.
// An answer is Guessed if it lacks the tool's form or reads like the host's, and must then be given no authority.
func (r *Reader) Answers(call, reply chat.Part) []chat.Answer {
	if calls := r.callsIn(call); len(calls) == 1 {
		call = calls[0]
	}
	args := gjson.Parse(call.Args)
	questions := args.Get("questions").Array()
	text := strings.TrimSpace(reply.Text)
	lead := r.find(profile.Answers, text)
	text = strings.TrimSuffix(text[len(lead):], r.find(profile.AnswerTrailers, text))

	var answers []chat.Answer
	record, isRecord := asRecord(text)
	isBare := lead == "" && !isRecord && reply.Author != chat.Human
	switch {
	case len(questions) > mostQuestions || len(record.Get("answers.@values").Array()) > mostQuestions:
	case isRecord && reply.Author != chat.Human && lead == "":
		answers = recordedAnswers(questions, record)
	default:
		answers = r.listedAnswers(questions, text)
	}
	if answers == nil {
		answers = []chat.Answer{{Question: questionsIn(args), Text: text, Evidence: chat.Stated}}
		if isBare && slices.Contains(r.formedAnswers, call.Tool) {
			answers[0].Evidence = chat.Guessed
		}
	}
	choices := appendLeaves(nil, args)
	for i, answer := range answers {
		isError := isBare && toolError().MatchString(head(answer.Text, reportReach))
		if !slices.Contains(choices, answer.Text) && (isError || soundsLikeHost(answer.Text, call.Tool)) {
			answers[i].Evidence = chat.Guessed
		}
	}
	return slices.DeleteFunc(answers, func(answer chat.Answer) bool {
		return answer.Text == "" || r.find(profile.NoAnswers, answer.Text) != ""
	})
}

var (
	// absence speaks of the human as someone else who gave no answer, or says that nobody could be asked.
	absence = pattern(`(?i)(?:^\W*|[.:;\]] )(?:(?:the |your )?(?:user|human|operator)(?: is| has| was| did| does| can| could| will|'s)?(?:n['’]t|not| not| currently| now| been| be)* ` +
		`(?:away|absent|afk|busy|offline|idle|here|present|at |unavailable|available|unreachable|reach|unable|respon|answer|repl|provide|dismiss|declin|skip|cancel|closed|stepped|left|gone)|` +
		`(?:nobody|no one|no (?:user|human|operator|answer|response|reply)) (?:is|was|has|can|answer|respon|repl|avail|present|receiv|given|provid|from|within|after))|` +
		`\b(?:non?[- ]?interactive|headless|unattended|autopilot|autonomous) (?:mode|session|run|terminal)\b|` +
		`^\W*(?:timed out|(?:the |this )?(?:question|prompt|tool)s? (?:is |was |were )?(?:not|un|disabled|dismissed|skipped|timed))`)
	firstPerson = pattern(`(?i)\b(?:i|my|we|our)\b`)
	// leavesChoice speaks of the human as someone else, for whatever reason, and then leaves the choice to the agent.
	leavesChoice = pattern(`(?is)\b(?:the|this|your) (?:user|human|operator)\b.*` +
		`(?:\byour (?:own|best|judge?ment|discretion)\b|\bautonomously\b|\bsee fit\b|[.;] (?:please )?(?:proceed|continue|decide|carry on)\b)`)
	toolError = pattern(`(?i)^\W*(?:\w*(?:error|exception)(?::| \w+ing (?:the )?tool)|(?:failed|unable) to\b|\w+ timed out|(?:cancelled|canceled|aborted)\W*$)`)
)

// soundsLikeHost guesses whether an answer is the host's own. People don't name the tool, or call themselves the user.
func soundsLikeHost(text, tool string) bool {
	start := head(text, reportReach)
	namesTool := len(wordsOf(tool)) > 1 && strings.Contains(start, tool)
	return leavesChoice().MatchString(start) || ((namesTool || absence().MatchString(start)) && !firstPerson().MatchString(start))
}

var answerFields = []string{"answers", "answer", "responses", "response", "reply", "user_response", "selected", "content", "value", "text"}

// recordedAnswers reads a JSON result that holds one answer, or a list or a table of them. A record with no field for an answer gives an empty one.
func recordedAnswers(questions []gjson.Result, record gjson.Result) []chat.Answer {
	answers := []chat.Answer{}
	given := chat.First(record, answerFields...)
	isTable := given.IsObject() && record.Get("answers").Exists()
	isList := given.IsArray() && len(questions) > 1 && (len(given.Array()) == len(questions) || given.Get("0").IsObject())
	if !isTable && !isList {
		return append(answers, chat.Answer{Text: saidIn(given), Evidence: chat.Stated})
	}
	firstNumber := 0
	if isTable && given.Get(strconv.Itoa(len(questions))).Exists() {
		firstNumber = 1
	}
	for key, value := range given.ForEach {
		name := key.String()
		if label := chat.First(value, "question", "question_id", "questionId", "id", "header"); label.Exists() {
			name, value = label.String(), chat.First(value, answerFields...)
		} else if isList && len(given.Array()) != len(questions) {
			name = ""
		}
		answer := chat.Answer{Question: name, Text: saidIn(value), Evidence: chat.Stated}
		at := slices.IndexFunc(questions, func(q gjson.Result) bool {
			return name != "" && (q.Get("id").String() == name || q.Get("header").Str == name)
		})
		if number, err := strconv.Atoi(name); at < 0 && err == nil {
			at = number - firstNumber
		}
		if at >= 0 && at < len(questions) {
			answer.Question = textOf(questions[at])
		}
		answers = append(answers, answer)
	}
	return answers
}

func saidIn(value gjson.Result) string {
	isNoWord := func(leaf string) bool { return leaf == "" || (leaf == "false" && value.IsObject()) }
	return strings.Join(slices.DeleteFunc(appendLeaves(nil, value), isNoWord), "; ")
}

func textOf(question gjson.Result) string { return cmp.Or(question.Get("question").Str, question.Str) }

// The marks between a question and its answer, and between an answer and the next question.
var (
	afterQuestion  = pattern(`^["*]*\s*(?:[=:→]|-+>|=>)?\s*(?:A\d*: |Answer: )?`)
	beforeQuestion = pattern(`(?:[,;]\s*|\n\s*(?:Q\d*:|Question ?\d*:|\d+[.)]|-)?\s*)?\**$`)
)

// listedAnswers reads a reply that repeats each question before its answer. An answer ends where the next question starts.
func (r *Reader) listedAnswers(questions []gjson.Result, reply string) (answers []chat.Answer) {
	type mention struct {
		question   string
		start, end int
	}
	var mentions []mention
	isQuoted := strings.Contains(reply, `"=`)
	for _, question := range questions {
		labels := []string{textOf(question), "**" + question.Get("header").Str + "**"}
		if isQuoted {
			labels = []string{`"` + textOf(question) + `"=`}
		}
		for _, label := range labels {
			if start := strings.Index(reply, label); start >= 0 && label != "" {
				mentions = append(mentions, mention{textOf(question), start, start + len(label)})
				break
			}
		}
	}
	slices.SortFunc(mentions, func(a, b mention) int { return a.start - b.start })
	for i, m := range mentions {
		text := reply[m.end:]
		if i+1 < len(mentions) {
			text = beforeQuestion().ReplaceAllString(reply[m.end:max(m.end, mentions[i+1].start)], "")
		}
		if !isQuoted {
			text = afterQuestion().ReplaceAllString(text, "")
		}
		answers = append(answers, chat.Answer{Question: m.question, Text: r.choiceAndNote(text), Evidence: chat.Profiled})
	}
	return answers
}

// choiceAndNote takes the host's marks out of an answer: an option in quotation marks, and perhaps a note on it.
func (r *Reader) choiceAndNote(text string) string {
	choice, note := strings.TrimSpace(text), ""
	if mark := r.find(profile.AnswerNotes, choice); mark != "" {
		choice, note, _ = strings.Cut(choice, mark)
		choice = strings.TrimPrefix(choice, `"`)
	} else if end := strings.LastIndex(choice, `"`); end > 0 && choice[0] == '"' && (end == len(choice)-1 || choice[end+1] == '.') {
		choice = choice[1:end]
	}
	if choice == "" || note == "" || choice == note {
		return cmp.Or(choice, note)
	}
	return choice + "; " + note
}
