package agent

import (
	"slices"
	"strings"

	"condenser/internal/agent/profile"
	"condenser/internal/chat"
)

// This file has the guesses about who wrote a text that no profile knows. A guess may give a text to the host, never to the human,
// and only if the text says that a machine wrote it, or is laid out as an attachment or as output.

var (
	// machineWords name what programs add to a conversation. They count in a tag of several words, as a human may well write <context>.
	// loneMachineWords count even as the whole tag.
	machineWords = append([]string{
		"notice", "warning", "hook", "event", "cron", "agent", "subagent", "context", "environment", "env", "mode", "time", "metadata",
		"recalled", "retrieved", "summary", "snapshot", "skill", "attached", "fetched", "output", "result",
	}, loneMachineWords...)
	loneMachineWords = []string{"system", "reminder", "notification", "heartbeat", "memory", "memories", "stdout", "stderr"}
	// requestWords name the parts of a request, which people put in tags.
	requestWords = []string{
		"my", "rule", "rules", "task", "request", "bug", "problem", "issue", "question", "prompt", "pasted",
		"spec", "requirements", "constraints", "criteria", "expected", "example", "format",
	}

	sourceAttribute = pattern(`\b(?:path|file|url|href|source)=|\bname="[^"]*/`)
	senderAttribute = pattern(`\b(?:from|sender|user|author)(?:_name)?=["']([^"]+?)["'](?:\s|$)`)

	usersTags = []string{"<user_query>", "<user_message>", "<user_request>", "<user_input>", "<user_prompt>", "<human_message>"}
)

// isHosts reports whether an element beside the human's words is not theirs.
func (e element) isHosts() bool {
	if e.isKnown || e.precedesUsersWords() {
		return true
	}
	rest := strings.TrimLeft(e.after, " \t\r")
	if rest != "" && rest[0] != '\n' && rest[0] != '<' && !isUpper(rest[0]) {
		return false // it stands in a sentence
	}
	isSetOff := strings.HasPrefix(e.inside, "\n") && strings.ContainsAny(e.tag, "_-")
	return e.hasMachineTag() || (isSetOff && !e.named(requestWords...))
}

func (e element) hasMachineTag() bool {
	if e.holdsGoal() || sourceAttribute().MatchString(e.attributes) || (e.attributes != "" && slices.Contains(machineWords, e.tag)) {
		return true
	}
	return slices.Contains(loneMachineWords, e.tag) || e.named(loneMachineWords...) || (e.named(machineWords...) && !e.named(requestWords...))
}

// holdsGoal reports whether an element speaks of a goal in its tag, or as a reminder in its first line,
// and has the objective in a tag of its own.
func (e element) holdsGoal() bool {
	lead, _, _ := strings.Cut(firstLine(head(strings.TrimSpace(e.inside), longestTag)), "<")
	speaksOfGoal := e.named("goal") || strings.Contains(e.attributes, `"goal"`) || (e.named("system") && strings.Contains(lead, " goal"))
	return speaksOfGoal && profile.Objective(e.inside) != ""
}

// holdsUsersWords reports whether the tag says so, as <user_query> does. What precedes such an element is the host's.
func (e element) holdsUsersWords() bool { return slices.Contains(usersTags, "<"+e.tag+">") }

func (e element) precedesUsersWords() bool {
	const reach = 8 << 10
	return strings.HasPrefix(strings.TrimSpace(e.after), "<") && containsAny(head(e.after, reach), usersTags...)
}

// mayFollowResult is stricter than isHosts, for the end of a result.
func (e element) mayFollowResult() bool {
	return e.named("reminder", "notice", "instructions", "rules", "steering") || e.holdsUsersWords() ||
		(e.named("system", "queued") && e.named("message", "notification", "note", "warning"))
}

// sender names the person whose message from a channel the element holds, if it holds one.
func (e element) sender() string {
	if e.isKnown || !hasAny(wordsOf(e.tag), []string{"message", "channel"}) || e.named(machineWords...) {
		return ""
	}
	return firstGroup(senderAttribute(), e.attributes)
}

var (
	// machineLabel opens a text that calls itself a machine's. "System: Ubuntu" and "[System design]" are how a human starts.
	machineLabel = pattern(`^\W{0,3}(?:(?:SYSTEM|HEARTBEAT)|(?i:(?:system|automated|automatic) (?:reminder|notice|notification|message|directive)))(?:[:\]]| - [^\]\n]*\])|` +
		`^\[System(?: note)?: [^\]]*\b[Yy]our?\b`)
	disclaimer  = pattern(`\(This is an automat(?:ed|ic) (?:message|reminder)[^)]*\)$`)
	elision     = pattern(`^[\[(.… ]+\d+ (?:\w+ )?messages\b[^\n]{0,60}\b(?:omitted|dropped|removed|truncated)[\]).… ]+$`)
	summaryLead = pattern(`(?i)^[\W_]{0,4}(?:(?:here is|this is|below is|the following is) )?(?:an? |the )?` +
		`(?:summary of (?:the |our )?(?:(?:previous|earlier|prior) (?:conversation|session|context|messages)|(?:conversation|work) so far)|` +
		`(?:previous |earlier |prior )?(?:conversation|context) (?:summary|compaction))[^\n.?!]{0,40}[:\]\n]`)
)

