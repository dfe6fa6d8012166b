package launch

import (
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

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

// HookLine writes a command for an agent to run in its shell, as a hook or a status line. Its words are flags, names and absolute paths.
func HookLine(command ...string) string {
	if runtime.GOOS == "windows" {
		return lineForBashOrPowerShell(command)
	}
	return ShellLine(command...)
}

// special is a run of characters that must be quoted: those that only single quotes tame, or any others.
var special = regexp.MustCompile("[$`\"“”„]+|[^$`\"“”„\\w:./-]+")

// lineForBashOrPowerShell is for Windows, where an agent uses whichever it finds. PowerShell takes a word that
// begins with a quote for a string, and doesn't run it, so only the special characters are quoted: C:/Users/Jo" "Ann/x.exe.
func lineForBashOrPowerShell(command []string) string {
	words := make([]string, len(command))
	for i, word := range command {
		words[i] = special.ReplaceAllStringFunc(filepath.ToSlash(word), func(run string) string {
			if strings.ContainsAny(run, "$`\"“”„") {
				return "'" + run + "'"
			}
			return `"` + run + `"`
		})
	}
	return strings.Join(words, " ")
}
