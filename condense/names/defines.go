package names

import (
	"slices"
	"strings"
)

// declarers are the words after which common languages declare a function, a type or a constant.
var declarers = []string{"func", "function", "def", "fn", "fun", "class", "type", "struct", "interface", "enum", "trait", "module", "record"}

// isHost reports whether the text before a name makes it the host of a link or a mail address.
func isHost(before string) bool {
	return strings.HasSuffix(before, "://") || strings.HasSuffix(before, "@")
}

// Declares reports whether a line of code opens with a declaration.
func Declares(line string) bool {
	// Words such as "export" or "pub" may come first.
	const reach = 3
	words := strings.SplitN(line, " ", reach+1)
	return slices.ContainsFunc(words[:len(words)-1], func(word string) bool { return slices.Contains(declarers, word) }) && !strings.ContainsAny(line[:1], "/#*-")
}

// defines reports whether the text before a name shows that the project has it: as a file, or in a declaration.
func defines(before, name string) bool {
	if strings.Contains(name, ".") {
		return strings.HasSuffix(before, "/") || strings.HasSuffix(before, `\`)
	}
	if !strings.HasSuffix(before, " ") {
		return false
	}
	const reach = 80
	line := before[max(0, len(before)-reach) : len(before)-1]
	line = line[strings.LastIndexByte(line, '\n')+1:]
	isMethod := strings.HasSuffix(line, ")") && strings.Contains(line, "func (")
	return isMethod || strings.HasSuffix(line, "export const") || slices.Contains(declarers, line[strings.LastIndexAny(line, " \t")+1:])
}
