package agent

import (
	"strings"

	"github.com/tidwall/gjson"

	"condenser/internal/chat"
)

// wrapperReach is how far from either end of a result a host's report may stand.
const wrapperReach = 400

var (
	exitCode = anyOf(`(?m)(?:`, func(p *Profile) []string { return p.ExitCodes }, `)(-?\d+)`)
	running  = anyOf(`(?:`, func(p *Profile) []string { return p.Running }, `)(\w+)`)
	refusal  = anyOf(`^(?:Error\b|ERROR\b|`, func(p *Profile) []string { return p.Failures }, `)`)
	opening  = anyOf(`^(?s:`, func(p *Profile) []string { return p.Wrappers }, `)`)
)

// Outcome reads the result of a call of the given kind.
func (interpreter) Outcome(kind chat.Purpose, result chat.Part) chat.Outcome {
	text := strings.TrimSpace(result.Text)
	outcome := chat.Outcome{Failed: result.Failed}
	if _, output, ok := strings.Cut(text, "] Result:"); ok && result.Inline && text[0] == '[' {
		text = strings.TrimSpace(output)
	}
	if strings.HasPrefix(text, `{"output":`) {
		outcome.Exit = gjson.Get(text, "metadata.exit_code").Raw
		text = gjson.Get(text, "output").String()
	}
	if strings.HasPrefix(strings.TrimPrefix(text, "["), `{"query":`) && gjson.Valid(text) {
		text, outcome.Failed = clineRecords(text, outcome.Failed)
	}
	start := text[:min(len(text), wrapperReach)]
	if kind != chat.Reading {
		if match := exitCode.FindStringSubmatch(start + "\n" + text[max(len(start), len(text)-60):]); match != nil {
			outcome.Exit = match[1]
		}
		if match := running.FindStringSubmatch(start); match != nil {
			outcome.Session = match[1]
		}
	}
	for wrapper := opening.FindString(start); wrapper != ""; wrapper = opening.FindString(text[:min(len(text), wrapperReach)]) {
		text = strings.TrimSpace(text[len(wrapper):])
	}
	for _, closing := range []string{"</output>", "</tool_use_error>", "Command exited with code " + outcome.Exit} {
		text = strings.TrimSuffix(text, closing)
	}
	outcome.Output = strings.TrimSpace(text)
	outcome.Failed = outcome.Failed || outcome.Exit != "" && outcome.Exit != "0" ||
		kind != chat.Shell && kind != chat.Reading && refusal.MatchString(text[:min(len(text), wrapperReach)])
	return outcome
}

// clineRecords reads the JSON in which Cline reports on each command or file of a call.
func clineRecords(text string, failed bool) (string, bool) {
	var outputs []string
	for _, record := range gjson.Parse(text).Array() {
		outputs = append(outputs, strings.TrimSpace(record.Get("result").String()+"\n"+record.Get("error").Str))
		failed = failed || record.Get("success").Type == gjson.False
	}
	return strings.Join(outputs, "\n"), failed
}
