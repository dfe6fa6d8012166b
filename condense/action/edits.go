package action

import (
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"condenser/internal/chat"
)

// Edit is what a call would do to a file, or to all the files in a folder.
type Edit struct {
	Kind Kind
	// Path is spelt from where the call began, and so is To, the new path after a move. Without a path, git acts on all files.
	Path, To string
	Hunks    []Hunk
}

// Kind is a way to change files.
type Kind uint8

const (
	// Write replaces all that a file held, and Modify a part of it. Without hunks, the new text is unknown.
	Write Kind = iota
	Modify
	Delete
	Move
	// Untold changes files that only a run could name.
	Untold
	// The rest are git's. Discard drops uncommitted changes, Rewind may undo committed ones, and Clean removes untracked files.
	Stage
	Commit
	Discard
	Rewind
	Clean
	Stash
	Unstash
)

// Hunk is a text and what replaced it. Both may hold lines that stayed.
type Hunk struct{ Old, New string }

// editsOf reads the changes that a tool's arguments ask for.
func editsOf(changes []chat.Change, args gjson.Result) []Edit {
	var edits []Edit
	for _, change := range changes {
		edit := Edit{Kind: Modify, Path: change.Path}
		to, isMoved := strings.CutPrefix(change.Fate, "moved to ")
		switch {
		case isMoved:
			edit.Kind, edit.To = Move, to
		case change.Fate != "":
			edit.Kind = Delete
		case change.Text != "":
			edit.Hunks = patchHunks(change.Text)
			if len(edit.Hunks) == 1 && edit.Hunks[0].Old == "" && !strings.Contains(change.Text, "\n@@") {
				edit.Kind = Write
			}
		case len(changes) == 1:
			edit.Kind, edit.Hunks = hunksIn(change.Added, args)
		}
		edits = append(edits, edit)
	}
	return edits
}

var (
	searchBlock = regexp.MustCompile(`(?ms)^[<-]{3,} SEARCH\r?\n(?::\w+_line:[^\n]*\n)*(?:-{3,}\r?\n)?(.*?)^={3,}\r?\n(.*?)^[>+]{3,} REPLACE`)
	oldArgument = regexp.MustCompile(`(?i)^(?:old_?(?:str|text|content)|search$)`)
	newArgument = regexp.MustCompile(`(?i)^(?:new_?(?:str|text|content)|replace$)`)
)

// hunksIn reads the edit of one file, given the text that the call has for it.
func hunksIn(text string, args gjson.Result) (Kind, []Hunk) {
	hunks := appendPairs(nil, args)
	isWhole := chat.First(args, "content", "contents", "file_text").Exists() && !chat.First(args, "line", "append").Exists()
	if hunks == nil && strings.Contains(text, " SEARCH") {
		for _, block := range searchBlock.FindAllStringSubmatch(text, -1) {
			hunks = append(hunks, Hunk{block[1], block[2]})
		}
	}
	switch {
	case hunks != nil:
		return Modify, hunks
	case isWhole:
		return Write, []Hunk{{New: text}}
	case text == "":
		return Modify, nil
	case strings.Contains("\n"+text, "\n@@"):
		return Modify, patchHunks(text)
	}
	return Modify, []Hunk{{New: text}}
}

// appendPairs finds an old text beside a new one, in the arguments or in a list of edits among them.
func appendPairs(hunks []Hunk, args gjson.Result) []Hunk {
	var hunk Hunk
	for name, value := range args.ForEach {
		switch {
		case value.Type == gjson.JSON:
			hunks = appendPairs(hunks, value)
		case oldArgument.MatchString(name.Str):
			hunk.Old = value.Str
		case newArgument.MatchString(name.Str):
			hunk.New = value.Str
		}
	}
	if hunk.Old != "" {
		hunks = append(hunks, hunk)
	}
	return hunks
}

// patchHunks reads the hunks of a diff of one file.
func patchHunks(patch string) []Hunk {
	var hunks []Hunk
	for text := range strings.SplitSeq("\n"+patch, "\n@@") {
		// A hunk's heading may name the function around it.
		heading, body, _ := strings.Cut(text, "\n")
		var before, after strings.Builder
		for line := range strings.Lines(heading[strings.LastIndexByte(heading, '@')+1:] + "\n" + body + "\n") {
			if strings.HasPrefix(line, "--- ") || strings.HasPrefix(line, "+++ ") {
				continue
			}
			if line[0] == ' ' || line[0] == '-' {
				before.WriteString(line[1:])
			}
			if line[0] == ' ' || line[0] == '+' {
				after.WriteString(line[1:])
			}
		}
		if hunk := (Hunk{before.String(), after.String()}); hunk.Old != hunk.New {
			hunks = append(hunks, hunk)
		}
	}
	return hunks
}
