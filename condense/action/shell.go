package action

import (
	"path"
	"slices"
	"strings"
)

var (
	// viewers print a file.
	viewers = []string{"cat", "sed", "head", "tail", "nl", "bat", "less", "Get-Content"}
	// lookups only look around, so neither their exit code nor the words that they print are a fault.
	lookups = []string{"grep", "rg", "find", "fd", "ls", "wc", "which", "diff", "test", "echo", "printf", "pwd", "awk", "jq", "sort", "tree", "stat", "cd", "sleep", "true"}
	// gitLookups are the same among git's commands.
	gitLookups = []string{"diff", "show", "log", "grep", "status", "blame", "branch"}
)

// simpleCommands splits a command line into the words of each command. It reads no further than the
// line that opens a here-document. A redirection of output is the word ">".
func simpleCommands(line string) [][]string {
	var commands [][]string
	var words []string
	var word strings.Builder
	var quote byte
	document := false
	endWord := func() {
		if word.Len() > 0 && (len(words) > 0 || !strings.Contains(word.String(), "=")) {
			words = append(words, word.String())
		}
		word.Reset()
	}
	for at := 0; at <= len(line); at++ {
		c := byte('\n')
		if at < len(line) {
			c = line[at]
		}
		switch {
		case quote != 0 && c == quote:
			quote = 0
		case quote != 0 && at < len(line):
			word.WriteByte(c)
		case c == '"' || c == '\'':
			quote = c
		case c == '\\' && strings.HasPrefix(line[at+1:], "\n"):
			at++
		case c == ' ' || c == '\t':
			endWord()
		case c == '>':
			if word.String() == "2" {
				word.Reset()
			}
			endWord()
			words = append(words, ">")
		case c == '\n' || c == ';' || c == '|' || c == '&' && (at == 0 || line[at-1] != '>'):
			if endWord(); len(words) > 0 {
				commands, words = append(commands, words), nil
			}
			if document && c == '\n' {
				return commands
			}
		default:
			document = document || strings.HasPrefix(line[at:], "<<")
			word.WriteByte(c)
		}
	}
	return commands
}

// shellFiles returns the files that a command line plainly prints and writes.
func shellFiles(line string) (reads, writes []string) {
	for _, words := range simpleCommands(line) {
		inPlace := words[0] == "tee" || words[0] == "sed" && slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(word, "-i") })
		script := -1
		if words[0] == "sed" {
			script = slices.IndexFunc(words[1:], func(word string) bool { return word[0] != '-' })
		}
		for i, word := range words[1:] {
			switch {
			case i == script || !isFile(word):
			case words[i] == ">" || inPlace:
				if path.Ext(word) != ".log" {
					writes = append(writes, word)
				}
			case slices.Contains(viewers, words[0]):
				reads = append(reads, word)
			}
		}
	}
	return reads, writes
}

func isFile(word string) bool {
	if word == "" || word[0] == '-' || strings.ContainsAny(word, "*$<>(){},^|\n") || strings.HasPrefix(word, "/dev/") {
		return false
	}
	base := path.Base(word)
	return len(path.Ext(base)) > 1 || strings.HasSuffix(base, "file")
}

// OnlyViews reports whether a command line does nothing but print files.
func OnlyViews(line string) bool {
	return !slices.ContainsFunc(simpleCommands(line), func(words []string) bool {
		return words[0] != "cd" && !slices.Contains(viewers, words[0])
	})
}

// Programs names the work that a command line does, such as "go test", so that a later run can be matched
// with an earlier one. It is empty for a line that only looks around.
func Programs(line string) []string {
	var programs []string
	for _, words := range simpleCommands(line) {
		if slices.Contains(viewers, words[0]) || slices.Contains(lookups, words[0]) || words[0][0] == '#' {
			continue
		}
		program := []string{path.Base(words[0])}
		for _, word := range words[1:] {
			if word == ">" || len(program) > 1 && program[len(program)-1] != "run" {
				break
			}
			if word[0] != '-' {
				program = append(program, word)
			}
		}
		if program[0] != "git" || len(program) < 2 || !slices.Contains(gitLookups, program[1]) {
			programs = append(programs, strings.Join(program, " "))
		}
	}
	return programs
}
