package launch

import (
	"regexp"
	"slices"
	"strings"
)

// option is where a flag and its value stand among the arguments.
type option struct {
	value      string
	start, end int
}

// optionsEnd is where flags stop being read as flags.
func (l *launch) optionsEnd() int {
	if at := slices.Index(l.plan.Args, "--"); at >= 0 {
		return at
	}
	return len(l.plan.Args)
}

// options finds a flag under any of its names, as "--name value" or "--name=value".
func (l *launch) options(names ...string) []option {
	var found []option
	args := l.plan.Args[:l.optionsEnd()]
	for at, arg := range args {
		name, value, joined := strings.Cut(arg, "=")
		switch {
		case !slices.Contains(names, name):
		case joined:
			found = append(found, option{value, at, at + 1})
		case at+1 < len(args):
			found = append(found, option{args[at+1], at, at + 2})
		}
	}
	return found
}

// flag is the last value given to a flag.
func (l *launch) flag(names ...string) string {
	found := l.options(names...)
	if len(found) == 0 {
		return ""
	}
	return found[len(found)-1].value
}

// takeFlag is flag, and removes it from the arguments.
func (l *launch) takeFlag(names ...string) string {
	value := l.flag(names...)
	for _, found := range slices.Backward(l.options(names...)) {
		l.plan.Args = slices.Delete(l.plan.Args, found.start, found.end)
	}
	return value
}

func (l *launch) hasSwitch(names ...string) bool {
	return slices.ContainsFunc(l.plan.Args[:l.optionsEnd()], func(arg string) bool { return slices.Contains(names, arg) })
}

func (l *launch) insert(at int, args ...string) {
	l.plan.Args = slices.Insert(l.plan.Args, at, args...)
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// ShellLine writes a command so that a POSIX shell reads it back as it is.
func ShellLine(command ...string) string {
	words := slices.Clone(command)
	for i, word := range words {
		if !plainWord.MatchString(word) {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}
