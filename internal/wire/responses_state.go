package wire

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"condenser/internal/chat"
)

// This file holds what ties Responses items to one another.

var (
	stateKinds = []string{"additional_tools", "configuration_update", "tool_search_call", "tool_search_output", "mcp_list_tools"}
	// passingEndings end the kinds that record one event, or ask for one.
	passingEndings = []string{"_call", "_output", "_request", "_response", "_trigger", "item_reference", "_message"}
)

// state puts the provider's own compaction first, as it stands for all before it.
func (responses) state(folded []*chat.Message) []string {
	var carried []string
	var items []stateItem
	for _, message := range folded {
		if !hasOther(message) {
			continue
		}
		item := gjson.Parse(validJSON(message))
		kind := typeOf(item)
		isPassing := slices.ContainsFunc(passingEndings, func(ending string) bool { return strings.HasSuffix(kind, ending) })
		switch {
		case message.Supersedes:
			carried = []string{item.Raw}
		case slices.Contains(stateKinds, kind):
			// With its id, a call would need its reasoning too.
			if strings.HasSuffix(kind, "_call") {
				item.Raw = remove(item.Raw, "id")
			}
			items = append(items, stateItem{kind: kind, raw: item.Raw, known: true})
		case kind != "" && kind != "message" && !isPassing && !item.Get("call_id").Exists():
			items = append(items, stateItem{kind: kind, raw: item.Raw})
		}
	}
	for _, item := range worthCarrying(items) {
		carried = append(carried, item.raw)
	}
	users := slices.DeleteFunc(slices.Clone(folded), func(item *chat.Message) bool { return item.Role != chat.User })
	return append(carried, messageOfRole(chat.User, worthCarrying(otherBlocks(users)))...)
}

// readDependencies notes what an item opens or needs, by the fields that tie items of any kind.
func (responses) readDependencies(m *chat.Message, item gjson.Result) {
	kind := typeOf(item)
	m.Supersedes = kind == "compaction" || kind == "compaction_summary"
	m.NeedsReasoning = strings.HasSuffix(kind, "_call") && item.Get("id").Str != ""
	if program := chat.First(item, "caller.caller_id", "caller.tool_id", "approval_request_id").Str; program != "" {
		m.Needs = append(m.Needs, program)
	}
	if !hasOther(m) || len(m.Paired(chat.Result)) > 0 {
		return
	}
	switch id := item.Get("call_id").Str; {
	case id != "" && m.Role == chat.ToolRole:
		m.Needs = append(m.Needs, id)
	case id != "":
		m.Opens = append(m.Opens, id, item.Get("id").Str)
	case strings.HasSuffix(kind, "_request"):
		m.Opens = append(m.Opens, item.Get("id").Str)
	}
}

// dropDependencies frees an item that needs one which is gone: a call becomes the model's own, and an answer becomes text.
func (r responses) dropDependencies(message string, _ func(string) bool) string {
	item := gjson.Parse(message)
	switch {
	case item.Get("caller").IsObject():
		return remove(message, "caller")
	case strings.HasSuffix(typeOf(item), "_call"):
		return remove(message, "approval_request_id")
	}
	return r.userText(earlierResult(chat.First(item, "call_id", "approval_request_id").Str, readOther(item).Text))
}
