package session

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"condenser/condense"
	"condenser/internal/wire"
	"condenser/session/store"
)

// exported is a whole task as JSON. A log reader takes its current branch, and Import all of it.
type exported struct {
	TaskID string      `json:"taskId"`
	Title  string      `json:"title"`
	Format wire.Format `json:"format"`
	Model  Model       `json:"model"`
	frame
	Pins          []exportedPin          `json:"pins"`
	Checkpoints   []Checkpoint           `json:"checkpoints"`
	Condensations []exportedCondensation `json:"condensations"`
	// The current branch.
	exportedMessages
	// Earlier is what came before the agent's own compaction.
	Earlier  exportedMessages   `json:"earlier,omitzero"`
	Branches []exportedMessages `json:"abandonedBranches,omitempty"`
	Stored   *exportedState     `json:"stored,omitempty"`
}

type exportedMessages struct {
	// After is the message that a branch follows.
	After    string            `json:"after,omitempty"`
	Handles  []string          `json:"handles,omitempty"`
	Messages []json.RawMessage `json:"messages,omitempty"`
}

type exportedPin struct {
	Handle string `json:"handle"`
	Note   string `json:"note,omitempty"`
}

type exportedCondensation struct {
	Condensation
	Abandoned bool   `json:"abandoned,omitempty"`
	Text      string `json:"text"`
}

// exportedState is the rest of the task's file, in the stored format.
type exportedState struct {
	Version int            `json:"version"`
	Head    head           `json:"head"`
	Nodes   []node         `json:"nodes"`
	Records []record       `json:"records"`
	Layers  []layer        `json:"layers"`
	Recalls []storedRecall `json:"recalls,omitempty"`
	// Spellings has the messages of the context that the client last sent otherwise, by node. One that it left out is empty.
	Spellings map[int]string `json:"spellings,omitempty"`
}

// Export writes all of a task as "json" or "markdown".
func (m *Manager) Export(ctx context.Context, taskID, as string) (string, error) {
	if as != "json" && as != "markdown" {
		return "", fmt.Errorf("cannot export as %q: choose json or markdown", as)
	}
	return viewing(ctx, m, taskID, func(t *task) (string, error) {
		whole, err := t.export(ctx)
		if err != nil {
			return "", err
		}
		if as == "markdown" {
			return t.markdown(whole)
		}
		return whole.encode()
	})
}

func (t *task) export(ctx context.Context) (*exported, error) {
	whole := &exported{
		TaskID: t.id, Title: t.head.Summary.Title, Format: t.head.Summary.Format, Model: t.head.Model.public(),
		Pins: []exportedPin{}, Checkpoints: t.status().Checkpoints,
		Stored: &exportedState{Version: store.Version, Head: t.head, Nodes: t.nodes, Records: t.records, Layers: make([]layer, len(t.records))},
	}
	whole.Stored.Head.Lease = nil
	for _, r := range t.recalls {
		whole.Stored.Recalls = append(whole.Stored.Recalls, r.storedRecall)
	}
	for _, pinned := range t.head.Pins {
		whole.Pins = append(whole.Pins, exportedPin{pinned.Handle, pinned.Note})
	}
	err := t.file.View(func(tx *store.Tx) error {
		tx.Decode(store.Frames, 0, &whole.frame)
		for at := range t.records {
			tx.Decode(store.Layers, at+1, &whole.Stored.Layers[at])
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	whole.Condensations = t.exportCondensations(whole.Stored.Layers)

	var raws []json.RawMessage
	err = t.scanUntilCancelled(ctx, numbersBetween(1, len(t.nodes)), func(entry condense.Entry) { raws = append(raws, entry.Raw) })
	if err != nil {
		return nil, err
	}
	whole.Stored.Spellings = map[int]string{}
	for number, sent := range t.live {
		number = t.version(number)
		if sent == nil {
			whole.Stored.Spellings[number] = ""
		} else if !bytes.Equal(sent.Raw, raws[number-1]) {
			whole.Stored.Spellings[number] = string(sent.Raw)
		}
	}
	collect := func(numbers []int) (some exportedMessages) {
		for _, number := range numbers {
			some.Messages = append(some.Messages, raws[number-1])
		}
		some.Handles = messageHandles(numbers)
		return some
	}
	whole.exportedMessages, whole.Earlier = collect(t.branch), collect(slices.DeleteFunc(slices.Clone(t.past()), t.holds))
	for _, run := range t.abandonedRuns() {
		branch := collect(run)
		if parent := t.node(run[0]).Parent; parent != 0 {
			branch.After = messageHandle(parent)
		}
		whole.Branches = append(whole.Branches, branch)
	}
	return whole, nil
}

func (t *task) exportCondensations(layers []layer) []exportedCondensation {
	list := []exportedCondensation{}
	inForce, inPast := t.inForce(), among(t.past())
	for at := range t.records {
		r := &t.records[at]
		one := exportedCondensation{Condensation: r.public(t.id), Text: layers[at].Text}
		if !slices.Contains(inForce, r) {
			one.Undone = t.holds(r.Tip) || slices.Contains(t.head.Undone, at+1)
			one.Abandoned = !inPast(r.Tip)
		}
		list = append(list, one)
	}
	return list
}

// encode writes each message byte for byte as it came, which an encoder would not do.
func (e exported) encode() (string, error) {
	current, earlier, branches, stored := e.exportedMessages, e.Earlier, e.Branches, e.Stored
	e.exportedMessages, e.Earlier, e.Branches, e.Stored = exportedMessages{}, exportedMessages{}, nil, nil
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(e); err != nil {
		return "", err
	}
	out.Truncate(out.Len() - len("\n}\n"))
	out.WriteString(",\n  " + current.fields("  "))
	if len(earlier.Messages) > 0 {
		out.WriteString(",\n  \"earlier\": {\n    " + earlier.fields("    ") + "\n  }")
	}
	out.WriteString(",\n  \"abandonedBranches\": [")
	for at, branch := range branches {
		if at > 0 {
			out.WriteString(", ")
		}
		out.WriteString("{\n    " + branch.fields("    ") + "\n  }")
	}
	out.WriteString("],\n  \"stored\": ")
	encoder.SetIndent("", "")
	err := encoder.Encode(stored)
	return out.String() + "}\n", err
}

func (m exportedMessages) fields(indent string) string {
	var out strings.Builder
	if m.After != "" {
		fmt.Fprintf(&out, "\"after\": %q,\n%s", m.After, indent)
	}
	handles, _ := json.Marshal(append([]string{}, m.Handles...))
	fmt.Fprintf(&out, "\"handles\": %s,\n%s\"messages\": [", handles, indent)
	for at, raw := range m.Messages {
		if at > 0 {
			out.WriteByte(',')
		}
		fmt.Fprintf(&out, "\n%s  %s", indent, raw)
	}
	return out.String() + "\n" + indent + "]"
}
