package action

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// lastingVerb is a subcommand or a script, as "deploy", "publish:preview" or "release.sh".
	lastingVerb = regexp.MustCompile(`^(?:commit|push|create|new|publish|deploy|release|merge|send|upload|apply|comment|close|delete|destroy|migrate|put)(?:$|[:.-])`)
	lastingGit  = []string{"git commit", "git push", "git merge", "git cherry-pick", "git revert"}
	webClients  = []string{"curl", "http", "gh api", "Invoke-RestMethod", "Invoke-WebRequest", "irm", "iwr"}
	writeMethod = regexp.MustCompile(`^(?:-X|--request=|--method=)?(?i:POST|PUT|PATCH|DELETE)$`)
	ownMachine  = regexp.MustCompile(`^(?:\w+://)?(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\])`)
)

// MayLast guesses by its words whether a line that could not be parsed has a lasting effect.
func MayLast(line string) bool {
	return slices.ContainsFunc(strings.Fields(line), lastingVerb.MatchString)
}

// lasts reports whether running a command twice would do something twice.
func (s *Step) lasts() bool {
	verbs := s.verbs()
	_, isKnown := roles[s.Program]
	switch {
	case isKnown, s.has("--help", "--abort"), slices.ContainsFunc(s.Args, func(arg string) bool { return strings.HasPrefix(arg, "--dry-run") }):
		return false
	case s.Name == "git tag":
		return len(s.Targets) > 0 && !s.has("-l", "--list", "--contains", "--points-at", "--merged")
	case s.Program == "git":
		return slices.Contains(lastingGit, s.Name) || slices.Equal(verbs, []string{"worktree", "add"})
	case slices.Contains(webClients, s.Program) || slices.Contains(webClients, s.Name):
		posts := s.has("-d", "--data", "--data-raw", "--data-binary", "--json", "-F") && !s.has("-G", "GET", "graphql")
		return (posts || slices.ContainsFunc(s.Args, writeMethod.MatchString)) && !slices.ContainsFunc(s.Args, ownMachine.MatchString)
	case slices.ContainsFunc(verbs, lookingWord.MatchString), checkWord.MatchString(s.Name):
		return false
	}
	return slices.ContainsFunc(append(verbs, s.Program), lastingVerb.MatchString)
}
