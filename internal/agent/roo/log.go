package roo

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"condenser/internal/agent/profile"
	"condenser/internal/agent/transcript"
	"condenser/internal/chat"
)

// TaskHistories matches the logs in a storage folder of Roo Code's or Cline's.
const TaskHistories = "tasks/*/api_conversation_history.json"

var Logs = transcript.Logs{
	Name: Profile.Name, Described: "Roo Code, Zoo Code",
	Folders: []transcript.Folder{{Usual: ".vscode-mock/global-storage", Patterns: []string{TaskHistories}}},
	Extensions: map[string]string{
		"rooveterinaryinc.roo-cline":        "Roo Code",
		"rooveterinaryinc.roo-code-nightly": "Roo Code",
		"zoocodeorganization.zoo-code":      "Zoo Code",
	},
	InExtension: TaskHistories,
	Readers:     []transcript.Reader{{Agent: "Roo Code or Cline", Format: "anthropic", Matches: isMessage, Records: ReadMessages, Bill: readBill}},
}

var modelTag = regexp.MustCompile(`^<model>([^<\n]+)</model>`)

// modelIn is the one that a report on the environment names, and is empty for any other text.
func modelIn(text string) string {
	at := strings.LastIndex(text, "<model>")
	if match := modelTag.FindStringSubmatch(text[max(at, 0):]); match != nil && strings.HasPrefix(strings.TrimSpace(text), "<environment_details>") {
		return strings.TrimSpace(match[1])
	}
	return ""
}

// isMessage matches the messages of Roo Code, of Zoo Code which continues it, and of Cline from which both come.
func isMessage(record gjson.Result) bool {
	return record.Get("role").Exists() && chat.First(record, "ts", "modelInfo").Exists()
}

// ReadMessages reads a list of such messages.
func ReadMessages(t *transcript.Transcript, records []gjson.Result) {
	stillHere := map[string]bool{}
	for _, record := range records {
		if summary := record.Get("condenseParent").Str; summary != "" {
			stillHere[summary] = true
		}
	}
	for _, record := range records {
		t.NoteTime(record.Get("ts"))
		role, isSummary := record.Get("role").Str, record.Get("isSummary").Bool()
		switch {
		case record.Get("isTruncationMarker").Bool(), isSummary && stillHere[record.Get("condenseId").Str]:
		case record.Get("type").Str == "reasoning":
		case role != "user" && role != "assistant":
			t.Warn("a message with the unknown role %.40q was left out", role)
		case isSummary && role == "user":
			t.Add(transcript.Message(role, hostBlocks(t, record.Get("content"))))
		default:
			t.Model = cmp.Or(chat.First(record, "modelInfo.modelId", "modelInfo.id").Str, t.Model)
			t.Add(transcript.Message(role, anthropicBlocks(t, record.Get("content"))))
		}
	}
}

// anthropicBlocks gives only blocks that Anthropic knows. It leaves out the reasoning of other providers.
func anthropicBlocks(t *transcript.Transcript, content gjson.Result) []string {
	var blocks []string
	for _, block := range transcript.BlocksOf(content) {
		switch block.Get("type").Str {
		case "reasoning", "thoughtSignature":
		case "thinking":
			if block.Get("signature").Str != "" {
				blocks = append(blocks, transcript.PickFields(block, "type", "thinking", "signature"))
			}
		case "text":
			t.Model = cmp.Or(modelIn(block.Get("text").Str), t.Model)
			blocks = append(blocks, transcript.PickFields(block, "type", "text"))
		case "tool_use":
			blocks = append(blocks, transcript.PickFields(block, "type", "id", "name", "input"))
		case "tool_result":
			result := transcript.PickFields(block, "type", "tool_use_id", "content", "is_error")
			if entries := block.Get("content"); entries.IsArray() {
				var inside []string
				for _, entry := range entries.Array() {
					inside = append(inside, fromCline(entry))
				}
				result, _ = sjson.SetRaw(result, "content", transcript.List(inside)) // the path is well formed
				if entries.Get("#(success==false)").Exists() {
					result, _ = sjson.Set(result, "is_error", true)
				}
			}
			blocks = append(blocks, result)
		default:
			blocks = append(blocks, fromCline(block))
		}
	}
	return blocks
}

// fromCline converts the blocks of Cline's sessions to Anthropic's. In those, a result is a list of records with no type.
func fromCline(block gjson.Result) string {
	switch kind := block.Get("type").Str; {
	case kind == "":
		return transcript.TextBlock(chat.Flatten(block.Raw))
	case kind == "file":
		return transcript.TextBlock(profile.Enclose("file_content", block.Get("path").Str+"\n"+block.Get("content").Str))
	case kind == "image" && block.Get("data").Exists():
		return transcript.PictureBlock(chat.First(block, "mimeType", "mediaType").Str, block.Get("data").Str)
	}
	return block.Raw
}

func hostBlocks(t *transcript.Transcript, content gjson.Result) []string {
	var blocks []string
	for _, block := range transcript.BlocksOf(content) {
		blocks = append(blocks, t.HostBlock(block))
	}
	return blocks
}
