package readable

import (
	"cmp"
	"fmt"
	"strings"

	"condenser/condense/excerpt"
	"condenser/condense/ledger"
	"condenser/internal/chat"
	"condenser/session/archive"
)

// Section is a part of a condensed message.
type Section struct {
	Title string `json:"title"`
	// Note is what the model is told about it.
	Note  string        `json:"note,omitempty"`
	Lines []SectionLine `json:"lines"`
}

// SectionLine is one thing that a section shows.
type SectionLine struct {
	// Kind is "chapter", "now", "pin", "line" or, for our own remarks, "note".
	Kind string `json:"kind"`
	// Text is its start, on one line, and Nodes all of it.
	Text  string `json:"text"`
	Nodes []Node `json:"nodes"`
	Note  string `json:"note,omitempty"`
	// First and Last are the messages that it stands for, where it names any.
	First string `json:"first,omitempty"`
	Last  string `json:"last,omitempty"`
	// Source is what task/drop takes for it.
	Source string `json:"source"`
	// Editable is the present text of a chapter that task/correct can replace.
	Editable  string `json:"editable,omitempty"`
	Corrected bool   `json:"corrected,omitempty"`
}

var titles = map[excerpt.Tag]string{
	"": "What the model is told first", excerpt.TagPinned: "Pinned", excerpt.TagRules: "Rules", excerpt.TagPlan: "Plans and skills being followed",
	excerpt.TagRelayed: "Passed on as your words", excerpt.TagEarlierSummary: "The agent's own summary", excerpt.TagNarrative: "What happened",
	excerpt.TagEarlierRequests: "Your earlier requests", excerpt.TagLiveRequest: "Your request in hand", excerpt.TagLeftOut: "Left out",
	excerpt.TagLastWords: "The agent's last words",
}

// unescaped takes back what keeps quoted text from passing for our tags.
var unescaped = strings.NewReplacer("&lt;", "<")

// Sections returns those of the condensed message with a handle.
func Sections(s *archive.Snapshot, handle string) (sections []Section, err error) {
	number := archive.HandleNumber(handle, "c")
	if number == 0 || number > len(s.Condensations()) {
		return nil, fmt.Errorf("%q is no condensation of this task: take a handle such as c1 from task/outline", handle)
	}
	text, err := s.WithDropped().CondensedText(number)
	if s.Condensation(number).Method == archive.MethodAgent {
		whole := SectionLine{Kind: "note", Text: gist(text), Nodes: prose(text)}
		return []Section{{Title: titles[excerpt.TagEarlierSummary], Lines: []SectionLine{whole}}}, err
	}
	narration := s.Narration(s.Layer().Opening)
	for _, parsed := range ledger.Parse(text) {
		section := Section{Title: cmp.Or(parsed.Heading, titles[parsed.Tag], spaced(string(parsed.Tag))), Note: parsed.Note}
		for _, item := range parsed.Items {
			line := lineOf(parsed, item)
			if chapter, isThere := narration.ChapterOn(item.First, item.Last); isThere && item.IsChapter {
				line.Editable, line.Corrected = chapter.Told(), chapter.IsCorrected || chapter.Corrections != ""
			}
			section.Lines = append(section.Lines, line)
		}
		sections = append(sections, section)
	}
	return sections, err
}

var boxes = map[chat.Progress]string{chat.Open: "☐", chat.Started: "◐", chat.Done: "☑"}

func lineOf(section ledger.Section, item ledger.Item) SectionLine {
	words := unescaped.Replace(item.Text)
	line := SectionLine{Kind: "line", Text: gist(words), Nodes: prose(words), Note: item.Note, Source: item.Source}
	if item.First > 0 {
		line.First, line.Last = archive.Handle(item.First), archive.Handle(item.Last)
	}
	if section.Heading != "" {
		if box, isTodo := boxes[chat.Progress(words[:min(len(words), len(chat.Open))])]; isTodo {
			words = box + words[len(chat.Open):]
		}
		line.Text, line.Nodes = strings.ReplaceAll(words, "`", ""), []Node{parent("paragraph", withCode(words)...)}
	}
	switch {
	case item.IsChapter:
		line.Kind, line.Source = "chapter", item.Text
	case item.IsNow:
		line.Kind, line.Source = "now", item.Text
	case section.Tag == excerpt.TagPinned:
		line.Kind = "pin"
	case item.IsCount(), section.Tag == "" && section.Heading == "", section.Tag == excerpt.TagLeftOut:
		line.Kind = "note"
	}
	return line
}
