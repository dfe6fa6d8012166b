package old

import (
	"regexp"
	"slices"
	"strings"
)

// FolderOf returns the folder that a command line starts by changing to, if it names it in full.
func FolderOf(line string) string {
	if !strings.HasPrefix(line, "cd ") {
		return ""
	}
	words := simpleCommands(line)[0]
	if len(words) > 1 && (strings.ContainsAny(words[1][:1], "/~") || strings.Contains(words[1], ":")) {
		return words[1]
	}
	return ""
}

// IsSingle reports whether a command line runs one command, so that its exit status is that command's.
func IsSingle(line string) bool {
	return len(slices.DeleteFunc(simpleCommands(line), func(words []string) bool { return words[0] == "cd" })) <= 1
}

// HidesStatus reports whether a command of the line could fail and the line still succeed, as before a pipe.
func HidesStatus(line string) bool {
	if strings.Contains(line, "pipefail") {
		return false
	}
	if slices.ContainsFunc(simpleCommands(line), runsHidingScript) {
		return true
	}
	if IsSingle(line) {
		return false
	}
	// Without its &&, a line that has no other separator is one command.
	return len(simpleCommands(strings.ReplaceAll(line, "&&", " "))) > 1
}

// runsHidingScript reports whether a command gives a shell a line that hides a status, as `sh -c "a | b"` may.
func runsHidingScript(words []string) bool {
	last := len(words) - 1
	if last < 2 {
		return false
	}
	givesScript := strings.HasSuffix(words[last-2], "sh") && (words[last-1] == "-c" || words[last-1] == "-lc")
	return (givesScript || words[0] == "ssh") && HidesStatus(words[last])
}

// lastingVerbs are the subcommands that change something beyond the working tree.
var lastingVerbs = []string{"commit", "push", "create", "publish", "deploy", "release", "merge", "send", "upload", "apply", "comment"}

// HasLastingEffect reports whether running a command line twice would do something twice.
func HasLastingEffect(line string) bool { return len(LastingCommands(line)) > 0 }

// LastingCommands returns the first words of each command of a line that has such an effect, as "git push origin".
func LastingCommands(line string) []string {
	var found []string
	isLocal := strings.Contains(line, "localhost")
	for _, words := range simpleCommands(line) {
		if lasts(words, isLocal) {
			found = append(found, strings.Join(words[:min(len(words), verbReach)], " "))
		}
	}
	return found
}

// verbReach is how many of a command's words say what it does.
const verbReach = 3

func lasts(words []string, isLocal bool) bool {
	if onlyLooks(words[0]) || slices.Contains(words, "--dry-run") || slices.Contains(words, "--help") {
		return false
	}
	verbs := words[1:min(len(words), verbReach)]
	if slices.ContainsFunc(verbs, func(verb string) bool { return slices.Contains(gitLookups, verb) || verb == "view" || verb == "list" }) {
		return false
	}
	posts := words[0] == "curl" && (slices.Contains(words, "POST") || slices.Contains(words, "-XPOST")) && !isLocal
	tags := words[0] == "git" && len(verbs) > 1 && verbs[0] == "tag" && (verbs[1][0] != '-' || verbs[1] == "-a" || verbs[1] == "-s")
	return posts || tags || slices.Equal(verbs, []string{"worktree", "add"}) ||
		slices.ContainsFunc(verbs, func(verb string) bool { return slices.Contains(lastingVerbs, verb) })
}

// Kills returns the processes that a command line ends by their ids.
func Kills(line string) []string {
	var ids []string
	for _, words := range simpleCommands(line) {
		if words[0] == "kill" {
			ids = append(ids, words[1:]...)
		}
	}
	return ids
}

// EndsInSearch reports whether the last command of a line that can fail is one that exits with 1 when it finds nothing.
func EndsInSearch(line string) bool {
	for _, words := range slices.Backward(simpleCommands(line)) {
		if words[0] != "echo" {
			return slices.Contains(searchers, words[0])
		}
	}
	return false
}

// LastViewed returns the arguments of a line's last command, if that prints files.
func LastViewed(line string) []string {
	commands := simpleCommands(line)
	if len(commands) == 0 || !slices.Contains(viewers, commands[len(commands)-1][0]) {
		return nil
	}
	return commands[len(commands)-1][1:]
}

var fileWrite = regexp.MustCompile(`open\([^)\n]*['"][wa]\+?b?['"]|write_text\(|writeFile(?:Sync)?\(`)

// ScriptsAWrite reports whether a command line holds a script that writes files. Which ones, only a run could tell.
func ScriptsAWrite(line string) bool { return fileWrite.MatchString(line) }
