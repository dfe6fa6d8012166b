package agent

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"condenser/internal/agent/profile"
	"condenser/internal/chat"
)

// openings holds texts by how they start, the longest start first.
type openings struct {
	starts   []string
	meanings map[string]profile.Meaning
}

func openingsOf(field func(*profile.Profile) map[string]profile.Meaning) openings {
	meanings := merge(field)
	return openings{slices.SortedFunc(maps.Keys(meanings), func(a, b string) int { return len(b) - len(a) }), meanings}
}

func (o openings) find(text string) (profile.Meaning, bool) {
	for _, start := range o.starts {
		if strings.HasPrefix(text, start) {
			return o.meanings[start], true
		}
	}
	return profile.Meaning{}, false
}

var (
	hostOpenings   = openingsOf(func(p *profile.Profile) map[string]profile.Meaning { return p.Openings })
	reminders      = openingsOf(func(p *profile.Profile) map[string]profile.Meaning { return p.Reminders })
	ruleFiles      = gather(func(p *profile.Profile) []string { return p.RuleFiles })
	summaryEndings = gather(func(p *profile.Profile) []string { return p.SummaryEndings })
)

// The shapes of a host's text, whatever its words.
var (
	// systemMark labels a text as a machine's. A pasted log starts with [ERROR] or [INFO], so those are not among them.
	systemMark = pattern(`(?i)^\[(?:(?:system|automated|automatic|auto-?generated|auto-continue|heartbeat|scheduled|reminder|cron|hook)\b[^\]\n]*\])`)
	// systemLabel is the same without brackets. "System: Ubuntu" is how a human starts a report of a bug.
	systemLabel = pattern(`^[^\pL\d\s\[>]{0,3} ?(?:SYSTEM|HEARTBEAT|(?i:(?:system|automated) (?:reminder|notice|note|notification|message))):`)
	// disclaimer is a sentence in which a text says that no human wrote it.
	disclaimer = pattern(`(?i)^\((?:this is an )?automat(?:ed|ic) (?:message|reminder)|\((?:this is an )?automat(?:ed|ic) (?:message|reminder)[^)]*\)$`)
	// marker is a text that is one remark in brackets.
	marker = pattern(`^\[[^\[\]\n]*\pL [^\[\]\n]*\]$`)
	// summaryLead opens an agent's own summary.
	summaryLead = pattern(`(?i)^[\W_]{0,4}(?:(?:here is|this is|below is|the following is) )?(?:an? |the )?` +
		`(?:summary of (?:the |our )?(?:(?:previous|earlier|prior) (?:conversation|session|context|messages)|(?:conversation|work) so far)|` +
		`(?:previous |earlier |prior )?(?:conversation|context) (?:summary|compaction))[^\n.?!]{0,40}[:\]\n]`)
	// modeLine says whether the agent plans or acts.
	modeLine = pattern(`(?i)\b(?:plan|planning|act|build|read-only|operational|collaboration) mode\b|^\W*(?:current )?mode:|\byou are (?:now )?in (?:ask|agent|code|edit|architect|debug|chat|default) mode\b`)
	// counterLine is a count or a clock.
	counterLine   = pattern(`(?i)\d.*\b(?:tokens?|remaining|left|used|elapsed)\b|\b(?:tokens?|budget|cost|usage|time|date|turn|step)\b\W{0,3}(?:is |has changed.*|now )?\W{0,3}\d|^today is .*\d|^context\b.*\d ?%`)
	fileAttribute = pattern(`\b(?:path|file|source)=`)
	number        = pattern(`\b\d[\d.,:]*\b`)
)

// meaningOfOpening reports whether a user's text is the host's to its end, and what for.
func meaningOfOpening(text string) (profile.Meaning, bool) {
	if meaning, ok := hostOpenings.find(text); ok {
		return meaning, true
	}
	switch {
	case looksLikeSummary(text):
		return profile.Summary, true
	case isJobRecord(text):
		return profile.Meaning{JobReport: true}, true
	case systemLabel().MatchString(head(text, longestTag)):
		return meaningOfLabelled(text), true
	case isDisclaimed(text):
		return profile.Passing, true
	case strings.HasPrefix(text, "# Skill: "):
		return profile.Skill, true
	}
	for _, p := range profiles {
		if p.MatchOpening == nil {
			continue
		}
		if meaning, ok := p.MatchOpening(head(text, longestTag)); ok {
			return meaning, true
		}
	}
	switch {
	case headsGuide(text) && containsAny(firstLine(text), ruleFiles...):
		return profile.RuleFile, true
	case strings.HasPrefix(text, "["):
		return meaningOfBrackets(text)
	}
	return profile.Meaning{}, false
}

func meaningOfLabelled(text string) profile.Meaning {
	if modeLine().MatchString(firstLine(text)) {
		return profile.Mode
	}
	return profile.Event
}

func isDisclaimed(text string) bool {
	return len(text) <= longestNudge && strings.Contains(text, "utomat") && disclaimer().MatchString(text)
}

// labelsRuleFile reports whether a line is one remark in brackets that names a rule file.
func labelsRuleFile(line string) bool {
	return containsAny(line, ruleFiles...) && marker().MatchString(line)
}

func looksLikeSummary(text string) bool {
	for _, p := range profiles {
		if headings := p.SummaryHeadings; headings != nil && strings.HasPrefix(text, headings[0]) {
			return !slices.ContainsFunc(headings, func(heading string) bool { return !strings.Contains(text, heading) })
		}
	}
	start := strings.ToLower(head(text, 120))
	if strings.Contains(start, "summary") || strings.Contains(start, "compaction") {
		if summaryLead().MatchString(start) {
			return true
		}
	}
	return containsAny(tail(text, 300), summaryEndings...)
}

