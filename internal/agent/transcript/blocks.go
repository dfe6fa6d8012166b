package transcript

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"condenser/internal/chat"
)

// Most readers write Anthropic's format, with these helpers. They take and return JSON.

func TextBlock(text string) string { return `{"type":"text","text":` + chat.Quote(text) + `}` }

func Message(role string, blocks []string) string {
	return `{"role":"` + role + `","content":` + List(blocks) + `}`
}

func List(items []string) string { return "[" + strings.Join(items, ",") + "]" }

func IsBlank(text string) bool { return strings.TrimSpace(text) == "" }

// BlocksOf reads content that is a string or a list.
func BlocksOf(content gjson.Result) []gjson.Result {
	if content.Type == gjson.String {
		return []gjson.Result{gjson.Parse(`{"type":"text","text":` + content.Raw + `}`)}
	}
	return content.Array()
}

// AppendText leaves out blank text, which a provider would refuse.
func AppendText(blocks []string, text string) []string {
	if IsBlank(text) {
		return blocks
	}
	return append(blocks, TextBlock(text))
}

func PictureBlock(mediaType, base64 string) string {
	return `{"type":"image","source":{"type":"base64","media_type":` + chat.Quote(mediaType) + `,"data":` + chat.Quote(base64) + `}}`
}

func CallBlock(id, tool string, arguments gjson.Result) string {
	input := arguments.Raw
	if !arguments.IsObject() {
		input = `{"input":` + chat.Quote(arguments.String()) + `}`
	}
	return `{"type":"tool_use","id":` + chat.Quote(id) + `,"name":` + chat.Quote(tool) + `,"input":` + input + `}`
}

func ResultBlock(id, output string, failed bool) string {
	if failed && IsBlank(output) {
		output = "[The call failed, with no output.]" // a provider refuses an empty error
	}
	return fmt.Sprintf(`{"type":"tool_result","tool_use_id":%s,"content":%s,"is_error":%t}`, chat.Quote(id), chat.Quote(output), failed)
}

// AddBlocks adds a message, unless it would be empty.
func (t *Transcript) AddBlocks(role string, blocks []string) bool {
	return len(blocks) > 0 && t.Add(Message(role, blocks))
}

// HostBlock returns a block so that it reads as the host's.
func (t *Transcript) HostBlock(block gjson.Result) string {
	if block.Get("type").Str != "text" {
		return block.Raw
	}
	return TextBlock(t.AsHost(block.Get("text").Str))
}

// CallIDs counts the uses of each id. A log's may repeat or hold any character, and a provider takes neither.
type CallIDs map[string]int

var notInCallID = regexp.MustCompile(`[^\w-]`)

// ForCall gives a call its id, and ForResult gives that id again for its result.
func (ids CallIDs) ForCall(id string) string {
	ids[id]++
	return ids.ForResult(id)
}

func (ids CallIDs) ForResult(id string) string {
	safe := notInCallID.ReplaceAllString(id, "_")
	if ids[id] <= 1 && safe != "" {
		return safe
	}
	return fmt.Sprintf("%s_%d", safe, ids[id])
}

func RawOf(value gjson.Result) json.RawMessage {
	if value.Type == gjson.Null {
		return nil
	}
	return []byte(value.Raw)
}

// PickFields writes an object with just the named fields.
func PickFields(object gjson.Result, names ...string) string {
	var fields []string
	for _, name := range names {
		if value := object.Get(name); value.Type != gjson.Null {
			fields = append(fields, chat.Quote(name)+":"+value.Raw)
		}
	}
	return "{" + strings.Join(fields, ",") + "}"
}
