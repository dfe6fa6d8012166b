package llm

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
)

var (
	claudeVersion = regexp.MustCompile(`claude-([a-z]+)-(\d+)(?:[-.](\d)(?:\D|$))?`)
	// bindsFrom is each line's first version, in tenths, that binds thinking. It is 5.5 for the others.
	bindsFrom = map[string]int{"fable": 51, "mythos": 52}

	aboutThinking = regexp.MustCompile(`(?i)thinking|reasoning`)
	aboutBinding  = regexp.MustCompile(`(?i)(invalid|bad|mismatch\w*)\W+signature|signature\W+(is )?(invalid|mismatch|does not match)|bound to`)
)

// BindsThinking reports whether a model is known to take signed thinking only after the prefix that produced it.
// Others may need all their thinking back, so an unknown name is no reason to strip it.
func BindsThinking(model string) bool { return bindsThinking(model) }

var bindsThinking = withLatest(func(model string) bool {
	match := claudeVersion.FindStringSubmatch(strings.ToLower(model))
	if match == nil {
		return false
	}
	major, _ := strconv.Atoi(match[2])
	minor, _ := strconv.Atoi(match[3])
	return major*10+minor >= cmp.Or(bindsFrom[match[1]], 55)
})

// RejectsThinking reports whether an error says that signed thinking does not belong where it stands.
func RejectsThinking(errorText string) bool {
	errorText = errorText[:min(len(errorText), maxOverflowBytes)]
	return aboutThinking.MatchString(errorText) && aboutBinding.MatchString(errorText)
}
