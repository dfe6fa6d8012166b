package gemini

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"condenser/internal/agent/transcript"
	"condenser/internal/chat"
)

const folderFile = "../.project_root"

var Logs = transcript.Logs{
	Name: Profile.Name,
	Folders: []transcript.Folder{{
		Variable: "GEMINI_CLI_HOME", Usual: ".", FolderFile: folderFile,
		Patterns: []string{".gemini/tmp/*/chats/session-*.json*"}, Subagents: []string{".gemini/tmp/*/chats/*/*.jsonl"},
	}},
	Readers: []transcript.Reader{{Agent: Profile.Name, Format: "gemini", Matches: isLogHead, Records: readLog, Bill: readBill, Document: readOldLog}},
}

// isLogHead matches the first record of a log. In older versions that holds all the messages too.
func isLogHead(record gjson.Result) bool {
	return record.Get("sessionId").Exists() && record.Get("projectHash").Exists()
}

func readLog(t *transcript.Transcript, records []gjson.Result) {
	readEntries(t, replayEdits(t, records))
}

func readOldLog(t *transcript.Transcript, head gjson.Result) { readLog(t, []gjson.Result{head}) }

func readEntries(t *transcript.Transcript, entries []gjson.Result) {
	// A response stands beside its call, and in newer logs once more as a user's part.
	answered := map[string]bool{}
	addUser := func(parts []string) {
		var fresh []string
		for _, part := range parts {
			id := gjson.Get(part, "functionResponse.id").Str
			if id == "" || !answered[id] {
				answered[id] = true
				fresh = append(fresh, part)
			}
		}
		if len(fresh) > 0 {
			t.Add(contentOf("user", fresh))
		}
	}
	for _, entry := range entries {
		t.NoteTime(entry.Get("timestamp"))
		switch entry.Get("type").Str {
		case "user":
			addUser(partsOf(entry.Get("content")))
		case "gemini":
			addReply(t, entry)
			clear(answered)
			addUser(partsOf(entry.Get("toolCalls.#.result|@flatten")))
		}
	}
}

// replayEdits plays the log back. A later line replaces the entry with its id, and a rewind abandons it with all after it.
// What Gemini CLI removed or masked to save room stays as it first was.
func replayEdits(t *transcript.Transcript, records []gjson.Result) []gjson.Result {
	var entries []gjson.Result
	places := map[string]int{}
	placeOf := func(id string) (int, bool) {
		at, found := places[id]
		return at, found && at < len(entries) && entries[at].Get("id").Str == id
	}
	for _, record := range records {
		if at, found := placeOf(record.Get("$rewindTo").Str); found {
			whole := entries
			t.Abandon(func(branch *transcript.Transcript) { readEntries(branch, whole) })
			entries = slices.Clone(entries[:at])
		}
		listed := chat.First(record, "messages", "$set.messages").Array()
		for _, entry := range append(listed, record) {
			id := entry.Get("id").Str
			at, found := placeOf(id)
			switch {
			case id != "" && !found:
				places[id] = len(entries)
				entries = append(entries, entry)
			case found && len(listed) == 0:
				entries[at] = entry
			}
		}
	}
	return entries
}

// partsOf returns the JSON of each part, where the log may have a bare string for one.
func partsOf(content gjson.Result) (parts []string) {
	for _, part := range content.Array() {
		switch {
		case part.IsObject():
			parts = append(parts, part.Raw)
		case !transcript.IsBlank(part.Str):
			parts = append(parts, `{"text":`+part.Raw+`}`)
		}
	}
	return parts
}

func contentOf(role string, parts []string) string {
	return `{"role":"` + role + `","parts":` + transcript.List(parts) + `}`
}

func addReply(t *transcript.Transcript, entry gjson.Result) {
	parts := partsOf(entry.Get("content"))
	if !slices.ContainsFunc(parts, func(part string) bool { return gjson.Get(part, "functionCall").Exists() }) {
		for _, call := range entry.Get("toolCalls").Array() {
			parts = append(parts, `{"functionCall":`+transcript.PickFields(call, "id", "name", "args")+`}`)
		}
	}
	t.Model = cmp.Or(entry.Get("model").Str, t.Model)
	if len(parts) == 0 || !t.Add(contentOf("model", parts)) {
		return
	}
	t.NoteUsage(len(t.Messages)-1, usageOf(entry))
}

// usageOf is empty for a reply that has none.
func usageOf(reply gjson.Result) string {
	used := reply.Get("tokens")
	if !used.IsObject() {
		return ""
	}
	return fmt.Sprintf(`{"promptTokenCount":%d,"cachedContentTokenCount":%d,"candidatesTokenCount":%d,"thoughtsTokenCount":%d}`,
		used.Get("input").Int(), used.Get("cached").Int(), used.Get("output").Int(), used.Get("thoughts").Int())
}
