package narrative

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"condenser/internal/tokens"
)

// Why a reply is no narrative. Each completes the sentence "The model's reply …".
var (
	ErrBlank         = errors.New("was blank")
	ErrReasoningOnly = errors.New("held only reasoning")
	ErrCutOff        = errors.New("was cut off")
	ErrRefusal       = errors.New("was a refusal")
	ErrToolCall      = errors.New("was a tool call")
	ErrEcho          = errors.New("repeated the transcript")
	ErrTooLong       = errors.New("was too long")
	ErrNoGain        = errors.New("was longer than what it summarizes")
)

// A refusal is short; notes that open by quoting an apology are not.
const maxRefusalTokens = 120

const reasoningTag = `(?:think|thinking|thought|reasoning|analysis)`

var (
	// Some chat templates open the block themselves, so that only its end shows.
	reasoning     = regexp.MustCompile(`(?is)^(?:<` + reasoningTag + `>.*?</` + reasoningTag + `>|\[think\].*?\[/think\]|<\|channel\|>analysis.*<\|channel\|>final<\|message\|>|.*?(?:^|[^` + "`" + `])</think>[ \t]*(?:\n|$))`)
	openReasoning = regexp.MustCompile(`(?i)^(?:<` + reasoningTag + `>|\[think\]|<\|channel\|>analysis)`)
	wrapper       = regexp.MustCompile("(?s)^(?:<(?:notes|chapter|now|summary|narrative)>(.*)</(?:notes|chapter|now|summary|narrative)>|```(?:markdown|md|text)?\n(.*)\n```)$")
	echo          = regexp.MustCompile(`(?m)^(?:<transcript>|<entry id=)`)
	// Agents' call syntaxes: a known tag that starts a line, XML that ends the reply, bare JSON, a bare command.
	toolCall = regexp.MustCompile(`(?m:^\s*(?:<(?:tool_call|tool_use|function_calls|invoke |function=)|\[TOOL_CALLS\]))` +
		`|</\w+>\s*</[a-z]+_[a-z_]+>$|^(?:` + "```json" + `\s*)?\[?\s*\{\s*"(?:name|tool|tool_calls|function)"\s*:` +
		"|(?s:^(?:THOUGHT:.*)?```(?:bash|sh)\n.*```$)")
	refusal = regexp.MustCompile(`(?i)^(?:(?:i['’]m |i am )?(?:so |very )?sorry\b|i apologi[sz]e|as an ai\b|(?:unfortunately, )?i(?: can['’]?t| cannot| can not| won['’]t| will not| must decline|(?: am|['’]m) (?:unable|not able))\b` +
		`|(?:je suis )?désolée?[, .]|je ne peux pas|lo siento|no puedo|desculpe|sinto muito|não posso|(?:es )?tut mir leid|mi dispiace|извините|申し訳|すみません|很?抱歉|对不起|죄송)`)
)

// Accept returns the narrative in a model's reply, or why it holds none. limit is the most tokens allowed, and
// source the size of what it stands for.
func Accept(reply string, limit, source int) (string, error) {
	text, reasoned := strings.TrimSpace(clean(reply)), false
	const mostBlocks = 8 // each search may read the whole reply
	for range mostBlocks {
		block := reasoning.FindString(text)
		if block == "" {
			break
		}
		text, reasoned = strings.TrimSpace(text[len(block):]), true
	}
	if match := wrapper.FindStringSubmatch(text); match != nil {
		text = strings.TrimSpace(match[1] + match[2])
	}
	blank := !strings.ContainsFunc(text, unicode.IsLetter)
	switch size := tokens.Count(text); {
	case blank && reasoned, openReasoning.MatchString(text):
		return "", ErrReasoningOnly
	case blank:
		return "", ErrBlank
	case size <= maxRefusalTokens && refusal.MatchString(text):
		return "", ErrRefusal
	case toolCall.MatchString(text):
		return "", ErrToolCall
	case echo.MatchString(text):
		return "", ErrEcho
	case size > source:
		return "", fmt.Errorf("%w (%d tokens for %d)", ErrNoGain, size, source)
	case size > limit:
		return "", fmt.Errorf("%w (%d tokens where %d fit)", ErrTooLong, size, limit)
	}
	return text, nil
}
