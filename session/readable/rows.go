package readable

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"condenser/condense"
	"condenser/condense/ledger"
	"condenser/internal/chat"
	"condenser/session/archive"
)

// RowRef names a row.
type RowRef struct {
	Handle string `json:"handle"`
	// Part is the index of the part of the message that it starts with, and Result the message that answers its call.
	Part   int    `json:"part"`
	Result string `json:"result,omitempty"`
}

// Row is one thing that was said or done, in short.
type Row struct {
	RowRef
	// Kind is "human", "model", "thought", "call", "output" or "host".
	Kind string `json:"kind"`
	// A call reads as "Ran", "go test ./...", "exit 1". Words have only a Text.
	Verb    string `json:"verb,omitempty"`
	Text    string `json:"text"`
	Outcome string `json:"outcome,omitempty"`
	// Place is the folder of a file, or where a search looked.
	Place string `json:"place,omitempty"`
	// IsCode says that the text is a command, a path or a pattern.
	IsCode bool `json:"code,omitempty"`
	Failed bool `json:"failed,omitempty"`
	// Added and Removed count an edit's lines.
	Added    int `json:"added,omitempty"`
	Removed  int `json:"removed,omitempty"`
	Pictures int `json:"pictures,omitempty"`
}

// A step is a row with all that it stands for.
type step struct {
	RowRef
	kind string
	// words is what was said, unless the step is a call's.
	words    []string
	call     chat.Part
	exchange *ledger.Exchange
	// todos is the list after a call that keeps it, as far as the messages that were read give it.
	todos []chat.Todo
	// beside holds the pictures, attachments and words of the host that came with it.
	beside []chat.Part
}

var thinking = regexp.MustCompile(`(?s)^\s*<(?:thinking|think)>(.*?)</(?:thinking|think)>`)

// stepsOf puts each part of a history into one step. A result goes to its call's.
func stepsOf(history []condense.Entry) (steps []*step) {
	calls, answers := map[*chat.Part]*ledger.Exchange{}, map[*chat.Part]*step{}
	for _, x := range ledger.Exchanges(history) {
		calls[&history[x.At].Parts[x.Part]] = &x
	}
	for _, message := range history {
		var last *step
		var waiting []chat.Part
		add := func(at int, kind, words string) {
			if last == nil || last.kind != kind || kind == "call" {
				last = &step{RowRef: RowRef{Handle: message.Handle, Part: at}, kind: kind}
				steps = append(steps, last)
			}
			last.words = append(last.words, words)
		}
		for at := range message.Parts {
			switch part := &message.Parts[at]; {
			case calls[part] != nil:
				add(at, "call", "")
				if last.call, last.exchange = *part, calls[part]; last.exchange.Result != nil {
					last.Result, answers[last.exchange.Result] = history[last.exchange.ResultAt].Handle, last
				}
			case answers[part] != nil:
				last = answers[part]
			case part.Kind == chat.Picture, part.Kind == chat.Other, part.Author == chat.Host:
				waiting = append(waiting, *part)
			case strings.TrimSpace(part.Text) == "":
			case part.Kind == chat.Reasoning:
				add(at, "thought", part.Text)
			case part.Author == chat.Tool:
				add(at, "output", part.Text)
			default:
				words := part.Text
				if thought := thinking.FindStringSubmatch(words); thought != nil && part.Author == chat.Model {
					// A part has one index, and here two rows.
					add(-1-at, "thought", thought[1])
					words = words[len(thought[0]):]
				}
				if strings.TrimSpace(words) != "" {
					add(at, string(part.Author), words)
				}
			}
			if last != nil {
				last.beside, waiting = append(last.beside, waiting...), nil
			}
		}
		if waiting != nil {
			add(0, kindOfUnspoken(message.Author()), "")
			last.beside = waiting
		}
	}
	return withTodos(steps)
}

func withTodos(steps []*step) []*step {
	var list []chat.Todo
	for _, s := range steps {
		if s.exchange != nil && s.exchange.Action.Purpose == chat.Planning {
			list, _ = s.call.Todos(list, s.outcome().Output)
			s.todos = slices.Clone(list)
		}
	}
	return steps
}

// kindOfUnspoken is that of a message with no words of its own.
func kindOfUnspoken(author chat.Author) string {
	if author == chat.Tool {
		return "output"
	}
	return string(author)
}

