package report

import (
	"cmp"
	"context"
	"slices"

	"condenser/condense"
	"condenser/internal/chat"
	"condenser/session/archive"
	"condenser/session/readable"
)

// Outline is a whole task, in short.
type Outline struct {
	Entries       []OutlineEntry `json:"entries"`
	Condensations []Condensation `json:"condensations"`
	// Earlier is what came before the agent's own compaction, and is not in its history any more.
	Earlier []OutlineEntry `json:"earlier,omitempty"`
	Drops   []Drop         `json:"drops,omitempty"`
}

// OutlineEntry is one message, in short.
type OutlineEntry struct {
	Handle        string      `json:"handle"`
	Author        chat.Author `json:"author"`
	Preview       string      `json:"preview"`
	Tokens        int         `json:"tokens"`
	ContextTokens int         `json:"contextTokens"`
	Pinned        bool        `json:"pinned"`
	// Abandoned marks a message that is no part of the current branch's past.
	Abandoned bool      `json:"abandoned,omitempty"`
	Recalled  *Recalled `json:"recalled,omitempty"`
	// Rows is set in a readable outline. A result has none: it is in the row of its call.
	Rows []readable.Row `json:"rows,omitempty"`
	archive.Marks
}

// Recalled is what autoRecall added to a turn.
type Recalled struct {
	Tokens   int               `json:"tokens"`
	Passages []RecalledPassage `json:"passages"`
	// InContext turns false at the next condensation.
	InContext bool `json:"inContext"`
}

// RecalledPassage is an excerpt as the model got it, and where it starts in its message.
type RecalledPassage struct {
	Handle  string `json:"handle"`
	Offset  int    `json:"offset"`
	Excerpt string `json:"excerpt"`
}

// Outline lists the messages and condensations of the current branch, or of the one that ends in a handle.
func (t Task) Outline(ctx context.Context, branch string) (Outline, error) {
	return t.outline(ctx, branch, func(condense.Entry) {})
}

// ReadableOutline is an Outline with each message's rows.
func (t Task) ReadableOutline(ctx context.Context, branch string) (Outline, error) {
	var history []condense.Entry
	outline, err := t.outline(ctx, branch, func(entry condense.Entry) { history = append(history, entry) })
	rows := readable.Rows(history, t.Summary().Folder)
	for _, entries := range [][]OutlineEntry{outline.Earlier, outline.Entries} {
		for at := range entries {
			entries[at].Rows = rows[entries[at].Handle]
		}
	}
	return outline, err
}

func (t Task) outline(ctx context.Context, branch string, visit func(condense.Entry)) (Outline, error) {
	inPast, marksOf := t.InPast(), t.Marks()
	if branch != "" {
		tip := archive.HandleNumber(branch, "m")
		if tip == 0 || tip > t.NodeCount() {
			return Outline{}, t.UnknownHandle(branch, true)
		}
		t.Snapshot = t.EndingIn(tip)
	}
	outline := Outline{Entries: []OutlineEntry{}, Condensations: condensationsOn(t.Snapshot)}
	for _, drop := range t.Drops() {
		outline.Drops = append(outline.Drops, DescribeDrop(drop))
	}
	err := t.WithDropped().Scan(ctx, t.Past(), func(entry condense.Entry) {
		visit(entry)
		number := archive.HandleNumber(entry.Handle, "m")
		short := OutlineEntry{
			Handle: entry.Handle, Author: entry.Author(), Preview: preview(entry), Tokens: entry.Tokens(),
			ContextTokens: t.Node(number).Level, Pinned: t.IsPinned(number), Abandoned: !inPast(number), Recalled: t.recalledFor(number),
			Marks: marksOf(number),
		}
		if t.Holds(number) {
			outline.Entries = append(outline.Entries, short)
		} else {
			outline.Earlier = append(outline.Earlier, short)
		}
	})
	return outline, err
}

func preview(entry condense.Entry) string {
	return condense.Abridge(cmp.Or(entry.Said(chat.Human), entry.Plain()), archive.PreviewLength)
}

// recalledFor is what was last added to the turn in a message, or nil.
func (t Task) recalledFor(number int) *Recalled {
	for _, added := range slices.Backward(t.Additions()) {
		ahead, within := added.Prompt != "" && added.Node == t.Node(number).Parent, added.Prompt == "" && added.Node == number
		if !ahead && !within {
			continue
		}
		if added.Passages == nil {
			return nil
		}
		recalled := &Recalled{Tokens: t.Budget.Scale(added.Tokens), InContext: added.Condensation == t.ActiveNumber() && t.Holds(number)}
		for _, passage := range added.Passages {
			recalled.Passages = append(recalled.Passages, RecalledPassage{passage.Handle(), passage.Offset, passage.Excerpt})
		}
		return recalled
	}
	return nil
}

// Branch is a run of messages that a rewind or an edit left behind.
type Branch struct {
	// Handle is its last message, and names it. It holds Messages of its own, from First on.
	Handle   string `json:"handle"`
	First    string `json:"first"`
	Messages int    `json:"messages"`
	// After is the message that it follows. It is empty for a branch from the very start.
	After string `json:"after,omitempty"`
	// Length is the history's, after a return to it.
	Length  int    `json:"length"`
	Preview string `json:"preview"`
}

// Branches lists the abandoned ones, the newest first. A rewritten message's other versions are none.
func (t Task) Branches(ctx context.Context) ([]Branch, error) {
	branches, depths := []Branch{}, t.Depths()
	var firsts []int
	for _, run := range t.Abandoned() {
		if first, tip := run[0], run[len(run)-1]; t.Node(first).Revises == 0 {
			firsts = append(firsts, first)
			branches = append(branches, Branch{Handle: archive.Handle(tip), First: archive.Handle(first), Messages: len(run), After: t.before(first), Length: depths[tip]})
		}
	}
	at := 0
	err := t.Scan(ctx, firsts, func(entry condense.Entry) {
		branches[at].Preview = preview(entry)
		at++
	})
	return branches, err
}

// before is the handle of the message before a node, if there is one.
func (t Task) before(number int) string { return handleOrNone(t.Node(number).Parent) }

func handleOrNone(number int) string {
	if number != 0 {
		return archive.Handle(number)
	}
	return ""
}
