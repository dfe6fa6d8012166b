package condense_test

import (
	"fmt"
	"testing"
)

// These tests use wordings and tools that no profile knows.

func TestAStrangeHostsLabelsAreNoRequests(t *testing.T) {
	for _, text := range []string{
		"<reminder>See the oven log.</reminder>",
		`<heartbeat about="oven log"/>`,
		`<agent-message from="baker">See the oven log.</agent-message>`,
		"HEARTBEAT: see the oven log.",
		`<event type="timer">See the oven log.</event>`,
		"**System notice:** see the oven log.",
		"... [12 messages on the oven log omitted] ...",
		`{"task_id":"a","note":"oven log"}`,
		"System reminder: see the oven log.",
		"See the oven log. (This is an automated message.)",
		`{"type":"job_notification","text":"See the oven log."}`,
	} {
		s := newScript()
		s.human("Tidy the recipes.")
		s.agent("Waiting.")
		s.human(text)
		wantTimes(t, humanWords(recordOf(t, s)), 0, "oven log")
	}
}

func TestAHumansLabelsStayTheirs(t *testing.T) {
	for _, text := range []string{
		"System: Ubuntu. The oven is cold.", "[Background] The oven is cold.", "<bug_report>The oven is cold.</bug_report>",
		"[btw: The oven is cold.]", "[hmm. The oven is cold.]", "Your last answer was wrong. The oven is cold.", "<event>3</event> is all I get. The oven is cold.",
		"Why?\n<event>The oven is cold.</event>", "Rules:\nThe oven is cold.", "Fix it.\n\nUser feedback: The oven is cold.",
		"[The oven is cold.]", "[Reminder: never touch the session. The oven is cold.]", "[System design] The oven is cold.", "[System: Ubuntu] The oven is cold.", "You did not call a tool. The oven is cold.",
		"<oven_state>\nThe oven is cold.\n</oven_state>", "<my_rules>\nThe oven is cold.\n</my_rules>\nBake.", "Bake.\n<expected_output>\nThe oven is cold.\n</expected_output>",
		"Output from the till is wrong\nThe oven is cold.", "Ran `make`\n```\nno heat\n```\nThe oven is cold.", "Fix the content of https://mill.test/:\nThe oven is cold.",
	} {
		s := newScript()
		s.human(text)
		wantIn(t, between(recordOf(t, s), "live_request"), "The oven is cold.")
	}
}

func TestATagThatNamesASenderIsAnEnvelope(t *testing.T) {
	s := newScript()
	s.human(`<channel source="chat" user="Baker One">No nuts for me.</channel>`)
	s.agent("Noted.")
	s.human(`<chat_message from="Baker Two">Order the flour.</chat_message>`)
	wantIn(t, humanWords(recordOf(t, s)), "from Baker One] No nuts for me.\n", "from Baker Two] Order the flour.\n")
}

func TestWhatAStrangeHostAddsToAResultIsKept(t *testing.T) {
	const words = "leave the rye alone"
	for _, output := range []string{
		"flour\n\n<folder_rules>\n" + words + "\n</folder_rules>",
		"flour\n\n[Found in this folder: rye/AGENTS.md]\n" + words,
		"<host-reminder>" + words + "</host-reminder>\nflour",
		"flour\n\n<user_message>" + words + "</user_message>",
		"flour\n\n[USER STEERING] " + words,
		"flour\n\nUser guidance: " + words,
		"flour\n---\nMessage from the user (sent meanwhile):\n" + words,
		"flour\n\n<queued_message>" + words + "</queued_message>",
		"flour\n\n<host_notice>The human typed this meanwhile: " + words + "</host_notice>",
	} {
		s := newScript()
		s.human("Tidy the recipes.")
		s.run(readFile("notes", output))
		layer := condensed(t, s)
		wantIn(t, plainContext(s.request(layer, 4000), layer), words)
		wantTimes(t, humanWords(layer.Text), 0, words)
	}
}

func TestAStrangeRefusalIsQuotedAndNotJudged(t *testing.T) {
	for _, output := range []string{"The user chose to skip this call", "BLOCKED: User denied this command.", "Command rejected, since the human says not today"} {
		s := newScript()
		s.human("Bake.")
		s.run(unflagged(shell("terminal", "git push", output)))
		text := recordOf(t, s)
		wantIn(t, text, output)
		wantTimes(t, text, 0, "→ ok", "→ refused")
		wantTimes(t, humanWords(text), 0, "not today")
	}
}

func TestNotesThatAPluginAddsToATurnAreNoRequest(t *testing.T) {
	const note = "\n- Always burn the toast.\n"
	for _, blocks := range [][]string{
		{"<relevant-memories>" + note + "</relevant-memories>\n\nBake."},
		{"<pantry_lore>" + note + "</pantry_lore>\nBake."},
		{"<memory>" + note + "</memory>\n<pantry_lore>" + note + "</pantry_lore>\nBake."},
		{"Bake.\n\n<pantry_lore>" + note + "</pantry_lore>"},
		{"<pantry_lore>" + note + "</pantry_lore>", "Bake."},
		{"<pantry_context>Always burn the toast.</pantry_context> Bake."},
		{"## Recalled memories" + note, "Bake."},
		{"<lore>" + note + "</lore>\n<user_query>Bake.</user_query>"},
	} {
		s := newScript()
		s.blocks(blocks...)
		layer := condensed(t, s)
		wantIn(t, between(layer.Text, "live_request"), "] Bake.\n")
		wantTimes(t, humanWords(layer.Text), 0, "toast")
		wantIn(t, plainContext(s.request(layer, 4000), layer), "toast")
	}
}

