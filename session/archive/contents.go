package archive

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"condenser/condense"
	"condenser/session/archive/internal/store"
)

// Contents is all of a task's file, for an export and for restoring one. An export holds Preamble and Originals in a form of its own.
type Contents struct {
	Version       int            `json:"version"`
	Head          head           `json:"head"`
	Nodes         []Node         `json:"nodes"`
	Condensations []Condensation `json:"records"`
	Layers        []Layer        `json:"layers"`
	Additions     []Addition     `json:"recalls,omitempty"`
	Chapters      []Chapter      `json:"chapters,omitempty"`
	// Spellings has the messages of the context that the client last sent otherwise, by node. One that it left out is empty.
	Spellings map[int]string `json:"spellings,omitempty"`

	Preamble Preamble `json:"-"`
	// Originals holds each node's message, by number.
	Originals map[int]json.RawMessage `json:"-"`
	// Edited lists the nodes whose messages Verify found changed.
	Edited []int `json:"-"`
}

// Contents reads the whole file.
func (s *Snapshot) Contents(ctx context.Context) (*Contents, error) {
	all := &Contents{
		Version: Version, Head: s.head, Nodes: s.nodes, Condensations: s.condensations, Additions: s.additions, Chapters: s.chapters,
		Spellings: map[int]string{}, Originals: map[int]json.RawMessage{},
	}
	all.Head.forgetProcesses()
	err := s.read(func(tx *store.Tx) {
		tx.Decode(store.Frames, 0, &all.Preamble)
		all.Layers = loadRest(tx, store.Layers, []Layer{}, len(s.condensations))
	})
	if err == nil {
		err = s.WithDropped().Scan(ctx, NumbersBetween(1, len(s.nodes)), func(entry condense.Entry) { all.Originals[len(all.Originals)+1] = entry.Raw })
	}
	for number, sent := range s.kept {
		if number = s.head.version(number); sent == nil {
			all.Spellings[number] = ""
		} else if !bytes.Equal(sent.Raw, all.Originals[number]) {
			all.Spellings[number] = string(sent.Raw)
		}
	}
	return all, err
}

// forgetProcesses drops what names a process, its socket or its settings file. No copy of a task is served by those, and no export may choose them.
func (h *head) forgetProcesses() { h.Lease, h.Serving, h.Origin = nil, Serving{}, nil }

// IsCopyOf goes by the revision, which a restored task keeps until it changes, and by what a user may have edited in an export.
func (all *Contents) IsCopyOf(other *Contents) bool {
	sameNode := func(a, b Node) bool { return a.Parent == b.Parent && bytes.Equal(a.Identity, b.Identity) }
	return all.Head.Summary.Revision == other.Head.Summary.Revision && slices.Equal(all.Head.Pins, other.Head.Pins) &&
		slices.EqualFunc(all.Nodes, other.Nodes, sameNode) && bytes.Equal(all.wording(), other.wording())
}

// wording encodes the parts that hold words, other than messages and pins.
func (all *Contents) wording() []byte {
	parts := Contents{Head: head{tree: tree{Checkpoints: all.Head.Checkpoints, Drops: all.Head.Drops}}, Additions: all.Additions, Chapters: all.Chapters}
	parts.Layers = append(parts.Layers, all.Layers...) // none is nil, however it was read
	encoded, _ := json.Marshal(parts)                  // it has been encoded before
	return encoded
}

// Verify believes nothing that can be worked out again, as an export may have been edited.
func (all *Contents) Verify() error {
	format := all.Head.Summary.Format
	if err := format.Check(); err != nil {
		return err
	}
	for at := range all.Nodes {
		n := &all.Nodes[at]
		if err := n.formatIn(format).Check(); err != nil {
			return fmt.Errorf("%s: %w", Handle(at+1), err)
		}
		message, err := n.formatIn(format).Parse(all.Originals[at+1])
		if err != nil {
			return fmt.Errorf("%s: %w", Handle(at+1), err)
		}
		if stored := slices.Clone(n.Identity); n.Erased == "" {
			if n.identify(message); !bytes.Equal(n.Identity, stored) {
				all.Edited = append(all.Edited, at+1)
				delete(all.Spellings, at+1)
			}
		}
		n.Role, n.Size = message.Role, message.Size()
	}
	for number, spelling := range all.Spellings {
		if _, err := format.Parse([]byte(spelling)); err != nil && spelling != "" {
			return fmt.Errorf("%s as it was last sent: %w", Handle(number), err)
		}
	}
	return all.verifyNumbers()
}