var guessedEvent = profile.Meaning{Kind: chat.Event, Guessed: true}

// guessHostsText reports whether a whole text says that it is not the human's, and what it is for.
func guessHostsText(text string) (profile.Meaning, bool) {
	start := head(text, longestTag)
	switch {
	case summaryLead().MatchString(start), strings.HasPrefix(text, "<summary>") && strings.HasSuffix(text, "</summary>"):
		return profile.Summary, true
	case elision().MatchString(start):
		return profile.MinorEvent, true
	case isJobRecord(text):
		return profile.Meaning{JobReport: true}, true
	case machineLabel().MatchString(start), strings.HasSuffix(text, ")") && disclaimer().MatchString(tail(text, longestTag)):
		return guessedEvent, true
	}
	return profile.Meaning{}, false
}

// headsRuleFile reports whether a text stands under a heading or a label that names a rule file.
func headsRuleFile(text string) bool {
	line, _, hasMore := strings.Cut(head(text, longestTag), "\n")
	isHeading := strings.HasPrefix(line, "#") || strings.HasPrefix(line, "[") || strings.HasPrefix(line, "Instructions from")
	return hasMore && isHeading && containsAny(line, ruleFiles...)
}

// memoryHeading stands above the notes that a plugin recalled.
var memoryHeading = pattern(`(?i)^(?:#+ |\[)(?:relevant |recalled |retrieved |super)memor(?:y|ies)\W*\n`)

func headsMemories(text string) bool { return memoryHeading().MatchString(head(text, longestTag)) }

// A caption is a line that only says where the text below it comes from.
const (
	captionStart = `(?i)^\W{0,3}(?:(?:here is|here's|below is|this is) )?(?:the )?(?:(?:web|page|file|shell|command|fetched|scraped) )*`
	captionEnd   = `[^\pL\n]{0,4}\n`
)

var (
	pageCaption = pattern(captionStart + `(?:(?:contents?|text|page|webpage)(?: fetched)?(?: of| from| at| for|:)?|fetched|scraped):? \W?https?://\S+` + captionEnd)
	// outputCaption may be followed by a line or two such as "Exit code: 0".
	outputCaption = pattern(captionStart + `(?:(?:I |user )?(?:ran|executed)\b|(?:output|results?|contents?) (?:of|from)\b|command:|[$!] ?\w)[^\n?]{0,200}\n` +
		`(?:\s*[\w ]{1,40}:[^\n]{0,20}\n){0,3}\s*` + "(```+)[^\n]*\n")
)

// cutOutput finds a page or a command's output under its caption. The caption, and what follows a fence, may have been typed.
func cutOutput(text string) (caption, output, rest string) {
	start := head(text, 2*longestTag)
	if match := outputCaption().FindStringSubmatchIndex(start); match != nil {
		fence := "\n" + text[match[2]:match[3]]
		if end := strings.LastIndex(text, fence); end >= match[1] {
			return text[:match[2]], text[match[2] : end+len(fence)], text[end+len(fence):]
		}
	}
	if caption := pageCaption().FindString(start); caption != "" {
		return caption, text[len(caption):], ""
	}
	return text, "", ""
}

// ascription starts a line, and says that the human's words follow.
var ascription = pattern(`(?i)^\[?(?:(?:the )?(?:user|human)(?:'s)? (?:message|guidance|feedback|steer\w*|interjection|hint|added|sent|also said)|` +
	`(?:an? )?(?:new )?(?:note|message|guidance|feedback) from (?:the )?(?:user|human))[^\n:\]]{0,60}[:\]]`)

// guessNoteStart finds a last paragraph of a result that names a rule file or the human as its source, or returns -1.
// It is kept as a note, with no more authority than the result has.
func guessNoteStart(text string) int {
	const reach = 4000
	from := max(0, len(text)-reach)
	for line := range strings.Lines(text[from:]) {
		isSetOff := strings.HasSuffix(text[:from], "\n\n") || strings.HasSuffix(text[:from], "---\n")
		namesHuman := isSetOff && containsAny(head(line, 40), "ser", "uman", "USER") && ascription().MatchString(line)
		if namesHuman || (isSetOff && line[0] == '[' && headsRuleFile(line)) {
			return from
		}
		from += len(line)
	}
	return -1
}
