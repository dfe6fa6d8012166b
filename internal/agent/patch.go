package agent

import (
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"condenser/internal/chat"
)

// patchesIn finds a patch in OpenAI's apply_patch notation. It may stand in any argument, or in a shell command.
func patchesIn(args string) []chat.Change {
	if !strings.Contains(args, " File: ") {
		return nil
	}
	return patched(strings.Join(appendLeaves(nil, gjson.Parse(args)), "\n"))
}

func appendLeaves(leaves []string, value gjson.Result) []string {
	if !value.IsObject() && !value.IsArray() {
		return append(leaves, value.String())
	}
	for _, field := range value.ForEach {
		leaves = appendLeaves(leaves, field)
	}
	return leaves
}

var patchHeading = regexp.MustCompile(`\*\*\* (Update|Add|Delete) File: ([^\r\n]+)`)

// patched splits a patch by file.
func patched(text string) []chat.Change {
	var changes []chat.Change
	if strings.Contains(text, `*** Begin Patch\n`) {
		text = strings.ReplaceAll(text, `\n`, "\n") // it stands in a string literal
	}
	headings := patchHeading.FindAllStringSubmatchIndex(text, -1)
	for i, heading := range headings {
		end := len(text)
		if i+1 < len(headings) {
			end = headings[i+1][0]
		}
		body := text[heading[1]:end]
		var added strings.Builder
		for line := range strings.Lines(body) {
			if line, ok := strings.CutPrefix(line, "+"); ok {
				added.WriteString(line)
			}
		}
		path := strings.TrimSpace(text[heading[4]:heading[5]])
		change := chat.Change{Path: path, Text: body, Added: added.String()}
		if text[heading[2]:heading[3]] == "Delete" {
			change.Fate = chat.Deleted
		}
		if target, moves := strings.CutPrefix(strings.TrimSpace(body), "*** Move to: "); moves && firstLine(target) != "" {
			change.Path = firstLine(target)
			changes = append(changes, chat.Move(path, change.Path)[0])
		}
		changes = append(changes, change)
	}
	return changes
}

// listedEdits returns the files that a reply edits, in a profile's own notation.
func (r *Reader) listedEdits(reply string) (changes []chat.Change) {
	for _, p := range r.profiles {
		if p.Edits != nil {
			changes = append(changes, p.Edits(reply)...)
		}
	}
	return changes
}
