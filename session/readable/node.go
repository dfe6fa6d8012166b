// Package readable says what a task holds as a person would: rows for its messages, and sections for a condensed message.
// A front end only draws them, and need know no agent, format or markup. It works on snapshots, changes nothing and has no locks.
package readable

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/tidwall/gjson"

	"condenser/condense/action"
	"condenser/condense/excerpt"
	"condenser/internal/chat"
)

// Node is a piece of a document. Its text is never markup, and vscode-client/src/protocol.ts lists the kinds.
type Node struct {
	Kind     string `json:"kind"`
	Text     string `json:"text,omitempty"`
	Children []Node `json:"children,omitempty"`
}

func leaf(kind, text string) Node { return Node{Kind: kind, Text: text} }

func parent(kind string, children ...Node) Node { return Node{Kind: kind, Children: children} }

// longestText is how many bytes of one text are shown. The original has the rest.
const longestText = 40_000

// shortened returns the start of a text, and a note if that is not all.
func shortened(text string) (string, []Node) {
	if text = excerpt.Plain(text); len(text) <= longestText {
		return text, nil
	}
	return strings.ToValidUTF8(text[:longestText], ""), []Node{leaf("note", "The original goes on.")}
}

// block shows a text as it is, under a label if there is one.
func block(label, text string) (nodes []Node) {
	if strings.TrimSpace(text) == "" {
		return nil
	}
	if label != "" {
		nodes = []Node{leaf("note", label)}
	}
	text, more := shortened(strings.Trim(text, "\r\n"))
	return slices.Concat(nodes, []Node{leaf("block", text)}, more)
}

// fields shows JSON as names and values.
func fields(value gjson.Result, depth int) []Node {
	const deepest, most = 5, 100
	if value.Type != gjson.JSON || depth == deepest {
		text, more := shortened(value.String())
		return append([]Node{leaf("text", text)}, more...)
	}
	all := parent("fields")
	if value.IsArray() {
		all.Kind = "list"
	}
	for name, field := range value.ForEach {
		if len(all.Children) == most {
			return []Node{all, leaf("note", "The original goes on.")}
		}
		child := Node{Kind: "field", Text: spaced(name.Str), Children: fields(field, depth+1)}
		if value.IsArray() {
			child.Kind = "item"
		}
		all.Children = append(all.Children, child)
	}
	return []Node{all}
}

// spaced makes words of a name such as "file_path".
func spaced(name string) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(name, "_", " ")), " ")
}

// diffOf has the lines of an edit's hunks, with a gap between two stretches.
func diffOf(edit action.Edit) (lines []Node) {
	kinds := map[byte]string{'+': "added", '-': "removed", ' ': "same"}
	whole := func(text string) []byte {
		if text == "" {
			return nil
		}
		return []byte(strings.TrimSuffix(text, "\n") + "\n")
	}
	const headerLines = 3
	for _, hunk := range edit.Hunks {
		unified := strings.Split(string(diff.Diff("", whole(hunk.Old), "", whole(hunk.New))), "\n")
		for _, line := range unified[min(headerLines, len(unified)):] {
			if line != "" && line[0] != '@' {
				lines = append(lines, leaf(kinds[line[0]], line[1:]))
			} else if line != "" && lines != nil {
				lines = append(lines, leaf("gap", ""))
			}
		}
	}
	return lines
}

var drawnTypes = []string{"image/png", "image/jpeg", "image/gif", "image/webp"}

// picture never names anything that would have to be fetched.
func picture(image *chat.Image) Node {
	switch {
	case image != nil && image.Link != "":
		return leaf("note", "A picture that the message only links to, and that is not fetched: "+image.Link)
	case image == nil || !slices.Contains(drawnTypes, image.MediaType):
		return leaf("note", "A picture that can't be shown.")
	}
	return leaf("picture", fmt.Sprintf("data:%s;base64,%s", image.MediaType, image.StandardData()))
}
