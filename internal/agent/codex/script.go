package codex

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"condenser/internal/agent/profile"
	"condenser/internal/chat"
)

// With its default models, every call is a script, which calls the real tools as tools.NAME(arguments).
var (
	nestedCall    = profile.Pattern(`\btools\.(\w+)\(\s*`)
	scriptHeading = profile.Pattern(`^Script (completed|failed|terminated|running with cell ID (\w+))\nWall time[^\n]*\nOutput:\s*`)
	// scriptToken is a string, a bare word, or any other character. A string that is not closed runs to the end.
	scriptToken = profile.Pattern("(?s)^\\s*(\"(?:[^\"\\\\]|\\\\.)*\"?|'(?:[^'\\\\]|\\\\.)*'?|`(?:[^`\\\\]|\\\\.)*`?|[\\w.$-]+|.)")
)

// callsIn returns the calls that a script makes, or nil if the call is no script.
func callsIn(call chat.Part) []chat.Part {
	if !strings.HasPrefix(call.Args, `{"input":`) || !strings.Contains(call.Args, "tools.") {
		return nil
	}
	var calls []chat.Part
	script := gjson.Get(call.Args, "input").Str
	if strings.HasPrefix(strings.TrimSpace(script), "*** Begin Patch") {
		return nil
	}
	for rest := script; ; {
		match := nestedCall().FindStringSubmatchIndex(rest)
		if match == nil {
			return calls
		}
		nested := chat.Part{Kind: chat.Call, Tool: rest[match[2]:match[3]]}
		nested.Args, rest = literalAt(rest[match[1]:])
		if !strings.HasPrefix(nested.Args, "{") {
			nested.Args = `{"text":` + nested.Args + `}`
		}
		if !chat.IsJSON(nested.Args) {
			nested.Args = "{}"
		}
		calls = append(calls, nested)
	}
}

// literalAt turns the JavaScript value that a text starts with into JSON. A variable becomes its name.
func literalAt(text string) (value, rest string) {
	var tokens []string
	for depth := 0; ; {
		match := scriptToken().FindStringSubmatch(text)
		if match == nil {
			return "", ""
		}
		token := match[1]
		text = text[len(match[0]):]
		switch {
		case token == "{" || token == "[":
			depth++
		case token == "}" || token == "]":
			depth--
			if len(tokens) > 0 && tokens[len(tokens)-1] == "," {
				tokens = tokens[:len(tokens)-1]
			}
		case len(token) > 1 && strings.ContainsAny(token[:1], "\"'`"):
			token = chat.Quote(unescape(token[1 : len(token)-1]))
		case token != "," && token != ":" && !json.Valid([]byte(token)):
			token = chat.Quote(token)
		}
		tokens = append(tokens, token)
		if depth <= 0 {
			return strings.Join(tokens, ""), text
		}
	}
}

func unescape(literal string) string {
	var out strings.Builder
	for literal != "" {
		char, _, rest, err := strconv.UnquoteChar(literal, 0)
		if err != nil { // an escaped quotation mark, or another character that stands for itself
			literal = strings.TrimPrefix(literal, `\`)
			out.WriteString(literal[:min(1, len(literal))])
			literal = literal[min(1, len(literal)):]
			continue
		}
		out.WriteRune(char)
		literal = rest
	}
	return out.String()
}

// scriptResult reads the heading of a script's result.
func scriptResult(tool, text string) (script chat.Outcome, ok bool) {
	const headingReach = 400
	match := scriptHeading().FindStringSubmatch(text[:min(len(text), headingReach)])
	if match == nil {
		return script, false
	}
	script.Output, script.Ended = text[len(match[0]):], tool == "wait" && match[2] == ""
	switch state, cell := match[1], match[2]; {
	case state == "failed":
		script.Ending = chat.Failed
		if _, problem, found := strings.Cut(script.Output, "Script error:\n"); found {
			script.Output = problem
		}
	case state == "terminated":
		script.Ending, script.Reason = chat.Interrupted, "the script was terminated"
	case cell != "":
		script.Ending, script.Job = chat.Running, cell
	case tool == "wait": // it waited for a script, which has now completed
		script.Ending = chat.Succeeded
	}
	return script, true
}
