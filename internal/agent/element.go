package agent

import (
	"slices"
	"strings"

	"condenser/internal/agent/profile"
)

// An element is a text between tags, as hosts mark what they add to a conversation.
type element struct {
	// tag is the name, and attributes what follows it in the opening tag.
	tag, attributes      string
	whole, inside, after string
	// alone says that the element is all of its text.
	alone bool
}

var (
	hostTags  = merge(func(p *profile.Profile) map[string]profile.Meaning { return p.Tags })
	humanTags = gather(func(p *profile.Profile) []string { return p.HumanTags })
)

// The words of which hosts make their tags. A tag of one word, such as <context>, is how people write prompts.
var (
	plainHostWords = []string{"system", "reminder", "notice", "notification", "instruction", "instructions", "hook", "stdout", "stderr", "heartbeat"}
	hostWords      = []string{
		"context", "environment", "env", "ide", "session", "mode", "memory", "rules", "skill", "skills", "datetime", "time", "date",
		"metadata", "info", "summary", "budget", "tokens", "workspace", "attached", "agent", "subagent", "runtime", "status", "guidelines",
	}
	// loneHostWords are a host's even as a whole tag, and machineWords even among hyphens.
	loneHostWords = []string{"system", "reminder", "notification", "heartbeat"}
	// wholeBlockWords are a host's as the tag of a whole block. People put words of their own beside what they paste.
	wholeBlockWords = []string{"event", "cron", "notice", "warning", "alert", "status", "summary", "memory", "rules", "environment", "env"}
	machineWords    = []string{"agent", "subagent", "background", "cron"}
	requestWords    = []string{"bug", "task", "request", "query", "question", "prompt", "problem", "issue", "pasted"}
	speakerWords    = []string{"user", "human"}
	speechWords     = []string{"message", "query", "input", "request", "prompt", "reply", "feedback", "answer", "text", "interjection", "steering"}
)

const longestTag = 200

// leadingElement reads the element that a text starts with.
func leadingElement(text string) (element, bool) {
	end := strings.IndexByte(text[:min(len(text), longestTag)], '>')
	if end < 2 || text[0] != '<' {
		return element{}, false
	}
	e := element{tag: strings.TrimRight(text[1:end], "/ ")}
	if _, known := hostTags[e.tag]; !known {
		e.tag, e.attributes, _ = strings.Cut(e.tag, " ")
	}
	inside, after, closed := strings.Cut(text[end+1:], "</"+e.tag+">")
	if text[end-1] == '/' {
		inside, after, closed = "", text[end+1:], true
	}
	e.whole, e.inside, e.after = text[:len(text)-len(after)], inside, after
	e.alone = strings.TrimSpace(after) == ""
	return e, closed
}

// meaningOfFirstTag looks up the bare tag that a text starts with, closed or not.
func meaningOfFirstTag(text string) profile.Meaning {
	if rest, isTag := strings.CutPrefix(head(text, longestTag), "<"); isTag {
		if tag, _, isWhole := strings.Cut(rest, ">"); isWhole {
			return hostTags[tag]
		}
	}
	return profile.Meaning{}
}

// trailingElement reads the element that ends a text and starts a line, if its tag is a wanted one.
func trailingElement(text string, wanted func(element) bool) (element, bool) {
	if !strings.HasSuffix(text, ">") {
		return element{}, false
	}
	end := text[max(0, len(text)-longestTag) : len(text)-1]
	closing := strings.LastIndex(end, "</")
	if closing < 0 || !wanted(element{tag: end[closing+2:]}) {
		return element{}, false
	}
	tag := end[closing+2:]
	start := strings.LastIndex(text, "\n<"+tag) + 1
	e, ok := leadingElement(text[start:])
	return e, ok && e.tag == tag && e.alone
}

// named reports whether the tag has several words, and one of them is among the given ones.
func (e element) named(words ...string) bool {
	own := wordsOf(e.tag)
	return len(own) > 1 && hasAny(own, words)
}

func (e element) isHumans() bool {
	if strings.Contains(e.attributes, "state=") {
		return false // a report on a sub-agent's <task>
	}
	return slices.Contains(humanTags, e.tag) || e.isInterjected() || (e.named(speakerWords...) && e.named(speechWords...) && !e.isKnownHosts())
}

// isInterjected reports whether the tag is that of words typed in mid-turn.
func (e element) isInterjected() bool {
	return e.tag == "steering" || e.tag == "interjection" || (e.named("queued", "steering") && e.named("message", "input"))
}

// leadsToHumans reports whether a tag that names the user follows the element, so that the host put both together.
func (e element) leadsToHumans() bool {
	for range mostAppended {
		next, ok := leadingElement(strings.TrimSpace(e.after))
		if !ok {
			break
		}
		if next.named(speakerWords...) && next.isHumans() {
			return true
		}
		e = next
	}
	return false
}

func (e element) isKnownHosts() bool {
	_, known := hostTags[e.tag]
	return known
}

func (e element) isHosts() bool {
	switch {
	case e.isKnownHosts(), e.tag == "task" && !e.isHumans():
		return true
	case e.isHumans(), e.named("message") && containsAny(e.inside, "<sender>", "<from>"):
		return false
	case slices.Contains(loneHostWords, e.tag), e.alone && slices.Contains(wholeBlockWords, e.tag), e.leadsToHumans():
		return true
	case !strings.Contains(e.tag, "_"):
		// Web components have hyphens too, and people paste them.
		return e.named(plainHostWords...) || (e.alone && e.named(machineWords...))
	}
	return e.named(plainHostWords...) || e.named(hostWords...) || (e.alone && !e.named(requestWords...))
}

// isAppended is stricter than isHosts, for the end of a result, where any file's markup may stand.
func (e element) isAppended() bool {
	isSystems := e.named("system") && e.named("message", "notification", "note", "warning")
	isUsers := (e.named(speakerWords...) && e.isHumans()) || e.isInterjected()
	return e.named("reminder", "notice", "instructions", "rules") || hostTags[e.tag].FollowsResults || isSystems || isUsers
}

var senderAttribute = pattern(`\b(?:from|sender|user|author)(?:_name)?=["']([^"]+?)["'](?:\s|$)`)

// sender names the person whose message from a channel the element holds, if it holds one.
func (e element) sender() string {
	isMessage := hasAny(wordsOf(e.tag), []string{"message", "channel", "inbound", "event"})
	if !isMessage || e.isKnownHosts() || e.named(machineWords...) || e.named(plainHostWords...) {
		return ""
	}
	return firstGroup(senderAttribute(), e.attributes)
}

// wordsOf splits a name such as mcp__mail__sendMessage into its words, in lower case.
func wordsOf(name string) []string {
	var words []string
	start := 0
	for at := 0; at <= len(name); at++ {
		isSeparator := at == len(name) || strings.IndexByte("_-.: /", name[at]) >= 0
		startsWord := !isSeparator && at > 0 && isUpper(name[at]) && !isUpper(name[at-1])
		if (isSeparator || startsWord) && at > start {
			words = append(words, strings.ToLower(name[start:at]))
			start = at
		}
		if isSeparator {
			start = at + 1
		}
	}
	return words
}

func isUpper(c byte) bool { return c >= 'A' && c <= 'Z' }

func hasAny(words, wanted []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
}
