package agent

import (
	"cmp"
	"slices"
	"strings"

	"condenser/internal/agent/profile"
	"condenser/internal/chat"
)

// ruleFiles are those of all agents, since any agent may be shown another's.
var ruleFiles = gather(func(p *profile.Profile) []string { return p.RuleFiles })

var (
	// modeLine says whether the agent plans or acts.
	modeLine = pattern(`(?i)\b(?:plan|planning|act|build|read-only|operational|collaboration) mode\b|^\W*(?:current )?mode:|\byou are (?:now )?in \w+ mode\b`)
	number   = pattern(`\b\d[\d.,:]*\b`)
	anyTag   = pattern(`</?[a-z][\w-]*(?: [^<>\n]*)?>`)
)

// meaningOfOpening reports whether a profile knows a user's text as the host's to its end, and what for.
func (r *Reader) meaningOfOpening(text string) (profile.Meaning, bool) {
	if meaning, ok := r.openings.find(text); ok {
		return meaning, true
	}
	return profile.Summary, slices.ContainsFunc(r.profiles, func(p *profile.Profile) bool { return p.IsSummary != nil && p.IsSummary(text) })
}

// IsSummary reports whether a text of the host's stands for messages that a compaction removed.
func (r *Reader) IsSummary(text string) bool {
	return r.Notices(chat.Part{Text: text})[0].Kind == chat.Summary
}

// IsRuleFile reports whether a file of that name holds a project's instructions for agents.
func (*Reader) IsRuleFile(name string) bool { return slices.Contains(ruleFiles, name) }

// Notices reads a text of the host's. It returns at least one notice.
func (r *Reader) Notices(part chat.Part) []chat.Notice {
	text := strings.TrimSpace(part.Text)
	if envelope := r.envelopeOf(text); text != "" && envelope.Text == text {
		return []chat.Notice{envelope}
	}
	if e, isEmpty := r.leadingElement(strings.TrimSuffix(text, ">") + "/>"); isEmpty && e.after == "" && e.sender() != "" {
		return []chat.Notice{{Kind: chat.Passing, Text: text, Sender: e.sender()}}
	}
	meaning, body := r.meaningOf(text, 0)
	switch _, isWorded := r.reminders.find(text); {
	case part.Frames && !isWorded:
		meaning = profile.Passing
	case part.Evidence == chat.Guessed && strings.HasPrefix(text, "```"):
		meaning = guessedEvent
	}
	switch {
	case meaning.Kind == chat.Goal && (part.Inline || meaning.Objective(body) == ""):
		meaning = profile.ByContent // a result sets no goal
	case meaning.Kind == chat.Goal:
		return []chat.Notice{{Kind: chat.Goal, Text: meaning.Objective(body)}}
	case meaning.JobReport:
		return r.readJobReport(body)
	case meaning.Read != nil:
		return meaning.Read(body)
	}
	return []chat.Notice{r.noticeOf(meaning, text, body)}
}

func (r *Reader) noticeOf(meaning profile.Meaning, text, body string) chat.Notice {
	notice := chat.Notice{
		Kind: meaning.Kind, Key: meaning.Topic, Text: text,
		Minor: meaning.Minor, Essential: meaning.Essential, Guessed: meaning.Guessed, EndsExamples: meaning.EndsExamples,
	}
	switch {
	case meaning.Kind == chat.Event:
		notice.Text = withoutTags(text)
	case meaning.Kind != chat.Instruction:
	case meaning.Named:
		// A tag's attributes may name what it holds.
		if e, ok := r.leadingElement(body); ok {
			body = cmp.Or(e.attributes, strings.TrimSpace(e.inside))
		}
		notice.Key += " " + firstLine(body)
	case meaning.Topic == "":
		// What we don't understand is replaced only by itself, with other numbers.
		notice.Key, notice.Unplaced = number().ReplaceAllString(text, "#"), true
	}
	return notice
}

// meaningOf also returns the text that has the meaning, which may stand inside a tag that has none.
func (r *Reader) meaningOf(text string, depth int) (profile.Meaning, string) {
	const deepest, modeReach = 3, 120
	if meaning, ok := r.reminders.find(text); ok {
		return meaning, text
	}
	if meaning, ok := r.meaningOfOpening(text); ok {
		return meaning, text
	}
	e, isElement := r.leadingElement(text)
	if !isElement && modeLine().MatchString(head(firstLine(text), modeReach)) {
		return profile.Mode, text
	}
	if meaning, ok := guessHostsText(text); ok {
		meaning.Guessed = meaning.Guessed && depth == 0
		return meaning, text
	}
	if headsRuleFile(text) {
		return profile.RuleFile, text
	}
	if headsMemories(text) {
		return profile.Topic("memories"), text
	}
	if !isElement || depth == deepest {
		return profile.ByContent, text
	}
	meaning := r.tags[e.tag]
	if e.holdsGoal() {
		meaning = profile.Goal
	} else if !e.isKnown {
		meaning = guessMeaningOfTag(e)
	}
	if meaning.JobReport || meaning.Read != nil || meaning.Topic != "" || meaning.Kind != chat.Instruction || e.after != "" {
		return meaning, text
	}
	return r.meaningOf(strings.TrimSpace(e.inside), depth+1)
}

// guessMeaningOfTag takes a tag for an event or an attachment only where its name plainly says so. Any other is an instruction, which is kept.
func guessMeaningOfTag(e element) profile.Meaning {
	words := wordsOf(e.tag)
	named := func(wanted ...string) bool { return hasAny(words, wanted) }
	hasSource := sourceAttribute().MatchString(e.attributes)
	switch {
	case named("summary", "snapshot"):
		return profile.Summary
	case named("notification", "event", "cron"):
		return profile.Meaning{JobReport: true}
	case named("output", "result", "stdout", "stderr", "message", "heartbeat") && !named("system", "user", "queued", "steering"):
		return profile.Event
	case named("skill"), hasSource && named("rules", "instructions", "memory"):
		return profile.Meaning{Topic: e.tag, Named: true}
	case named("attached", "fetched"), hasSource && named("file", "page", "webpage", "document", "attachment", "content"):
		return profile.Enclosure
	case named("mode", "environment", "env", "memories", "recalled", "retrieved") && e.attributes == "":
		return profile.Topic(e.tag)
	}
	return profile.ByContent
}

func withoutTags(text string) string {
	if !strings.HasPrefix(text, "<") {
		return text
	}
	return strings.TrimSpace(anyTag().ReplaceAllString(text, " "))
}
