package logs

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"condenser/internal/agent"
	"condenser/internal/chat"
)

func textBlock(text string) string { return `{"type":"text","text":` + chat.Quote(text) + `}` }

func message(role string, blocks []string) string {
	return `{"role":"` + role + `","content":` + list(blocks) + `}`
}

func list(items []string) string { return "[" + strings.Join(items, ",") + "]" }

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

// blocksOf reads content that is a string or a list.
func blocksOf(content gjson.Result) []gjson.Result {
	if content.Type == gjson.String {
		return []gjson.Result{gjson.Parse(`{"type":"text","text":` + content.Raw + `}`)}
	}
	return content.Array()
}

func hostBlocks(content gjson.Result) []string {
	var blocks []string
	for _, block := range blocksOf(content) {
		if block.Get("type").Str == "text" {
			blocks = append(blocks, textBlock(agent.AsHost(block.Get("text").Str)))
		} else {
			blocks = append(blocks, block.Raw)
		}
	}
	return blocks
}

// appendText leaves out blank text, which a provider would refuse.
func appendText(blocks []string, text string) []string {
	if isBlank(text) {
		return blocks
	}
	return append(blocks, textBlock(text))
}

func callBlock(id, tool string, arguments gjson.Result) string {
	input := arguments.Raw
	if !arguments.IsObject() {
		input = `{"input":` + chat.Quote(arguments.String()) + `}`
	}
	return `{"type":"tool_use","id":` + chat.Quote(id) + `,"name":` + chat.Quote(tool) + `,"input":` + input + `}`
}

func resultBlock(id, output string, failed bool) string {
	if failed && isBlank(output) {
		output = "[The call failed, with no output.]" // a provider refuses an empty error
	}
	return fmt.Sprintf(`{"type":"tool_result","tool_use_id":%s,"content":%s,"is_error":%t}`, chat.Quote(id), chat.Quote(output), failed)
}

// addBlocks adds a message, unless it would be empty.
func (l *Log) addBlocks(role string, blocks []string) bool {
	return len(blocks) > 0 && l.add(message(role, blocks))
}

// callIDs counts the uses of each id. A log's may repeat or hold any character, and a provider takes neither.
type callIDs map[string]int

var notInCallID = regexp.MustCompile(`[^\w-]`)

// unique gives a call its id, and latest gives that id again for its result.
func (ids callIDs) unique(id string) string {
	ids[id]++
	return ids.latest(id)
}

func (ids callIDs) latest(id string) string {
	safe := notInCallID.ReplaceAllString(id, "_")
	if ids[id] <= 1 && safe != "" {
		return safe
	}
	return fmt.Sprintf("%s_%d", safe, ids[id])
}
