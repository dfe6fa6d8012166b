package agent

import (
	"regexp"
	"slices"
	"strings"

	"condenser/internal/agent/profile"
	"condenser/internal/chat"
)

// This file knows how agents shorten their own histories. Each wording only adds to what the structure shows.

// promptReach is how much of each end of a message is read for a request, as a transcript may stand between.
const promptReach = 3000

var summaryRequest = regexp.MustCompile(`(?i)` +
	`summar(?:y|i[sz]e|i[sz]ing|i[sz]ation)(?: +\S+){0,4} +(?:conversation|chat history|session history|session for continuation|transcript)` +
	`|(?:conversation|transcript)(?: +\S+){0,3} +to summari[sz]e` +
	`|` + strings.Join(gather(func(p *profile.Profile) []string { return p.SummaryRequests }), "|"))

var titleRequest = regexp.MustCompile(`(?i)\b(?:a|the|short|brief|concise|word) title\b`)

// AsksForSummary reports whether a text reads like a request to summarize the conversation that it ends.
func AsksForSummary(text string) bool {
	if len(text) > 2*promptReach {
		text = text[:promptReach] + "\n" + text[len(text)-promptReach:]
	}
	found := summaryRequest.FindStringIndex(text)
	if found == nil {
		return false
	}
	// A request for a title may speak of summarizing too.
	const sentence = 80
	return !titleRequest.MatchString(text[max(found[0]-sentence, 0):min(found[1]+sentence, len(text))])
}

// HoldsCompactCommand reports whether a message has the host's record of a slash command by which the user had it compact.
func HoldsCompactCommand(message *chat.Message) bool {
	isCommand := func(notice chat.Notice) bool {
		return notice.Kind == chat.Command && notice.Text != "" && findProfile(func(p *profile.Profile) bool { return p.CompactCommand == notice.Text }) != nil
	}
	return slices.ContainsFunc(message.Parts, func(part chat.Part) bool {
		return part.Kind == chat.Text && part.Author == chat.Host && !part.Inline && slices.ContainsFunc(part.Notices(), isCommand)
	})
}

var clearedResult = regexp.MustCompile(`(?i)^\W*.{0,80}\b(?:cleared|pruned|omitted|elided|removed|masked|compacted)\b.{0,120}$`)

// IsCleared reports whether a result's text reads like the placeholder for an output that was taken out.
func IsCleared(text string) bool { return clearedResult.MatchString(strings.TrimSpace(text)) }

// CompactionAdvice says how to stop the agent with that name from compacting before Condenser does.
// IsSetUp says that `condenser run` or a plugin has already done what it can.
func CompactionAdvice(name string, isSetUp bool) string {
	const lower = "set thresholdTokens below that size"
	sender := profileNamed(name)
	switch {
	case isSetUp:
		return lower
	case sender != nil && sender.CompactionAdvice != "":
		return sender.CompactionAdvice + ", or " + lower
	}
	for _, e := range registry {
		if e.profile == sender && e.launcher != nil {
			return "start it with `condenser run -- " + e.launcher.Command + "`, which reads its settings, or " + lower
		}
	}
	return "turn its own compaction off, or " + lower
}
