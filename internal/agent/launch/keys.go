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

// isKey goes by a setting's name. One that only names a variable, or turns something on, holds no key.
func isKey(name string, value any) bool {
	text, _ := value.(string)
	return strings.TrimSpace(text) != "" && keyName.MatchString(name) && !variableUse.MatchString(text) && !isOn(text)
}

// replaceKeys returns a copy of some settings, with what replace makes of each key.
func replaceKeys(value any, replace func(name, key string) string) any {
	switch value := value.(type) {
	case []any:
		list := make([]any, len(value))
		for at, item := range value {
			list[at] = replaceKeys(item, replace)
		}
		return list
	case object:
		members := object{}
		for name, member := range value {
			if isKey(name, member) {
				members[name] = replace(name, textAt(member))
			} else {
				members[name] = replaceKeys(member, replace)
			}
		}
		return members
	}
	return value
}

// refuseKey is for a key that the agent would take only from a file.
func (l *launch) refuseKey(name, _ string) string {
	l.fail("the agent's setting %q would have to be copied to a temporary file, and may be a key: "+
		"give it to the agent in an environment variable, or point the agent at 'condenser gateway'", name)
	return ""
}
