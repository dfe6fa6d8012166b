package agent

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"condenser/internal/agent/profile"
	"condenser/internal/chat"
)

// An unknown host may speak as the user, with no tag. What gives it away is its subject: the machinery of the
// conversation, of which people seldom write. Where that is all that we have, the text is kept as a guess.

const longestNudge = 600

var guess = profile.Meaning{Kind: chat.Event, Guessed: true}

var (
	// machinery is the words of a remark about the conversation itself.
	machinery = pattern(`(?i)\b(?:messages?|conversation|history|context|tokens?|tools?|output|response|request|turns?|session|user|agent|assistant|images?|` +
		`attach\w*|truncat\w*|omitted|dropped|removed|cleared|compact\w*|interrupt\w*|cancell?ed|continu\w*|resum\w*|heartbeat|poll)\b`)
	// personal is how a human's remark differs from a marker.
	personal = pattern(`(?i)\b(?:i|my|me|we|our|please|pls|btw|don't|do not)\b`)
	// elision stands where a host took messages out.
	elision = pattern(`(?i)^[\s.…\[(<-]+[^\n]{0,60}\b(?:messages?|conversation|history|turns)\b[^\n]{0,40}\b(?:truncated|omitted|removed|dropped|compacted)\b[^\n]{0,60}[.…\])>-]$`)

	// plainLabel is a label in brackets that no human would write.
	plainLabel = pattern(`(?i)^\[(?:(?:system|automated|automatic|auto|auto-?generated|auto-continue|heartbeat|scheduled|reminder|cron|hook)` +
		`(?: (?:message|notice|note|notification|reminder|event|task|job|run|check|poll|feedback|output))?(?:\]|:| [-—–])|` +
		`(?:sub-?agent|tool|job|process) (?:result|output|report|finished|completed|failed)\b|context (?:compaction|summary)\b|` +
		`(?:\w+: )?background (?:job|task|process|agent|command|shell)\b)`)

	nudge = pattern(`(?i)^(?:error: )?(?:` +
		`your (?:(?:previous|last|latest) )?(?:tool|function) (?:call|use)|` +
		`your (?:previous|last|latest) (?:response|message|reply|output|turn) (?:was|has been|did not|contained|had|exceeded)\b[^.\n]{0,60}\b(?:empty|truncated|token|tool|malformed)|` +
		`you (?:have not|haven't|did not|didn't) (?:call|use|make)\w* (?:a|any) (?:tool|function)|` +
		`you have (?:used|reached) [^.\n]{0,40}(?:context window|token budget|tool calls|turn limit)|` +
		`(?:the )?user has not (?:replied|responded|answered)|` +
		`this is an? (?:automated|automatic|scheduled) (?:\w+ )?(?:message|reminder|heartbeat|check|notification)|` +
		`background (?:job|task|process|agent|command|shell) \S*\d[^\n]{0,80}\b(?:finished|completed|failed|exited)\b|` +
		`tool (?:result|output|response)(?: (?:for|of|from) \S+)?:)`)
	// secrecy asks the model to keep a text from the human, who therefore did not write it.
	secrecy = pattern(`(?i)(?:do not|don't|never) mention this (?:reminder|message|notice)(?: \w+)? to the user`)
)

// meaningOfBrackets reads a text that starts with a bracket, and reports whether it is the host's.
func meaningOfBrackets(text string) (profile.Meaning, bool) {
	start := head(text, longestTag)
	switch {
	case plainLabel().MatchString(start):
		return meaningOfLabelled(text), true
	case systemMark().MatchString(start):
		meaning := meaningOfLabelled(text)
		meaning.Guessed = meaning.Kind == profile.Event.Kind
		return meaning, true
	case humanLabel().FindString(text) == text:
		return profile.Passing, true
	case labelsRuleFile(firstLine(text)) && strings.Contains(text, "\n"):
		return profile.RuleFile, true
	case len(text) >= longestTag || !marker().MatchString(text):
		return profile.Meaning{}, false
	}
	first, _ := utf8.DecodeRuneInString(text[1:])
	isPersonal, isOfMachinery := personal().MatchString(text), machinery().MatchString(text)
	if isOfMachinery && !isPersonal {
		return profile.MinorEvent, true
	}
	return guess, isOfMachinery || (!isPersonal && !unicode.IsLower(first))
}

// meaningOfNudge reads untagged prose, and reports whether it seems to be the host's.
func meaningOfNudge(text string) (profile.Meaning, bool) {
	if len(text) > longestNudge {
		return profile.Meaning{}, false
	}
	if len(text) < longestTag && elision().MatchString(text) {
		return profile.MinorEvent, true
	}
	return guess, nudge().MatchString(text) || (strings.Contains(text, "mention this") && secrecy().MatchString(text))
}

// guideHeading stands above standing instructions.
var guideHeading = pattern(`(?i)^(?:#+ )?(?:(?:project|repository|repo|workspace|user|global|custom|team|folder) )*` +
	`(?:rules|instructions|guidelines|guide|conventions|memory|contents)\b(?: (?:from|for|of|in) \S+| \(\S+\))?:?$`)

// headsGuide reports whether a text starts with a heading such as "# Project rules".
func headsGuide(text string) bool {
	heading, _, hasMore := strings.Cut(head(text, longestTag), "\n")
	isHeading := strings.HasPrefix(heading, "#") || strings.HasSuffix(heading, ":")
	return hasMore && isHeading && guideHeading().MatchString(heading)
}
