package claudecode

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"condenser/internal/agent/launch"
	"condenser/internal/agent/profile"
)

// Claude Code gives these models the long window only if it is asked for.
var optionallyLong = profile.Pattern(`claude-(opus|sonnet)-4[-.]6`)

// limit reads the Tokens of the settings as the auto-compact window.
func limit(r profile.Request, set profile.Settings) profile.Limit {
	const (
		summaryRoom = 20_000
		// It compacts, or else stops, this many tokens before only that room is left.
		compactingLead, stoppingLead = 13_000, 3_000
		// tunedWindow is the auto-compact window of the models that always have the long window.
		tunedWindow = 400_000
	)
	window, compactsAhead := profile.ClaudeLongWindow, true
	switch {
	// With the long window or an old model, it waits for the provider's refusal.
	case profile.OldClaude().MatchString(r.Model), optionallyLong().MatchString(r.Model):
		window = r.AskedClaudeWindow()
		compactsAhead = window == profile.ClaudeWindow && optionallyLong().MatchString(r.Model)
	case profile.IsClaude(r.Model) && set.Share == 0:
		set.Tokens = cmp.Or(set.Tokens, tunedWindow)
	}
	window = cmp.Or(set.Window, window)
	// Where it would wait for a refusal, the limit is still where it stops: compaction may be off in a setting that we can't see.
	if set.Off || (!compactsAhead && set.Tokens == 0) {
		return profile.Limit{Tokens: window - summaryRoom - stoppingLead}
	}
	usable := min(window, cmp.Or(set.Tokens, window)) - summaryRoom
	return profile.Limit{Tokens: min(usable-compactingLead, profile.Portion(usable, cmp.Or(set.Share, 1)))}
}

// Claude Code keeps its auto-compact window between these.
const leastWindow, mostWindow = 100_000, 1_000_000

// readCompaction reads what the user has told Claude Code about compacting.
func readCompaction(b *launch.Builder, settings layers) profile.ModelSettings {
	variable := settings.variable
	state := launch.ReadOptionalJSON(b.FolderFrom(folderVariable, ""), ".claude.json")
	neverCompacts := launch.IsOn(variable("DISABLE_COMPACT"))
	common := profile.Settings{
		Off:   neverCompacts || launch.IsOn(variable("DISABLE_AUTO_COMPACT")) || launch.Merged(state, settings.all())["autoCompactEnabled"] == false,
		Share: min(launch.Number(variable("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE"))/100, 1),
	}
	if launch.IsOn(variable("CLAUDE_CODE_DISABLE_1M_CONTEXT")) {
		common.Window = profile.ClaudeWindow
	}
	declared, fromVariable := launch.Count(variable("CLAUDE_CODE_MAX_CONTEXT_TOKENS")), parseSize(variable("CLAUDE_CODE_AUTO_COMPACT_WINDOW"))
	flag := b.Flag("--autocompact")

	return func(model string) profile.Settings {
		set := common
		if neverCompacts || !profile.IsClaude(model) {
			set.Window = cmp.Or(declared, set.Window)
		}
		chosen := parseSize(settings.autoCompactWindow(model))
		if flag != "" {
			chosen = parseSize(flag)
		}
		// In the flag, a small number means thousands.
		if flag != "" && chosen <= 1000 {
			chosen *= 1000
		}
		if window := cmp.Or(fromVariable, chosen); window > 0 {
			set.Tokens = min(max(window, leastWindow), mostWindow)
		}
		return set
	}
}

// parseSize reads 500000, 500k or 1M. It gives zero for "auto".
func parseSize(value any) int {
	if text, isText := value.(string); isText {
		value = strings.NewReplacer("k", "e3", "m", "e6").Replace(strings.ToLower(text))
	}
	return launch.Count(value)
}

// autoCompactWindow is the setting of the strongest layer that has one. Within a layer, the model's own comes first.
func (s layers) autoCompactWindow(model string) any {
	const name = "autoCompactWindow"
	for _, layer := range []launch.Object{s.managed, s.flag, s.project, s.user} {
		models := launch.ObjectAt(layer, "modelSettings")
		for _, id := range slices.Sorted(maps.Keys(models)) {
			if own := launch.At(models, id, name); own != nil && baseModel(id) == baseModel(model) {
				return own
			}
		}
		if layer[name] != nil {
			return layer[name]
		}
	}
	return nil
}

var modelSuffix = profile.Pattern(`[-@]20\d{6}$|\[1m]$`)

// baseModel is a model's id without its date or window.
func baseModel(id string) string { return modelSuffix().ReplaceAllString(id, "") }
