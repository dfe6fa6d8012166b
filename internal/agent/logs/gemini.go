package logs

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"condenser/internal/chat"
	"condenser/internal/wire"
)

// isGeminiRecord knows the head of Gemini CLI's log. In older versions it holds all the messages too.
func isGeminiRecord(record gjson.Result) bool {
	return record.Get("sessionId").Exists() && record.Get("projectHash").Exists()
}

func (l *Log) readGemini(records []gjson.Result) {
	l.Agent, l.Format = "Gemini CLI", wire.Gemini
	l.readGeminiEntries(l.playGemini(records))
}

func (l *Log) readGeminiEntries(entries []gjson.Result) {
	// A response stands beside its call, and in newer logs once more as a user's part.
	answered := map[string]bool{}
	addUser := func(parts []gjson.Result) {
		var fresh []string
		for _, part := range parts {
			id := part.Get("functionResponse.id").Str
			if id == "" || !answered[id] {
				answered[id] = true
				fresh = append(fresh, part.Raw)
			}
		}
		if len(fresh) > 0 {
			l.add(`{"role":"user","parts":` + list(fresh) + `}`)
		}
	}
	for _, entry := range entries {
		switch entry.Get("type").Str {
		case "user":
			addUser(geminiParts(entry.Get("content")))
		case "gemini":
			l.addGeminiReply(entry)
			clear(answered)
			addUser(entry.Get("toolCalls.#.result|@flatten").Array())
		}
	}
}

// playGemini plays the log back. A later line replaces the entry with its id, and a rewind abandons it with all after it.
// What Gemini CLI removed or masked to save room stays as it first was.
func (l *Log) playGemini(records []gjson.Result) []gjson.Result {
	var entries []gjson.Result
	places := map[string]int{}
	placeOf := func(id string) (int, bool) {
		at, found := places[id]
		return at, found && at < len(entries) && entries[at].Get("id").Str == id
	}
	for _, record := range records {
		if at, found := placeOf(record.Get("$rewindTo").Str); found {
			whole := entries
			l.abandoned = append(l.abandoned, func(branch *Log) { branch.readGeminiEntries(whole) })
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

func geminiParts(content gjson.Result) []gjson.Result {
	var parts []gjson.Result
	for _, part := range content.Array() {
		switch {
		case part.IsObject():
			parts = append(parts, part)
		case !isBlank(part.Str):
			parts = append(parts, gjson.Parse(`{"text":`+part.Raw+`}`))
		}
	}
	return parts
}

func (l *Log) addGeminiReply(entry gjson.Result) {
	content := geminiParts(entry.Get("content"))
	var parts []string
	for _, part := range content {
		parts = append(parts, part.Raw)
	}
	if !slices.ContainsFunc(content, func(part gjson.Result) bool { return part.Get("functionCall").Exists() }) {
		for _, call := range entry.Get("toolCalls").Array() {
			parts = append(parts, `{"functionCall":`+only(call, "id", "name", "args")+`}`)
		}
	}
	l.Model = cmp.Or(entry.Get("model").Str, l.Model)
	if len(parts) == 0 || !l.add(`{"role":"model","parts":`+list(parts)+`}`) {
		return
	}
	if used := entry.Get("tokens"); used.IsObject() {
		l.noteUsage(len(l.Messages)-1, fmt.Sprintf(`{"promptTokenCount":%d,"cachedContentTokenCount":%d,"candidatesTokenCount":%d,"thoughtsTokenCount":%d}`,
			used.Get("input").Int(), used.Get("cached").Int(), used.Get("output").Int(), used.Get("thoughts").Int()))
	}
}
