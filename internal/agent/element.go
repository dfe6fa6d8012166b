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
	// isKnown says that a profile has the tag as its host's.
	isKnown bool
}

const longestTag = 400

// leadingElement reads the element that a text starts with.
func (r *Reader) leadingElement(text string) (element, bool) {
	if !strings.HasPrefix(text, "<") {
		return element{}, false
	}
	end := strings.IndexByte(head(text, longestTag), '>')
	if end < 2 {
		return element{}, false
	}
	e := element{tag: strings.TrimRight(text[1:end], "/ ")}
	if _, e.isKnown = r.tags[e.tag]; !e.isKnown {
		e.tag, e.attributes, _ = strings.Cut(e.tag, " ")
		_, e.isKnown = r.tags[e.tag]
	}
	inside, after, closed := strings.Cut(text[end+1:], "</"+e.tag+">")
	if text[end-1] == '/' {
		inside, after, closed = "", text[end+1:], true
	}
	e.whole, e.inside, e.after = text[:len(text)-len(after)], inside, after
	return e, closed
}

// trailingElement reads the element that ends a text and starts a line.
func (r *Reader) trailingElement(text string) (element, bool) {
	end, isClosed := strings.CutSuffix(tail(text, longestTag), ">")
	closing := strings.LastIndex(end, "</")
	if !isClosed || closing < 0 {
		return element{}, false
	}
	tag := end[closing+2:]
	e, ok := r.leadingElement(text[strings.LastIndex(text, "\n<"+tag)+1:])
	return e, ok && e.tag == tag && e.after == ""
}

// meaningOfFirstTag looks up the bare tag that a text starts with, closed or not.
func (r *Reader) meaningOfFirstTag(text string) profile.Meaning {
	if rest, isTag := strings.CutPrefix(head(text, longestTag), "<"); isTag {
		if tag, _, isWhole := strings.Cut(rest, ">"); isWhole {
			return r.tags[tag]
		}
	}
	return profile.Meaning{}
}

func (r *Reader) isHumanTag(e element) bool { return slices.Contains(r.humanTags, e.tag) }

// named reports whether the tag has several words, and one of them is among the given ones.
func (e element) named(words ...string) bool {
	own := wordsOf(e.tag)
	return len(own) > 1 && hasAny(own, words)
}
