package condense_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"condenser/condense"
	"condenser/condense/narrative"
	"condenser/internal/chat"
	"condenser/internal/fuzzing"
	"condenser/internal/wire"
)

// A place is where a text can stand in a history, with the patterns that are hard to read there.
type place struct {
	put      func(s *script, text string)
	patterns map[string]fuzzing.Pattern
}

var humansTurn = place{
	func(s *script, text string) { s.human(text) },
	map[string]fuzzing.Pattern{
		"reminders":       {Middle: "<system-reminder>x</system-reminder>\n"},
		"rule files":      {Middle: "<system-reminder>Contents of a§.md</system-reminder>\n"},
		"skills":          {Middle: "<skill>s§</skill>\n"},
		"unknown tags":    {Middle: "<run_context>x§</run_context>"},
		"unclosed tags":   {Middle: "<system-reminder>x</system-reminder><a_b>"},
		"turns":           {Middle: "<user_message>Fix §?</user_message>"},
		"commands":        {Middle: "<command-name>/a</command-name><command-args>b§</command-args>"},
		"job reports":     {Middle: "<task-notification><task-id>§</task-id><status>failed</status></task-notification>"},
		"job records":     {Start: "[", Middle: `{"task_id":"§"},`, End: `{"task_id":"a"}]`},
		"envelopes":       {Middle: "[Mon 2026-01-01 10:00] ", End: "hi"},
		"mixed envelopes": {Middle: "System: [2026-01-01] a\n<bash-input>x</bash-input>"},
		"modes":           {Start: "<environment_details>", Middle: "\n# A§ Mode\nx", End: "</environment_details>"},
		"sentences":       {Middle: "Never touch load_§ again. "},
		"blank":           {Start: "a", Middle: " ", End: "b"},
		"nested":          {Start: `{"a":`, Middle: "["},
	},
}

// blocks puts each line in a block of its own.
var blocks = place{
	func(s *script, text string) {
		var content []object
		for _, line := range strings.SplitN(text, "\n", wire.MaxBlocks) {
			content = append(content, textBlock(line))
		}
		s.add(object{"role": "user", "content": content})
		s.add(object{"role": "assistant", "content": content})
	},
	map[string]fuzzing.Pattern{
		"words":     {Middle: "Fix §.\n"},
		"reminders": {Middle: "<system-reminder>x§</system-reminder>\n"},
		"output":    {Start: "[read_file for 'a.go'] Result:\n", Middle: "line §\n"},
		"results":   {Middle: "[read_file for 'a§.go'] Result: x <feedback>y</feedback>\n"},
		"files":     {Start: "--- Content from referenced files ---\n", Middle: "line §\n"},
		"arguments": {Start: "<command-name>/a</command-name>\n", Middle: "word §\n"},
	},
}

var agentsReply = place{
	func(s *script, text string) {
		s.agent(text)
		s.human("I updated the files.")
	},
	map[string]fuzzing.Pattern{
		"sentences":     {Middle: "The **load_§** step uses `a§.go` since it is faster. "},
		"options":       {Middle: "§. Use it? \n"},
		"listed edits":  {Middle: "a§.go\n```\nx\n```\n"},
		"diffs":         {Middle: "--- a/d§/a.go\n+++ b/d§/a.go\n@@\n"},
		"XML arguments": {Start: "<write_to_file>", Middle: "<a§>x</a§>", End: "</write_to_file>"},
		"interrupted":   {Middle: "<a>\n<b§>x</b§>\n", End: "</a>\n[Response interrupted]"},
	},
}

var commandLine = place{
	func(s *script, text string) { s.run(bash(text, "ok"), failing(text, source(1, 2000))) },
	map[string]fuzzing.Pattern{
		"folders":        {Middle: "cd a && "},
		"files deep":     {Middle: "cd a && cat b.go && "},
		"reads":          {Start: "cat", Middle: " a§.go"},
		"writes":         {Middle: "echo x > d§/a.go; "},
		"removals":       {Middle: "echo x > d§/a.go; rm e§/a.go; "},
		"moves":          {Middle: "mv a§.go b§.go; "},
		"posts":          {Middle: "curl -XPOST h§; "},
		"commits":        {Middle: "git commit -m § && "},
		"long target":    {Start: "go test ", Middle: "a/"},
		"here-documents": {Middle: "cat <<E\nx\nE\n"},
		"patches":        {Start: "apply_patch <<E\n", Middle: "*** Add File: a§.go\n+x\n"},
	},
}