// Rows returns those of each message, by its handle. Paths are spelt from the folder.
func Rows(history []condense.Entry, folder string) map[string][]Row {
	rows := map[string][]Row{}
	for _, s := range stepsOf(history) {
		row := Row{RowRef: s.RowRef, Kind: s.kind}
		switch words := strings.Join(s.words, "\n\n"); s.kind {
		case "call":
			s.sayCall(&row, folder)
		case "host":
			row.Verb, row.Text = sayHost(s.beside)
		case "output":
			row.Verb, row.Text = "Output", condense.Abridge(withoutTags(words), gistLength)
		case "thought":
			row.Verb, row.Text = "Thought", gist(words)
		default:
			row.Text = gist(words)
		}
		for _, part := range s.beside {
			if part.Kind == chat.Picture {
				row.Pictures++
			} else if row.Text == "" && row.Verb == "" {
				row.Text = cmp.Or(condense.Abridge(withoutTags(part.Text), gistLength), "An attachment")
			}
		}
		rows[s.Handle] = append(rows[s.Handle], row)
	}
	return rows
}

// Open returns all that a row stands for, on any branch, and with what the user has dropped.
func Open(ctx context.Context, s *archive.Snapshot, row RowRef) ([]Node, error) {
	first, last := archive.HandleNumber(row.Handle, "m"), archive.HandleNumber(cmp.Or(row.Result, row.Handle), "m")
	if first == 0 || last < first || last > s.NodeCount() {
		return nil, s.UnknownHandle(cmp.Or(row.Result, row.Handle), true)
	}
	numbers := slices.DeleteFunc(slices.Clone(s.EndingIn(last).Past()), func(number int) bool { return number < first })
	var history []condense.Entry
	if err := s.WithDropped().Scan(ctx, numbers, func(entry condense.Entry) { history = append(history, entry) }); err != nil {
		return nil, err
	}
	for _, found := range stepsOf(history) {
		if found.Handle == row.Handle && found.Part == row.Part {
			return found.nodes(s.Summary().Folder), nil
		}
	}
	return nil, fmt.Errorf("%s has no row at part %d: take one from task/outline", row.Handle, row.Part)
}

func (s *step) nodes(folder string) (nodes []Node) {
	switch words := strings.Join(s.words, "\n\n"); s.kind {
	case "call":
		nodes = s.callNodes(folder)
	case "output":
		nodes = block("", words)
	default:
		nodes = prose(words)
	}
	var hosts []Node
	for _, part := range s.beside {
		switch {
		case part.Kind == chat.Picture:
			nodes = append(nodes, picture(part.Image))
		case part.Kind == chat.Other:
			nodes = append(nodes, block("", cmp.Or(part.Text, "An attachment, which can't be shown."))...)
		case !part.Frames:
			hosts = append(hosts, prose(withoutTags(part.Text))...)
		}
	}
	if s.kind == "host" || hosts == nil {
		return append(nodes, hosts...)
	}
	return append(nodes, Node{Kind: "fold", Text: "Added by the host", Children: hosts})
}

var anyTag = regexp.MustCompile(`</?[A-Za-z][\w -]*(?: [\w-]+="[^"]*")* ?/?>`)

func withoutTags(text string) string { return anyTag.ReplaceAllString(text, " ") }

var noticeNames = map[chat.NoticeKind]string{
	chat.Instruction: "Instructions", chat.Passing: "Reminder", chat.Event: "Notice", chat.Summary: "Summary",
	chat.Enclosure: "Attached", chat.Command: "Command", chat.Goal: "Goal",
}

// sayHost names the first thing that the host told its model, and a reminder only if that is all.
func sayHost(parts []chat.Part) (name, text string) {
	const mostRead = 8 * gistLength
	var notices []chat.Notice
	for _, part := range parts {
		if part.Kind == chat.Text {
			notices = append(notices, part.Notices()...)
		}
	}
	if len(notices) > 0 {
		notice := notices[max(slices.IndexFunc(notices, func(n chat.Notice) bool { return n.Kind != chat.Passing }), 0)]
		return noticeNames[notice.Kind], gist(strings.TrimSpace(withoutTags(notice.Text[:min(len(notice.Text), mostRead)])))
	}
	return "", ""
}
