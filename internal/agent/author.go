package agent

import (
	"regexp"
	"slices"
	"strings"

	"condenser/internal/chat"
)

// summaryOpenings start what a compaction left of older work, ours or an agent's own.
var summaryOpenings = []string{
	chat.CondensedTag, "This session is being continued from a previous conversation", "Another language model started to solve",
	"The conversation history before this point was compacted", "## Conversation Summary\n",
}

// IsSummary reports whether the host's text stands for messages that a compaction removed.
func IsSummary(text string) bool {
	// pi's has no preamble in its logs. A human may well start with a goal, but not go on with these headings.
	return startsWithAny(text, summaryOpenings) ||
		strings.HasPrefix(text, "## Goal\n") && strings.Contains(text, "\n## Progress\n") && strings.Contains(text, "\n## Critical Context")
}

func startsWithAny(text string, openings []string) bool {
	return slices.ContainsFunc(openings, func(opening string) bool { return strings.HasPrefix(text, opening) })
}

// hostOpenings start other user text that an agent's host wrote, to its end.
var hostOpenings = []string{
	"[Request interrupted", "Caveat: The messages below", "# AGENTS.md instructions",
	"Base directory for this skill:", "Warning: apply_patch was requested via",
	"[ERROR] You did not use a tool", "Stop hook feedback:", "[Image: source:", "# TODO LIST UPDATE", "# task_progress",
	chat.HistoryStart,
}

// Codex's editor extension puts what is open or attached before the request.
const codexRequest = "## My request for Codex:"

var codexContexts = []string{"# Context from my IDE setup:", "# Files mentioned by the user:"}

// hostTags enclose what a host adds before or after the human's words.
var hostTags = []string{
	"system-reminder", "environment_details", "environment_context", "user_instructions", "permissions instructions",
	"command-name", "command-message", "local-command-stdout", "local-command-stderr", "local-command-caveat",
	"bash-input", "bash-stdout", "bash-stderr", "ide_opened_file", "ide_selection", "ide_diagnostics", "task-notification",
	"turn_aborted", "user_shell_command", "subagent_notification", "skill", "file_content", "folder_content",
	"uploaded_files", "explicit_instructions", "user-prompt-submit-hook", "system_instruction", "teammate-message", "mode_notice",
}

// humanTags enclose the human's words in a message that a host put together.
var humanTags = []string{"task", "user_message", "feedback", "answer", "command-args", "pr_description", "user_query", "user_input"}

// resumptions start the host's text around a <user_message>, when the human takes a task up again.
var resumptions = []string{"[TASK RESUMPTION]", "New instructions for task continuation:"}

// humanReply is how Roo and Cline open a tool result that is the human's answer or feedback.
// It is anchored, so that a file which merely holds such tags is not taken for the human.
var humanReply = regexp.MustCompile(`^\s*(?:\{"status":"\w+","feedback":|(?:The user (?:has provided|denied|approved|provided)|New instructions for task continuation|You seem to be having trouble)[^<]{0,300})?<(answer|feedback|user_message)>`)

// Attribute splits a message's text by who wrote it, and finds calls and results written as text.
func Attribute(m *chat.Message) {
	var parts []chat.Part
	for _, part := range m.Parts {
		switch {
		case part.Kind == chat.Text && part.Author == chat.Model && !m.Has(chat.Call):
			parts = append(parts, splitInlineCall(part)...)
		case part.Kind == chat.Text && part.Author == chat.Human:
			parts = appendUserText(parts, part.Text)
		case part.Kind == chat.Result && !part.Inline && part.Author == chat.Tool:
			parts = appendResult(parts, part)
		default:
			parts = append(parts, part)
		}
	}
	for i := range parts {
		parts[i].Interpreter = interpreter{}
	}
	m.Parts = parts
}

// claudeReply finds the human's words in Claude Code's report of a refused call, or of answered questions.
func claudeReply(result chat.Part) (before, words string, ok bool) {
	switch {
	case result.Failed && strings.HasPrefix(result.Text, "The user doesn't want to proceed with this tool use."):
		before, words, ok = strings.Cut(result.Text, "the user said:\n")
	case strings.HasPrefix(result.Text, "User has answered your questions: "):
		before, words, ok = strings.Cut(result.Text, ": ")
		words, _, _ = strings.Cut(words, ". You can now continue")
	}
	words = strings.TrimSpace(words)
	return before, words, ok && words != ""
}