var toolsOutput = place{
	func(s *script, text string) {
		s.run(bash("make", text), call{tool: "create_issue", args: object{"title": "a"}, output: text})
		s.run(call{tool: "AskUserQuestion", args: object{"questions": []object{{"question": "Which?"}}}, output: text})
	},
	map[string]fuzzing.Pattern{
		"nested records": {Start: `[{"query":`, Middle: "["},
		"nested record":  {Middle: `{"id":`},
		"wrappers":       {Middle: "Output: "},
		"open wrappers":  {Middle: "Exit code 1 <returncode>"},
		"errors":         {Middle: "error: no load_§\n"},
		"fields":         {Start: "{", Middle: `"a§":{"id":1},`, End: `"id":2}`},
		"answers":        {Start: `{"answers":{`, Middle: `"q§":"a",`, End: `"q":"a"}}`},
		"reminders":      {Middle: "\n<system-reminder>x§</system-reminder>"},
		"scripts":        {Start: "Script completed\nWall time 1\nOutput:\n", Middle: `{"output":"§"}` + "\n"},
	},
}

// callsArguments takes a text that is no JSON object for free text, as Codex's scripts are.
var callsArguments = place{
	func(s *script, text string) {
		*s = script{format: wire.Responses}
		s.human("Bake.")
		for _, tool := range []string{"update_files", "write_file", "AskUserQuestion"} {
			s.add(object{"type": "function_call", "call_id": tool, "name": tool, "arguments": text})
			s.add(object{"type": "function_call_output", "call_id": tool, "output": `"q1"="a"`})
		}
	},
	map[string]fuzzing.Pattern{
		"script calls":       {Middle: `tools.exec_command({cmd:"cat a§.go"});`},
		"script patches":     {Start: "p = `*** Add File: a.go\n`;", Middle: "tools.apply_patch(p);"},
		"open strings":       {Start: "tools.a([", Middle: `\"`},
		"nested script":      {Start: "tools.a(", Middle: "["},
		"todos":              {Start: `{"todos":[`, Middle: `{"id":"§","content":"a"},`, End: "{}]}"},
		"nested todos":       {Start: `{"todos":"[{\"a\":`, Middle: "[", End: `"}`},
		"todo rows":          {Start: `{"description":"a","query":"insert into todos (id) values `, Middle: "('§'),", End: `"}`},
		"todo updates":       {Start: `{"description":"a","query":"`, Middle: "insert into todos (id) values ('§'); update todos set status='done' where id='§';", End: `"}`},
		"nested":             {Middle: `{"a":`},
		"scripts in scripts": {Middle: `tools.a({input:"`},
		"paths":              {Start: `{"content":"x","paths":[`, Middle: `"a§.go",`, End: `"a.go"]}`},
		"questions":          {Start: `{"questions":[`, Middle: `{"question":"q§"},`, End: "{}]}"},
		"edited lines":       {Start: `{"path":"a.go","content":"`, Middle: "Line § is here. ", End: `"}`},
	},
}

// condenseWith condenses a history that has a text in a place, and words it for a summary model.
func (p place) condenseWith(t failer, text string) {
	s := newScript()
	s.human("Bake.")
	s.agent("Which loaf?")
	p.put(s, text)
	s.work(6, 300)
	request := s.request(condense.Layer{}, 2000)
	request.PreserveRecent = 2
	layer, err := condense.Condense(request)
	if err != nil && !errors.Is(err, condense.ErrNothingToGain) {
		t.Fatalf("Condense: %v", err)
	}
	if size := chat.Tokens(contextOf(request, layer)); err == nil && size > request.Ceiling {
		t.Fatalf("the context has %d tokens where %d fit", size, request.Ceiling)
	}
	narrative.Render(s.history, narrative.Shortened)
}

func (p place) fuzz(f *testing.F) {
	var seeds []fuzzing.Pattern
	for _, name := range slices.Sorted(maps.Keys(p.patterns)) {
		seeds = append(seeds, p.patterns[name])
	}
	fuzzing.Texts(f, seeds, func(t *testing.T, text string) { p.condenseWith(t, text) })
}

func FuzzHumansTurn(f *testing.F)     { humansTurn.fuzz(f) }
func FuzzBlocks(f *testing.F)         { blocks.fuzz(f) }
func FuzzAgentsReply(f *testing.F)    { agentsReply.fuzz(f) }
func FuzzCommandLine(f *testing.F)    { commandLine.fuzz(f) }
func FuzzToolsOutput(f *testing.F)    { toolsOutput.fuzz(f) }
func FuzzCallsArguments(f *testing.F) { callsArguments.fuzz(f) }

var places = map[string]place{
	"turn": humansTurn, "blocks": blocks, "reply": agentsReply, "command": commandLine, "output": toolsOutput, "arguments": callsArguments,
}

// BenchmarkRepetitiveText reads each pattern at two sizes. Linear time gives both about the same rate.
func BenchmarkRepetitiveText(b *testing.B) {
	for _, where := range slices.Sorted(maps.Keys(places)) {
		for _, name := range slices.Sorted(maps.Keys(places[where].patterns)) {
			for _, size := range []int{64 << 10, 256 << 10} {
				text := places[where].patterns[name].Text(size)
				b.Run(fmt.Sprintf("%s/%s/%dk", where, name, size>>10), func(b *testing.B) {
					b.SetBytes(int64(size))
					for b.Loop() {
						places[where].condenseWith(b, text)
					}
				})
			}
		}
	}
}
