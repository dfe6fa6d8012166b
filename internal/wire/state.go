package wire

import (
	"slices"

	"github.com/tidwall/gjson"

	"condenser/internal/chat"
)

// An item of a kind that we have never seen may hold state, so it is carried on while it is small and rare.
const (
	largestUnknownBytes = 2 << 10
	mostOfUnknownKind   = 4
)

// stateItem is a block or an item that may have to outlive its message.
type stateItem struct {
	kind, raw string
	role      chat.Role
	// known marks a kind that is known to hold state, which is carried whatever its size or number.
	known bool
}

// worthCarrying leaves the last of equal items, and the newest few small ones of each unknown kind, in their order.
func worthCarrying(items []stateItem) []stateItem {
	var kept []stateItem
	seen, counts := map[string]bool{}, map[string]int{}
	for _, item := range slices.Backward(items) {
		content := Flatten(item.raw)
		isSmallAndRare := len(item.raw) <= largestUnknownBytes && counts[item.kind] < mostOfUnknownKind
		if !seen[content] && (item.known || isSmallAndRare) {
			seen[content] = true
			counts[item.kind]++
			kept = append(kept, item)
		}
	}
	slices.Reverse(kept)
	return kept
}

// hasOther reports whether a message holds anything that the neutral view has no place for.
func hasOther(m *chat.Message) bool {
	return slices.ContainsFunc(m.Blocks, func(block chat.Part) bool { return block.Kind == chat.Other })
}

// otherBlocks lists the blocks of folded messages that are no words, attachments, or a part of some tool's exchange.
func otherBlocks(folded []*chat.Message, known ...string) []stateItem {
	var items []stateItem
	for _, message := range folded {
		if message.Expires || !hasOther(message) {
			continue
		}
		for _, block := range gjson.Get(validJSON(message), "content").Array() {
			if block.IsObject() && !isPlainContent(block) && !isToolBlock(block) {
				kind := typeOf(block)
				items = append(items, stateItem{kind, block.Raw, message.Role, slices.Contains(known, kind)})
			}
		}
	}
	return items
}

func isPlainContent(block gjson.Result) bool {
	_, isAttachment := readAttachment(block)
	isSource := slices.Contains([]string{"document", "search_result", "refusal"}, typeOf(block))
	return isText(block) || isThinking(block) || isAttachment || isSource
}

func isToolBlock(block gjson.Result) bool {
	isCall := block.Get("id").Exists() && block.Get("input").Exists()
	return isCall || block.Get("tool_use_id").Exists()
}

// messageOfRole puts the blocks that came under a role into one message. It returns none if there are none.
func messageOfRole(role chat.Role, items []stateItem) []string {
	var blocks []string
	for _, item := range items {
		if item.role == role {
			blocks = append(blocks, item.raw)
		}
	}
	return messageIfAny(role, blocks)
}

// settingsOf returns what a system message sets beside its words, such as the effort, or "{}".
func settingsOf(message gjson.Result) string {
	return remove(message.Raw, "role", "content", "type", "name", "id", "clear_at", cacheMark)
}

// readSettings makes a system message's settings a block, so that one with no words is not taken for empty.
func readSettings(m *chat.Message, message gjson.Result) {
	if m.Role != chat.System {
		return
	}
	if settings := Flatten(settingsOf(message)); settings != "" {
		m.Blocks = append(m.Blocks, chat.Part{Kind: chat.Other, Author: chat.Host, Text: settings})
	}
}

// settingMessages carries on the settings of system messages, without their words.
func settingMessages(folded []*chat.Message, noContent string) []string {
	var items []stateItem
	for _, message := range folded {
		if message.Role != chat.System || message.Expires {
			continue
		}
		value := gjson.Parse(validJSON(message))
		if Flatten(settingsOf(value)) != "" {
			items = append(items, stateItem{raw: set(value.Raw, "content", noContent), known: true})
		}
	}
	var messages []string
	for _, item := range worthCarrying(items) {
		messages = append(messages, item.raw)
	}
	return messages
}
