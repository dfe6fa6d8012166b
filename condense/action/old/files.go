package old

import (
	"path"
	"slices"
	"strings"

	"condenser/internal/chat"
)

// shellFiles returns the files that a command line plainly prints, and what it plainly does to others, in order.
func shellFiles(line string) (reads []string, changes []chat.Change) {
	folder := ""
	for _, words := range simpleCommands(line) {
		if words[0] == "cd" {
			folder = folderAfter(folder, words)
			continue
		}
		printed, written := printsAndWrites(words)
		for _, file := range printed {
			reads = append(reads, within(folder, file))
		}
		for _, file := range written {
			changes = append(changes, chat.Change{Path: within(folder, file), Text: line})
		}
		changes = append(changes, disposals(folder, words)...)
	}
	return reads, changes
}

// longestPath bounds the work on a folder, which is spelt out again for each file in it.
const longestPath = 512

// folderAfter returns nothing where the folder is not known.
func folderAfter(folder string, cd []string) string {
	if len(cd) < 2 || cd[1] == "-" {
		return ""
	}
	if folder = within(folder, cd[1]); len(folder) > longestPath {
		return ""
	}
	return folder
}

// within spells a path from where the command line began.
func within(folder, file string) string {
	if folder == "" || strings.ContainsAny(file[:1], "/~$") || strings.Contains(file, ":") {
		return file
	}
	return path.Join(folder, file)
}

func printsAndWrites(words []string) (printed, written []string) {
	editsInPlace := words[0] == "sed" && slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(word, "-i") })
	script := -1
	if words[0] == "sed" {
		script = slices.IndexFunc(words[1:], func(word string) bool { return word[0] != '-' })
	}
	for i, word := range words[1:] {
		switch {
		case i == script || !isFile(word):
		case words[i] == ">" || words[0] == "tee" || editsInPlace:
			if path.Ext(word) != ".log" {
				written = append(written, word)
			}
		case slices.Contains(viewers, words[0]):
			printed = append(printed, word)
		}
	}
	return printed, written
}

// disposals returns the files that a command deletes, moves, or takes back from git.
func disposals(folder string, words []string) []chat.Change {
	isGit := words[0] == "git" && len(words) > 1
	if isGit {
		words = words[1:]
	}
	if end := slices.Index(words[1:], ">"); end >= 0 {
		words = words[:end+1]
	}
	if slices.ContainsFunc(words, func(word string) bool { return slices.Contains(sparingFlags, word) }) {
		return nil
	}
	operands := slices.DeleteFunc(slices.Clone(words[1:]), func(word string) bool { return word[0] == '-' })
	fate := ""
	switch {
	case words[0] == "mv":
		return moves(folder, operands)
	case words[0] == "rm":
		fate = chat.Deleted
	case isGit && (words[0] == "checkout" || words[0] == "restore"):
		fate = chat.Restored
	default:
		return nil
	}
	var changes []chat.Change
	for _, file := range operands {
		if isFile(file) {
			changes = append(changes, chat.Change{Path: within(folder, file), Fate: fate})
		}
	}
	return changes
}

// sparingFlags leave the working file as it is, or may.
var sparingFlags = []string{"--cached", "--staged", "--dry-run", "-n", "-p", "--patch"}

func moves(folder string, operands []string) []chat.Change {
	if len(operands) < 2 || len(operands[len(operands)-1]) > longestPath {
		return nil
	}
	var changes []chat.Change
	target := operands[len(operands)-1]
	for _, file := range operands[:len(operands)-1] {
		to := target
		if !isFile(target) || strings.HasSuffix(target, "/") {
			to = path.Join(target, path.Base(file))
		}
		if isFile(file) && isFile(to) {
			changes = append(changes, chat.Move(within(folder, file), within(folder, to))...)
		}
	}
	return changes
}

func isFile(word string) bool {
	if word == "" || word[0] == '-' || strings.ContainsAny(word, "*$<>(){},^|\n") || strings.HasPrefix(word, "/dev/") {
		return false
	}
	base := path.Base(word)
	return len(path.Ext(base)) > 1 || strings.HasSuffix(base, "file")
}

// Changes adds what a command line does to files.
func Changes(patches []chat.Change, line string) []chat.Change {
	_, changes := shellFiles(line)
	return append(patches, changes...)
}
