package launch

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"condenser/internal/agent"
)

// Claude Code keeps its auto-compact window between these.
const claudeLeastWindow, claudeMostWindow = 100_000, 1_000_000

// claudeCompaction reads what the user has told Claude Code about compacting.
func claudeCompaction(l *launch, settings claudeSettings) compaction {
	variable := settings.variable
	state := readOptionalJSON(l.folderFrom("CLAUDE_CONFIG_DIR", ""), ".claude.json")
	neverCompacts := isOn(variable("DISABLE_COMPACT"))
	common := agent.Settings{
		Off:   neverCompacts || isOn(variable("DISABLE_AUTO_COMPACT")) || merged(state, settings.all())["autoCompactEnabled"] == false,
		Share: min(number(variable("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE"))/100, 1),
	}
	if isOn(variable("CLAUDE_CODE_DISABLE_1M_CONTEXT")) {
		common.Window = 200_000
	}
	declared, fromVariable := count(variable("CLAUDE_CODE_MAX_CONTEXT_TOKENS")), claudeSize(variable("CLAUDE_CODE_AUTO_COMPACT_WINDOW"))
	flag := l.flag("--autocompact")

	return func(model string) agent.Settings {
		set := common
		if neverCompacts || !agent.IsClaude(model) {
			set.Window = cmp.Or(declared, set.Window)
		}
		chosen := claudeSize(settings.autoCompactWindow(model))
		if flag != "" {
			chosen = claudeSize(flag)
		}
		// The flag takes a small number for thousands.
		if flag != "" && chosen <= 1000 {
			chosen *= 1000
		}
		if window := cmp.Or(fromVariable, chosen); window > 0 {
			set.Tokens = min(max(window, claudeLeastWindow), claudeMostWindow)
		}
		return set
	}
}

// claudeSize reads 500000, 500k or 1M. It gives zero for "auto".
func claudeSize(value any) int {
	if text, isText := value.(string); isText {
		value = strings.NewReplacer("k", "e3", "m", "e6").Replace(strings.ToLower(text))
	}
	return count(value)
}

// autoCompactWindow is the setting of the strongest layer that has one. Within a layer, the model's own comes first.
func (s claudeSettings) autoCompactWindow(model string) any {
	const name = "autoCompactWindow"
	for _, layer := range []object{s.managed, s.flag, s.project, s.user} {
		models := objectAt(layer, "modelSettings")
		for _, id := range slices.Sorted(maps.Keys(models)) {
			if own := at(models, id, name); own != nil && canonicalClaude(id) == canonicalClaude(model) {
				return own
			}
		}
		if layer[name] != nil {
			return layer[name]
		}
	}
	return nil
}

var claudeSpelling = regexp.MustCompile(`[-@]20\d{6}$|\[1m]$`)

// canonicalClaude is a model's id without its date or window.
func canonicalClaude(id string) string { return claudeSpelling.ReplaceAllString(id, "") }
