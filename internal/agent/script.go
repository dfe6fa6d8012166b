package agent

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"condenser/internal/chat"
)

// In Codex's code mode every call is a script, which calls the real tools as tools.NAME(arguments).
var (
	nestedCall    = pattern(`\btools\.(\w+)\(\s*`)
	scriptHeading = pattern(`^Script (completed|failed|terminated|running with cell ID (\w+))\nWall time[^\n]*\nOutput:\s*`)
	// scriptToken is a string, a bare word, or any other character. A string that is not closed runs to the end.
	scriptToken = pattern("(?s)^\\s*(\"(?:[^\"\\\\]|\\\\.)*\"?|'(?:[^'\\\\]|\\\\.)*'?|`(?:[^`\\\\]|\\\\.)*`?|[\\w.$-]+|.)")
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
			out.WriteString(head(literal, 1))
			literal = literal[min(1, len(literal)):]
			continue
		}
		out.WriteRune(char)
		literal = rest
	}
	return out.String()
}

// scriptAction is what the calls of a script ask for together. Several read as one command line.
func scriptAction(script chat.Part, calls []chat.Part) chat.Action {
	var whole chat.Action
	var steps []string
	keepsTodos, patchIsRead := false, false
	for _, call := range calls {
		step := actionOf(call)
		keepsTodos = keepsTodos || step.KeepsTodos
		if step.Purpose == chat.Planning && len(calls) > 1 {
			continue
		}
		if step.Purpose == chat.Editing && len(step.Changes) == 0 && !patchIsRead {
			step.Changes, patchIsRead = patchesIn(script.Args), true // the patch stands in a variable
		}
		if step.Purpose == chat.Shell && step.Subject != "" {
			steps = append(steps, step.Subject)
		} else {
			steps = append(steps, call.Tool)
		}
		if len(steps) == 1 {
			whole = step
			continue
		}
		whole = chat.Action{Tool: script.Tool, Purpose: chat.Shell, Changes: append(whole.Changes, step.Changes...)}
	}
	if len(steps) > 1 {
		whole.Subject = strings.Join(steps, "; ")
	}
	whole.KeepsTodos = keepsTodos
	return whole
}

// readScript takes the heading off a script's result, and reads the records that its calls printed.
func (r *reading) readScript() {
	match := scriptHeading().FindStringSubmatch(head(r.text, reportReach))
	if match == nil {
		return
	}
	r.text = r.text[len(match[0]):]
	if _, problem, ok := strings.Cut(r.text, "Script error:\n"); ok && match[1] == "failed" {
		r.text = problem
	}
	var records []gjson.Result
	for line := range strings.Lines(r.text) {
		if record, ok := asRecord(strings.TrimSpace(line)); ok && record.Get("output").Exists() {
			records = append(records, record)
		}
	}
	if len(records) > 0 {
		r.readRecords(records)
	}
	throwsOnFailure := slices.Contains([]chat.Purpose{chat.Editing, chat.Planning}, r.of.Purpose)
	switch {
	case match[1] == "failed":
		r.flagged = true
	case match[1] == "terminated":
		r.Ending, r.Reason = chat.Interrupted, "the script was terminated"
	case match[2] != "":
		r.Ending, r.Job = chat.Running, match[2]
	case throwsOnFailure, r.of.Tool == "wait" && len(records) == 0:
		r.Ending = chat.Succeeded
	}
}
