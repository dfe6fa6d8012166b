package ledger

import (
	"regexp"
	"strconv"
	"strings"

	"condenser/condense/excerpt"
)

// This file takes a condensed message apart again, for people to read. Quoted text can't open or close a section: see EscapeTags.

// Section is a part of a condensed message. A list has a Heading in the place of a Tag, and the introduction has neither.
type Section struct {
	Tag           excerpt.Tag
	Heading, Note string
	Items         []Item
}

// Item is one thing that a section shows.
type Item struct {
	// Source is all of it, as the message has it. Text lacks the bullet, and what the other fields say.
	Source, Text string
	// First and Last are the numbers of the messages that it comes from, or 0.
	First, Last int
	// Note is what stands in brackets beside their handles.
	Note             string
	IsChapter, IsNow bool
}

const nowOpening = "Where things stood at "

var (
	openingTag = regexp.MustCompile(`^<(\w+)(?: note="([^"]*)"| handle="([^"]*)" author="\w+")?>`)
	// bracketLead starts an item between tags, and bulletLead one of a list.
	bracketLead = regexp.MustCompile(`^\[(` + nowOpening + `)?m(\d+)(?:–m(\d+))?(?:[,;] ([^\]]*))?\](?: |$)`)
	bulletLead  = regexp.MustCompile(`^- (?:m\d+:? (?:\| )?)?`)
	leftOutLine = regexp.MustCompile(`^\(\d+ more (?:is|are) left out\.\)$`)
	citation    = regexp.MustCompile(`\bm(\d+)\b`)
)

// Parse returns the sections of a condensed message, in order. It leaves out no text, whichever release or agent wrote that.
func Parse(text string) (all []Section) {
	text = strings.NewReplacer(excerpt.TagHistory.Open(), "", closingTag, "").Replace(text)
	for text = strings.TrimSpace(text); text != ""; text = strings.TrimSpace(text) {
		var section Section
		if tag := openingTag.FindStringSubmatch(text); tag != nil && excerpt.EscapeTags(tag[0]) != tag[0] {
			section.Tag, section.Note = excerpt.Tag(tag[1]), tag[2]
			var body string
			body, text, _ = strings.Cut(text[len(tag[0]):], section.Tag.Close())
			if body = strings.TrimSpace(body); section.Tag == excerpt.TagPinned {
				pinned := number(strings.TrimPrefix(tag[3], "m"))
				section.Items = []Item{{Source: body, Text: body, First: pinned, Last: pinned}}
			} else {
				section.Items = quotedItems(body, section.Tag == excerpt.TagNarrative)
			}
		} else {
			var block string
			block, text, _ = strings.Cut(text, "\n\n")
			section = untagged(block)
		}
		all = joinSection(all, section)
	}
	return all
}

// joinSection keeps the pins together, and the paragraphs of a text.
func joinSection(all []Section, next Section) []Section {
	if last := len(all) - 1; last >= 0 && next.Heading == "" && all[last].Tag == next.Tag {
		all[last].Items = append(all[last].Items, next.Items...)
		return all
	}
	return append(all, next)
}

func untagged(block string) Section {
	heading, body, _ := strings.Cut(block, "\n")
	if !strings.HasSuffix(heading, ":") || !strings.HasPrefix(body, "- ") {
		return Section{Items: []Item{{Source: block, Text: block}}}
	}
	heading, note, _ := strings.Cut(strings.TrimRight(heading, "):"), " (")
	if note == "" {
		heading, note, _ = strings.Cut(heading, "; ")
	}
	return Section{Heading: heading, Note: note, Items: split(body, func(line string, _ Item) (Item, bool) {
		lead := bulletLead.FindString(line)
		item := Item{Text: line[len(lead):]}
		if cited := citation.FindStringSubmatch(line); cited != nil {
			item.First, item.Last = number(cited[1]), number(cited[1])
		}
		return item, lead != ""
	})}
}

func quotedItems(body string, isNarrative bool) []Item {
	return split(body, func(line string, before Item) (Item, bool) {
		lead := bracketLead.FindStringSubmatch(line)
		if lead == nil {
			return Item{Text: line}, false
		}
		item := Item{Text: line[len(lead[0]):], First: number(lead[2]), Note: lead[4], IsNow: lead[1] != ""}
		item.Last, item.IsChapter = max(item.First, number(lead[3])), isNarrative && item.Text == "" && !item.IsNow
		// A chapter may itself cite a message at the start of a line.
		return item, !isNarrative || item.IsNow || item.First > before.Last
	})
}

// split makes an item of each line that starts one, with the lines that follow it.
func split(body string, start func(line string, before Item) (Item, bool)) (items []Item) {
	var before Item
	var sources, texts [][]string
	for line := range strings.SplitSeq(body, "\n") {
		item, starts := start(line, before)
		if starts || items == nil || leftOutLine.MatchString(line) {
			before, items, sources, texts = item, append(items, item), append(sources, []string{line}), append(texts, []string{item.Text})
			continue
		}
		last := len(items) - 1
		sources[last], texts[last] = append(sources[last], line), append(texts[last], line)
	}
	for at := range items {
		items[at].Source, items[at].Text = strings.TrimSpace(strings.Join(sources[at], "\n")), strings.TrimSpace(strings.Join(texts[at], "\n"))
	}
	return items
}

// IsCount reports whether the item only says how many others are left out.
func (i Item) IsCount() bool { return leftOutLine.MatchString(i.Source) }

// number is 0 for anything but digits.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