// verifyNumbers refuses numbers that point at nothing, or in a circle.
func (all *Contents) verifyNumbers() error {
	upTo := func(most int, numbers ...int) bool { return slices.Min(numbers) >= 0 && slices.Max(numbers) <= most }
	nodes, made, h := len(all.Nodes), len(all.Condensations), &all.Head
	sound := h.NodeCount == nodes && h.CondensationCount == made && len(all.Layers) == made && h.AdditionCount == len(all.Additions)
	for at, n := range all.Nodes {
		sound = sound && upTo(at, n.Parent, n.Continues, n.Revises)
	}
	sound = sound && h.ChapterCount == len(all.Chapters)
	for _, chapter := range all.Chapters {
		sound = sound && upTo(nodes, chapter.Last) && upTo(chapter.Last-1, chapter.First-1)
	}
	if !sound {
		return errors.New("its messages, chapters or condensations are not all there")
	}
	depths := depthsOf(all.Nodes)
	for at, c := range all.Condensations {
		sound = sound && upTo(at, c.Previous) && upTo(nodes, c.Covers, c.Tip) &&
			upTo(depths[c.Covers], c.Cut, all.Layers[at].Cut, all.Layers[at].Opening.Length, all.Layers[at].Narrated)
	}
	// The head and each departure name a place as a checkpoint does.
	places := append([]Checkpoint{{Tip: h.Tip, Condensation: h.Active, Rewritten: h.Rewritten}}, h.Checkpoints...)
	for _, left := range h.Departures {
		places = append(places, Checkpoint{Tip: left.Tip, Condensation: left.Condensation})
	}
	for _, place := range places {
		sound = sound && upTo(nodes, place.Tip) && upTo(made, place.Condensation) && all.applies(place)
		for number, now := range place.Rewritten {
			sound = sound && upTo(nodes-1, number-1, now.Node-1)
		}
	}
	for _, handover := range h.Handovers {
		sound = sound && upTo(nodes, handover.Last, handover.ToldAfter)
	}
	for _, pin := range h.Pins {
		sound = sound && upTo(nodes, pin.Node) && (pin.Node == 0) == (pin.Note != "")
	}
	for _, drop := range h.Drops {
		sound = sound && upTo(len(all.Chapters), drop.Chapters) && upTo(len(all.Additions), drop.Additions) && (len(drop.Nodes) > 0 || (!drop.isOfMessage() && drop.Line != ""))
		for _, number := range drop.Nodes {
			sound = sound && upTo(nodes-1, number-1)
		}
	}
	if !sound {
		return errors.New("a condensation, checkpoint, drop or pin names what it doesn't hold")
	}
	return nil
}

// applies reports whether a place's branch holds what its condensation covers.
func (all *Contents) applies(place Checkpoint) bool {
	if place.Condensation == 0 {
		return true
	}
	at, covers := place.Tip, all.Condensations[place.Condensation-1].Covers
	for at > covers {
		at = all.Nodes[at-1].Parent
	}
	return at == covers
}

// Restore writes a task that doesn't exist.
func (t *Task) Restore(all *Contents) (*Snapshot, error) {
	h := all.Head
	h.Instance, h.Draft = rand.Text(), nil
	h.forgetProcesses()
	h.Summary.TaskID, h.Summary.Title = t.id, condense.Abridge(condense.Redact(h.Summary.Title), TitleLength)
	h.Restored = new(h.progress())
	// Pruning goes by this time, and must not take what was only just imported.
	h.Summary.UpdatedAt = time.Now().UTC()
	t.Reset()
	t.markIfPrivate(h.Summary)
	err := t.file.File.Create(func(tx *store.Tx) {
		tx.Encode(store.Meta, headKey, h)
		tx.Encode(store.Frames, 0, all.Preamble)
		storeRest(tx, store.Nodes, all.Nodes, 0)
		storeRest(tx, store.Records, all.Condensations, 0)
		storeRest(tx, store.Layers, all.Layers, 0)
		storeRest(tx, store.Recalls, all.Additions, 0)
		storeRest(tx, store.Chapters, all.Chapters, 0)
		for at := range all.Nodes {
			tx.Put(store.Originals, at+1, all.Originals[at+1])
		}
		for number, spelling := range all.Spellings {
			tx.Put(store.Spellings, number, difference(all.Originals[number], []byte(spelling)))
		}
	})
	if err != nil {
		return nil, err
	}
	restored, err := t.Read()
	if err == nil && restored.head.Instance != h.Instance {
		return nil, fmt.Errorf("task %q was made by another program meanwhile: import again", t.id)
	}
	return restored, err
}