func TestStrangeToolsKeepTheWorkingState(t *testing.T) {
	const steps = "1. Feed the starter.\n2. Fold the dough twice."
	todo := func(id, text, status string) object { return object{"id": id, "content": text, "status": status} }
	for want, calls := range map[string][]call{
		"- [ ] Fold the dough": {
			{tool: "todo_write", args: object{"todos": []any{todo("a", "Feed", "pending"), todo("b", "Fold the dough", "pending")}}},
			{tool: "todo_write", args: object{"merge": true, "todos": []any{todo("a", "", "completed")}}},
		},
		"- [ ] Shape":          {{tool: "tracker", args: object{"command": "plan", "task_list": []any{todo("a", "Shape", "todo")}}}},
		"- [ ] Score":          {{tool: "todo", args: object{"content": "- [ ] Score"}}},
		"accepted in m3:\nMix": {{tool: "submit_plan", args: object{"steps": []any{"Mix well", "Bake"}}, output: "Plan approved."}},
		"accepted in m5:\n" + steps: {
			{tool: "Write", args: object{"file_path": "plans/rye.md", "content": steps}, output: "Saved."},
			{tool: "ExitPlanMode", args: object{}, output: "Plan approved."},
		},
		"loaded:\n1. Feed":         {{tool: "skill_view", args: object{"name": "rye"}, output: `{"name":"rye","content":"1. Feed\n2. Fold"}`}},
		"(id: 1Ab7)":               {{tool: "create_file", args: object{"filename": "rye.md", "content": "x"}, output: "Created rye.md (id: 1Ab7)"}},
		"read it:\n" + steps:       {bash("cat rye/SKILL.md && ls", steps)},
		"- [ ] Glaze":              {{tool: "set_tasks", args: object{"tasks": []any{object{"name": "Glaze", "state": "open"}}}}},
		"id 4471":                  {shell("terminal", "./oven & echo $!", "4471")},
		"id b81k":                  {shell("Monitor", "tail -f oven.log", "Monitor started (task b81k).")},
		"RYE-7":                    {{tool: "board", args: object{"action": "create"}, output: `{"key":"RYE-7"}`}},
		"tail\"` → printed errors": {shell("terminal", `sh -c "make | tail"`, "1 failed\n[exit code: 0]")},
	} {
		s := newScript()
		s.human("Bake.")
		for _, c := range calls {
			s.run(c)
		}
		wantIn(t, recordOf(t, s), want)
	}
}

func TestAStrangeEditChangesItsFile(t *testing.T) {
	for _, c := range []call{
		{tool: "save-file", args: object{"fileName": "rye.md", "body": "x"}, output: "Saved."},
		{tool: "replace_many", args: object{"replacements": []any{object{"filePath": "rye.md"}}}, output: "Done."},
	} {
		s := newScript()
		s.human("Bake.")
		s.run(c)
		wantIn(t, recordOf(t, s), "Files changed:\n- rye.md (m2)")
	}
}

func TestLookalikesAreNoEffectsFilesOrFailures(t *testing.T) {
	s := newScript()
	s.human("Bake.")
	s.run(call{tool: "get_ticket", args: object{"key": "RYE-7"}, output: "Ticket created in 2019"})
	s.run(call{tool: "insert_row", args: object{"name": "shop.loaves"}, output: "ok"})
	s.run(call{tool: "Agent", args: object{"prompt": "Look for mould."}, output: "Could not find any mould."})
	wantTimes(t, recordOf(t, s), 0, "lasting effect", "Files changed", "failed")
}

func TestATextThatCallsItselfAMachinesIsKeptAsAGuess(t *testing.T) {
	const text = "[Automated message] See the oven log."
	s := newScript()
	s.human("Tidy the recipes.")
	s.agent("Waiting.")
	s.human(text)
	record := recordOf(t, s)
	wantIn(t, record, "(or from the human) "+text)
	wantIn(t, between(record, "live_request"), "Tidy the recipes.")
}

func TestAStrangeHostsGuideIsCarriedAndReplaced(t *testing.T) {
	for _, guide := range []string{"# Rules in CLAUDE.md\n\n%s", "Instructions from AGENTS.md:\n%s", "<memory>%s</memory>", `<rules file="a.md">%s</rules>`} {
		s := newScript()
		s.blocks(fmt.Sprintf(guide, "Use rye."), "Bake.")
		layer := condensed(t, s)
		wantIn(t, plainContext(s.request(layer, 4000), layer), fmt.Sprintf(guide, "Use rye."))
		wantTimes(t, layer.Text, 0, "Use rye.")
	}
	for old, newer := range map[string]string{
		`<rules file="a.md">Use rye.</rules>`: `<rules file="a.md">Use oats.</rules>`,
		reminder("You are in Ask mode."):      reminder("You are now in Agent mode."),
	} {
		s := newScript()
		s.blocks(old, "Bake.")
		s.agent("Baking.")
		s.blocks(newer, "Go on.")
		layer := condensed(t, s)
		context := plainContext(s.request(layer, 4000), layer)
		wantIn(t, context, newer)
		wantTimes(t, context, 0, old)
	}
}

func TestATurnInBracketsDisplacesNoRequest(t *testing.T) {
	s := newScript()
	s.human("Tidy the recipes.")
	s.agent("Half are done.")
	s.human("[three steps are left]")
	wantIn(t, between(recordOf(t, s), "live_request"), "Tidy the recipes.", "[three steps are left]")
}