func (in interpreter) IsSummary(text string) bool {
	return in.Notices(chat.Part{Text: text})[0].Kind == chat.Summary
}

func (interpreter) IsRuleFile(name string) bool { return slices.Contains(ruleFiles, name) }

// Notices reads a text of the host's. It returns at least one notice.
func (interpreter) Notices(part chat.Part) []chat.Notice {
	text := strings.TrimSpace(part.Text)
	if text != "" && envelopeEnd(text+" ") >= len(text) {
		return []chat.Notice{readEnvelope(text)}
	}
	if sender := senderInTag(text); sender != "" {
		return []chat.Notice{{Kind: chat.Passing, Text: text, Sender: sender}}
	}
	meaning, body := meaningOf(text, 0)
	if meaning.JobReport {
		return readJobReport(body)
	}
	if meaning.Read != nil {
		return meaning.Read(body)
	}
	notice := chat.Notice{Kind: meaning.Kind, Key: meaning.Topic, Text: text, Minor: meaning.Minor, Guessed: meaning.Guessed, EndsExamples: meaning.EndsExamples}
	notice.Essential = meaning.Essential
	switch {
	case meaning.Kind == chat.Event:
		notice.Text = withoutTags(text)
	case meaning.Kind != chat.Instruction:
	case meaning.Named:
		notice.Key += " " + firstLine(withoutOuterTag(body))
	case meaning.Topic == "":
		// What we don't understand is replaced only by itself, with other numbers.
		notice.Key, notice.Unplaced = number().ReplaceAllString(text, "#"), true
	}
	return []chat.Notice{notice}
}

// meaningOf also returns the text that has the meaning, which may stand inside a tag that has none.
func meaningOf(text string, depth int) (profile.Meaning, string) {
	const deepest = 3
	if meaning, ok := reminders.find(text); ok {
		return meaning, text
	}
	if meaning, ok := meaningOfOpening(text); ok {
		meaning.Guessed = meaning.Guessed && depth == 0
		return meaning, text
	}
	if meaning, ok := meaningOfNudge(text); ok && depth == 0 {
		return meaning, text
	}
	e, isElement := leadingElement(text)
	if !isElement || depth == deepest {
		return meaningOfProse(text), text
	}
	if meaning := meaningOfTag(e); meaning.JobReport || meaning.Read != nil || meaning.Topic != "" || meaning.Kind != chat.Instruction {
		return meaning, text
	}
	if !e.alone {
		return profile.ByContent, text
	}
	return meaningOf(strings.TrimSpace(e.inside), depth+1)
}

func meaningOfTag(e element) profile.Meaning {
	switch {
	case e.isKnownHosts():
		return hostTags[e.tag]
	case e.named("summary", "snapshot"), e.tag == "summary":
		return profile.Summary
	case e.named("notification", "event", "background"), slices.Contains([]string{"task", "notification", "event", "cron"}, e.tag):
		return profile.Meaning{JobReport: true}
	case e.named(machineWords...) && e.named("message"):
		return profile.Event
	case e.named("time", "date", "datetime", "tokens", "budget", "heartbeat"), e.tag == "heartbeat":
		return profile.Passing
	case e.named("attached", "stdout", "stderr", "ide", "result", "output"):
		return profile.Enclosure
	case e.named("skill"):
		return profile.Meaning{Topic: e.tag, Named: true} // it may be about skills, and so must not lapse as one does
	case hasAny(wordsOf(e.tag), guideWords) && fileAttribute().MatchString(e.attributes):
		return profile.RuleFile
	case e.named("mode", "environment", "env", "workspace", "status", "info", "sandbox", "approval", "permissions") && e.attributes == "":
		return profile.Topic(e.tag)
	}
	return profile.ByContent
}

func meaningOfProse(text string) profile.Meaning {
	const longestCounter = 120
	line := firstLine(text)
	switch {
	case isFrame(text):
		return profile.Passing
	case modeLine().MatchString(head(line, longestCounter)):
		return profile.Mode
	case len(text) <= longestCounter && !strings.Contains(text, "\n") && counterLine().MatchString(text) && !ordersSomething().MatchString(text):
		return profile.Passing
	}
	return profile.ByContent
}

var ordersSomething = pattern(`(?i)\b(?:must|never|always|only|keep|under|at most|don't|do not)\b`)

// isFrame reports whether a text is what stood before or after the human's words.
func isFrame(text string) bool {
	const longestLead = 300
	if strings.HasPrefix(text, "</") || strings.HasPrefix(text, ". ") {
		return true
	}
	last := lastLine(text)
	_, isWhole := leadingElement(text)
	endsInLoneTag := strings.HasPrefix(last, "<") && strings.HasSuffix(last, ">") && !isWhole
	leadsIn := strings.HasSuffix(text, ":") || marker().MatchString(last)
	return len(text) <= 2*longestLead && (endsInLoneTag || (leadsIn && len(text) <= longestLead))
}

var anyTag = pattern(`</?[a-z][\w-]*(?: [^<>\n]*)?>`)

func withoutTags(text string) string {
	if !strings.HasPrefix(text, "<") {
		return text
	}
	return strings.TrimSpace(anyTag().ReplaceAllString(text, " "))
}

// withoutOuterTag keeps the tag's attributes, which may name what it holds.
func withoutOuterTag(text string) string {
	if e, ok := leadingElement(text); ok {
		return cmp.Or(e.attributes, strings.TrimSpace(e.inside))
	}
	return text
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return strings.TrimSpace(line)
}

func tail(text string, length int) string { return text[max(0, len(text)-length):] }
