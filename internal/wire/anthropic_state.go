package wire

import (
	"bytes"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"condenser/internal/chat"
)

// This file holds what ties Anthropic's messages to one another: state that outlives a message, and blocks
// that are valid only after another.

// state puts the provider's own compaction first, as the provider ignores all before it.
func (anthropic) state(folded []*chat.Message) []string {
	var compaction, others []stateItem
	for _, item := range otherBlocks(folded, "tool_addition", "tool_removal", "container_upload") {
		switch {
		case item.kind != "compaction":
			others = append(others, item)
		case isCompaction(gjson.Parse(item.raw)):
			compaction = []stateItem{item}
		}
	}
	others = worthCarrying(others)
	return slices.Concat(
		messageOfRole(chat.Assistant, compaction), messageOfRole(chat.User, compaction),
		messageOfRole(chat.User, others), messageOfRole(chat.Assistant, others),
		loadedTools(folded), settingMessages(folded, "[]"), messageOfRole(chat.System, others),
	)
}

// isCompaction is false for one that failed, which the provider passes over.
func isCompaction(block gjson.Result) bool {
	return typeOf(block) == "compaction" && chat.First(block, "content", "encrypted_content").Exists()
}

// loadedTools makes one exchange of the searches that loaded a deferred tool. It stays loaded only while its reference is there.
func loadedTools(folded []*chat.Message) []string {
	var serverSearches, calls, results []string
	loaded := map[string]bool{}
	for at, message := range folded {
		if !bytes.Contains(message.Raw, []byte(`"tool_reference"`)) {
			continue
		}
		for _, result := range gjson.Get(validJSON(message), "content").Array() {
			references := newReferences(result, loaded)
			if len(references) == 0 {
				continue
			}
			switch call := findCall(folded[:at+1], result.Get("tool_use_id").Str); {
			case call == "":
			case isAnthropicResult(result):
				calls = append(calls, call)
				results = append(results, set(result.Raw, "content", list(references)))
			default:
				serverSearches = append(serverSearches, call, result.Raw)
			}
		}
	}
	return append(messageIfAny(chat.Assistant, slices.Concat(serverSearches, calls)), messageIfAny(chat.User, results)...)
}

func newReferences(result gjson.Result, loaded map[string]bool) []string {
	var references []string
	for _, block := range chat.First(result, "content.tool_references", "content").Array() {
		name := block.Get("tool_name").Str
		if typeOf(block) == "tool_reference" && !loaded[name] {
			loaded[name] = true
			references = append(references, block.Raw)
		}
	}
	return references
}

// findCall returns the block of the latest call with an id, as a call of the model's own.
func findCall(messages []*chat.Message, id string) string {
	for _, message := range slices.Backward(messages) {
		if message.Role != chat.Assistant {
			continue
		}
		for _, block := range gjson.Get(validJSON(message), "content").Array() {
			if block.Get("id").Str == id {
				return remove(block.Raw, "caller")
			}
		}
	}
	return ""
}

// readDependencies notes the server's calls that a block opens or needs.
func (anthropic) readDependencies(m *chat.Message, block gjson.Result) {
	if strings.HasSuffix(typeOf(block), "_tool_use") {
		m.Opens = append(m.Opens, block.Get("id").Str)
	}
	if id := neededCall(block); id != "" {
		m.Needs = append(m.Needs, id)
	}
	m.Cites = m.Cites || slices.ContainsFunc(block.Get("citations").Array(), citesByPlace)
	m.Supersedes = m.Supersedes || isCompaction(block)
}

// neededCall is the id of the server's call that a block answers, or of the program that made it.
func neededCall(block gjson.Result) string {
	if isServerResult(block) {
		return block.Get("tool_use_id").Str
	}
	return block.Get("caller.tool_id").Str
}

func isServerResult(block gjson.Result) bool {
	return strings.HasSuffix(typeOf(block), "_tool_result")
}

func citesByPlace(citation gjson.Result) bool {
	return chat.First(citation, "document_index", "search_result_index").Exists()
}

// dropDependencies frees the blocks that need a call which is gone: a result becomes text, and a call the model's own.
func (anthropic) dropDependencies(message string, isOpen func(id string) bool) string {
	return editItems(message, "content", func(block gjson.Result) string {
		switch id := neededCall(block); {
		case id == "" || isOpen(id):
			return block.Raw
		case isServerResult(block):
			return textBlock(earlierResult(id, readOther(block.Get("content")).Text))
		}
		return remove(block.Raw, "caller")
	})
}

// withoutLostCitations drops the citations of replies that name more sources than come before them.
func withoutLostCitations(messages []*chat.Message) []*chat.Message {
	if !slices.ContainsFunc(messages, func(m *chat.Message) bool { return m.Cites }) {
		return messages
	}
	sources := map[string]int64{}
	for at, message := range messages {
		content := inPlace(message.Raw).Get("content")
		countSources(content, sources)
		isLost := func(citation gjson.Result) bool {
			return slices.ContainsFunc([]string{"document", "search_result"}, func(kind string) bool {
				place := citation.Get(kind + "_index")
				return place.Exists() && place.Int() >= sources[kind]
			})
		}
		if message.Cites && slices.ContainsFunc(content.Get("#.citations|@flatten").Array(), isLost) {
			messages[at] = Anthropic.WithoutCitations(message)
		}
	}
	return messages
}

func countSources(content gjson.Result, counts map[string]int64) {
	for _, block := range content.Array() {
		if block.IsObject() {
			counts[typeOf(block)]++
			countSources(block.Get("content"), counts)
		}
	}
}

// placeSystem moves a system message with content to the end of its turn, as only a reply may follow one.
func placeSystem(messages []*chat.Message) []*chat.Message {
	placed := make([]*chat.Message, 0, len(messages))
	var waiting []*chat.Message
	for _, message := range messages {
		if message.Role == chat.System && !message.Expires {
			if len(waiting) > 0 || inPlace(message.Raw).Get("content").Raw != "[]" {
				waiting = append(waiting, message)
				continue
			}
		}
		if message.Role != chat.User && takesSystem(placed) {
			placed = append(placed, waiting...)
			waiting = nil
		}
		placed = append(placed, message)
	}
	return append(placed, waiting...)
}

// takesSystem reports whether messages end in the user's turn, or in a reply that ran the server's tools.
func takesSystem(messages []*chat.Message) bool {
	if len(messages) == 0 {
		return false
	}
	last := messages[len(messages)-1]
	return last.Role != chat.Assistant || len(last.Needs) > 0
}
