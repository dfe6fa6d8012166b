package launch

import (
	"regexp"
	"strings"
)

// No temporary file holds a key: a run that is killed leaves its files behind. Keys travel in the environment.

var (
	keyName     = regexp.MustCompile(`(?i)(key|token|secret|password|credentials?|auth|authorization|cookie|headers)$`)
	variableUse = regexp.MustCompile(`^(\w+ )?\$\{?\w+\}?$`)
)

// IsKey reports whether a setting may hold a key, judging by its name. A value that only names a variable, or turns something on, is no key.
func IsKey(name string, value any) bool {
	text, _ := value.(string)
	return strings.TrimSpace(text) != "" && keyName.MatchString(name) && !variableUse.MatchString(text) && !IsOn(text)
}

// ReplaceKeys returns a copy of some settings, with what replace makes of each key.
func ReplaceKeys(value any, replace func(name, key string) string) any {
	switch value := value.(type) {
	case []any:
		list := make([]any, len(value))
		for at, item := range value {
			list[at] = ReplaceKeys(item, replace)
		}
		return list
	case Object:
		members := Object{}
		for name, member := range value {
			if IsKey(name, member) {
				members[name] = replace(name, TextAt(member))
			} else {
				members[name] = ReplaceKeys(member, replace)
			}
		}
		return members
	}
	return value
}

// refuseKey stops the launch, for a key that could reach the agent only in a file.
func (b *Builder) refuseKey(name, _ string) string {
	b.Fail("the agent's setting %q would have to be copied to a temporary file, and may be a key: "+
		"give it to the agent in an environment variable, or point the agent at 'condenser gateway'", name)
	return ""
}