// appendResult marks the human's words inside a result as Inline: only the call can tell whether to believe it.
func appendResult(parts []chat.Part, result chat.Part) []chat.Part {
	if match := humanReply.FindStringSubmatch(result.Text[:min(len(result.Text), 400)]); match != nil {
		if before, inside, after, ok := enclosed(result.Text, match[1]); ok {
			result.Text = before + after
			return append(parts, result, chat.Part{Author: chat.Human, Inline: true, Text: strings.TrimSpace(inside)})
		}
	}
	if before, words, ok := claudeReply(result); ok {
		result.Text = before
		return append(parts, result, chat.Part{Author: chat.Human, Inline: true, Text: words})
	}
	return append(parts, result)
}

func appendUserText(parts []chat.Part, text string) []chat.Part {
	add := func(author chat.Author, text string) {
		if text = strings.TrimSpace(text); text != "" {
			parts = append(parts, chat.Part{Author: author, Text: text})
		}
	}
	if result, ok := inlineResult(text); ok {
		return appendInlineResult(parts, result)
	}
	// Roo puts a result's heading and its output in blocks of their own.
	if last := len(parts) - 1; last >= 0 && parts[last].Kind == chat.Result && parts[last].Inline && !strings.HasPrefix(strings.TrimSpace(text), "<environment_details>") {
		result := parts[last]
		result.Text += "\n" + text
		return appendInlineResult(parts[:last], result)
	}
	if context, request, ok := strings.Cut(text, codexRequest); ok && startsWithAny(text, codexContexts) {
		add(chat.Host, context+codexRequest)
		text = request
	}
	wrapped := false
	for text = strings.TrimSpace(text); text != ""; text = strings.TrimSpace(text) {
		if IsSummary(text) || startsWithAny(text, hostOpenings) {
			add(chat.Host, text)
			break
		}
		if _, inside, after, ok := leading(text, humanTags); ok {
			// Cline notes a change of mode inside the human's tag.
			if _, _, words, ok := leading(inside, []string{"mode_notice"}); ok {
				add(chat.Host, inside[:len(inside)-len(words)])
				inside = words
			}
			add(chat.Human, inside)
			text, wrapped = after, true
		} else if tag, _, after, ok := leading(text, hostTags); ok {
			add(chat.Host, text[:len(text)-len(after)])
			text, wrapped = after, wrapped || strings.HasPrefix(tag, "command-")
		} else if wrapped || startsWithAny(text, resumptions) {
			if before, inside, after, ok := enclosed(text, "user_message"); ok && !wrapped {
				add(chat.Host, before)
				add(chat.Human, inside)
				text = after
			}
			add(chat.Host, text)
			break
		} else {
			end := trailingHostText(text)
			add(chat.Human, text[:end])
			add(chat.Host, text[end:])
			break
		}
	}
	return parts
}

// leading reads the element that text starts with, if its tag is one of tags.
func leading(text string, tags []string) (tag, inside, after string, ok bool) {
	if !strings.HasPrefix(text, "<") {
		return "", "", "", false
	}
	for _, tag := range tags {
		rest, found := strings.CutPrefix(text[1:], tag)
		if !found || rest == "" || rest[0] != '>' && rest[0] != ' ' {
			continue
		}
		_, rest, _ = strings.Cut(rest, ">")
		inside, after, ok = strings.Cut(rest, "</"+tag+">")
		return tag, inside, after, ok
	}
	return "", "", "", false
}

func enclosed(text, tag string) (before, inside, after string, ok bool) {
	before, rest, opened := strings.Cut(text, "<"+tag+">")
	inside, after, closed := strings.Cut(rest, "</"+tag+">")
	return before, inside, after, opened && closed
}

// trailingHostText returns where the host's elements at the end of text begin.
func trailingHostText(text string) int {
	for found := true; found; {
		found = false
		for _, tag := range hostTags {
			if !strings.HasSuffix(text, "</"+tag+">") {
				continue
			}
			if start := strings.LastIndex(text, "\n<"+tag); start > 0 {
				text, found = strings.TrimRight(text[:start], " \r\n"), true
			}
		}
	}
	return len(text)
}
