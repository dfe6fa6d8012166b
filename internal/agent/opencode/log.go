package opencode

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"condenser/internal/agent/profile"
	"condenser/internal/agent/transcript"
	"condenser/internal/chat"
)

var Logs = transcript.Logs{
	Name: Profile.Name, Described: "opencode (`opencode export`)",
	Readers: []transcript.Reader{{Agent: Profile.Name, Format: "anthropic", Matches: isExport, Document: readExport, Bill: readBill}},
}

// placeholderTitle is a session's until the model has named it.
var placeholderTitle = regexp.MustCompile(`^(New|Child) session - \d{4}-`)

// isExport matches what `opencode export` and `kilo export` print. Their own store is a database.
func isExport(document gjson.Result) bool {
	isEmpty := strings.HasPrefix(document.Get("info.id").Str, "ses_") && !document.Get("messages.0").Exists()
	return isEmpty || (document.Get("info.id").Exists() && document.Get("messages.0.info.role").Exists())
}

// message is one of an export's. A reply holds its calls' results too.
type message struct {
	id    string
	info  gjson.Result
	parts []gjson.Result
}

func (m message) isReply() bool { return m.info.Get("role").Str != "user" }

func readExport(t *transcript.Transcript, document gjson.Result) {
	if title := document.Get("info.title").Str; !placeholderTitle.MatchString(title) {
		t.Title = title
	}
	t.Folder, t.Session, t.Parent = document.Get("info.directory").Str, document.Get("info.id").Str, document.Get("info.parentID").Str
	var all []message
	for _, entry := range document.Get("messages").Array() {
		info := entry.Get("info")
		all = append(all, message{info.Get("id").Str, info, entry.Get("parts").Array()})
	}
	all = finished(all)
	kept, isReverted := beforeRevert(all, document.Get("info.revert"))
	if isReverted {
		t.Abandon(func(branch *transcript.Transcript) { readMessages(branch, all) })
	}
	readMessages(t, kept)
}

// finished leaves out a reply that is still being written, and the prompts that wait behind it.
// One that another reply follows was cut short by a crash, and stays as it is.
func finished(messages []message) []message {
	for at, m := range slices.Backward(messages) {
		if !m.isReply() {
			continue
		}
		if m.info.Get("time.created").Exists() && !m.info.Get("time.completed").Exists() {
			return messages[:at]
		}
		break
	}
	return messages
}

// beforeRevert leaves out what /undo has taken back. opencode removes that only at the next prompt.
func beforeRevert(messages []message, revert gjson.Result) (kept []message, isReverted bool) {
	at := slices.IndexFunc(messages, func(m message) bool { return m.id != "" && m.id == revert.Get("messageID").Str })
	if at < 0 {
		return messages, false
	}
	last, partID := messages[at], revert.Get("partID").Str
	end := slices.IndexFunc(last.parts, func(part gjson.Result) bool { return part.Get("id").Str == partID })
	last.parts = last.parts[:max(end, 0)]
	return append(messages[:at:at], last), true
}

func readMessages(t *transcript.Transcript, messages []message) {
	ids, made := transcript.CallIDs{}, newCompactions()
	for _, m := range messages {
		t.NoteTime(m.info.Get("time.created"))
		switch {
		case made.note(t, m):
		case m.isReply():
			addReply(t, m, ids)
		case t.AddBlocks("user", userBlocks(m.parts)):
			t.NoteIDs(m.id)
		}
	}
}

// isAdded reports whether a part only steers the model: our plugin's pins and recall, or opencode's nudge after a compaction.
func isAdded(part gjson.Result) bool {
	return part.Get("metadata.condenser").Exists() || part.Get("metadata.compaction_continue").Bool()
}

func userBlocks(parts []gjson.Result) []string {
	var blocks []string
	for _, part := range parts {
		text := part.Get("text").Str
		head, data, isInline := strings.Cut(part.Get("url").Str, ";base64,")
		switch kind := part.Get("type").Str; {
		case kind == "file" && isInline && strings.HasPrefix(head, "data:image/"):
			blocks = append(blocks, transcript.PictureBlock(strings.TrimPrefix(head, "data:"), data))
		case kind != "text" || transcript.IsBlank(text) || part.Get("ignored").Bool() || isAdded(part):
		case part.Get("synthetic").Bool():
			// It is an attached file's content, or says how that was read.
			blocks = append(blocks, transcript.TextBlock(profile.Enclose("file_content", text)))
		default:
			blocks = append(blocks, transcript.TextBlock(text))
		}
	}
	return blocks
}

func addReply(t *transcript.Transcript, reply message, ids transcript.CallIDs) {
	var blocks, results, resultIDs []string
	for _, part := range reply.parts {
		switch part.Get("type").Str {
		case "text":
			blocks = transcript.AppendText(blocks, part.Get("text").Str)
		case "tool":
			// Some providers repeat their ids. The part's own is the same in a tail as in the whole.
			id, state := ids.ForCall(chat.First(part, "id", "callID").Str), part.Get("state")
			blocks = append(blocks, transcript.CallBlock(id, part.Get("tool").Str, state.Get("input")))
			results, resultIDs = append(results, resultBlock(id, state)), append(resultIDs, id)
		}
	}
	t.Model = cmp.Or(reply.info.Get("modelID").Str, t.Model)
	if !t.AddBlocks("assistant", blocks) {
		return
	}
	t.NoteIDs(reply.id)
	if used := reply.info.Get("tokens"); used.IsObject() {
		t.NoteUsage(len(t.Messages)-1, fmt.Sprintf(`{"input":%d,"output":%d,"cacheRead":%d,"cacheWrite":%d}`,
			used.Get("input").Int(), used.Get("output").Int(), used.Get("cache.read").Int(), used.Get("cache.write").Int()))
	}
	if t.AddBlocks("user", results) {
		t.NoteIDs(resultIDs...)
	}
}

// resultBlock has the original of an output that opencode has pruned, since that only marks it.
func resultBlock(id string, state gjson.Result) string {
	output := chat.First(state, "output", "error")
	if !output.Exists() {
		return transcript.ResultBlock(id, "Tool execution aborted", true)
	}
	result := transcript.ResultBlock(id, output.String(), state.Get("status").Str == "error" || state.Get("metadata.exit").Int() != 0)
	if pictures := userBlocks(state.Get("attachments").Array()); pictures != nil {
		result, _ = sjson.SetRaw(result, "content", transcript.List(append(transcript.AppendText(nil, output.String()), pictures...))) // the path is well formed
	}
	return result
}
