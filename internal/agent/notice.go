package agent

import (
	"slices"
	"strings"

	"condenser/internal/chat"
)

// Notices reads a text of the host's.
func (interpreter) Notices(part chat.Part) []chat.Notice {
	notice := chat.Notice{Kind: chat.Remark, Text: part.Text}
	heading, _, _ := strings.Cut(part.Text, "\n")
	switch {
	case IsSummary(part.Text):
		notice.Kind = chat.Summary
	case strings.HasPrefix(heading, "# AGENTS.md"), heading == "<user_instructions>", heading == "<environment_context>":
		notice.Kind, notice.Key = chat.Instruction, heading
	case heading == "<system-reminder>" && strings.Contains(part.Text, "# claudeMd"):
		notice.Kind, notice.Key = chat.Instruction, part.Text
	case heading == "<environment_details>", heading == part.Text && strings.HasSuffix(heading, ":"):
		notice.Kind = chat.Passing
	case strings.HasPrefix(heading, "<command-name>"):
		notice.Text = "The command " + strings.TrimSuffix(strings.TrimPrefix(heading, "<command-name>"), "</command-name>") + " was run."
		notice.Kind, notice.Minor = chat.Event, true
	case !strings.HasPrefix(heading, "<") && !strings.HasPrefix(heading, "[Request interrupted"):
		notice.Kind = chat.Event
	}
	return []chat.Notice{notice}
}

func (interpreter) IsSummary(text string) bool { return IsSummary(text) }

var ruleFiles = gather(func(p *Profile) []string { return p.RuleFiles })

func (interpreter) IsRuleFile(name string) bool { return slices.Contains(ruleFiles, name) }
