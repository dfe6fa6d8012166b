package old

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	// viewers print a file.
	viewers = []string{"cat", "sed", "head", "tail", "nl", "bat", "less", "Get-Content"}
	// lookups only look around, so neither their exit code nor the words that they print are a fault.
	lookups = []string{"grep", "rg", "find", "fd", "ls", "wc", "which", "diff", "test", "echo", "printf", "pwd", "awk", "jq", "sort", "tree", "stat", "cd", "sleep", "true"}
	// searchers exit with 1 when they find nothing.
	searchers = []string{"grep", "egrep", "rg", "pgrep"}
	// gitLookups are the same among git's commands.
	gitLookups = []string{"diff", "show", "log", "grep", "status", "blame", "branch"}
)

// simpleCommands splits a command line into the words of each command. It passes over
// here-documents. A redirection of output is the word ">".
func simpleCommands(line string) [][]string {
	var commands [][]string
	var words []string
	var word strings.Builder
	var quote byte
	document := ""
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
			if document != "" && c == '\n' {
				at, document = documentEnd(line, at, document)-1, ""
			}
		default:
			if c == '<' && document == "" {
				document = documentMark(line[at:])
			}
			word.WriteByte(c)
		}
	}
	return commands
}

var documentOpening = regexp.MustCompile(`^<<-?\s*['"\\]?([A-Za-z_]\w*)`)

// documentMark returns the word that ends the here-document which a text opens, if it opens one.
func documentMark(text string) string {
	const longest = 80
	if match := documentOpening.FindStringSubmatch(text[:min(len(text), longest)]); match != nil {
		return match[1]
	}
	return ""
}

// documentEnd returns where the command line goes on after a here-document, or a place beyond its end.
func documentEnd(line string, at int, mark string) int {
	for row := range strings.Lines(line[at:]) {
		at += len(row)
		if strings.TrimSpace(row) == mark {
			return at
		}
	}
	return len(line) + 1
}

// onlyLooks reports whether a command's first word is a viewer, a lookup or the start of a comment.
func onlyLooks(program string) bool {
	return slices.Contains(viewers, program) || slices.Contains(lookups, program) || program[0] == '#'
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
		if onlyLooks(words[0]) {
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
