package report

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"condenser/internal/wire"
	"condenser/session/archive"
)

// exported is a whole task as JSON. A log reader takes its current branch, and Import all of it.
type exported struct {
	TaskID string        `json:"taskId"`
	Title  string        `json:"title"`
	Format wire.Format   `json:"format"`
	Model  archive.Model `json:"model"`
	archive.Preamble
	Pins          []exportedPin          `json:"pins"`
	Checkpoints   []Checkpoint           `json:"checkpoints"`
	Condensations []exportedCondensation `json:"condensations"`
	// The current branch.
	exportedMessages
	// Earlier is what came before the agent's own compaction.
	Earlier  exportedMessages   `json:"earlier,omitzero"`
	Branches []exportedMessages `json:"abandonedBranches,omitempty"`
	Stored   *archive.Contents  `json:"stored,omitempty"`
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

// Export writes all of a task as "json" or "markdown".
func (t Task) Export(ctx context.Context, as string) (string, error) {
	if as != "json" && as != "markdown" {
		return "", fmt.Errorf("cannot export as %q: choose json or markdown", as)
	}
	stored, err := t.Contents(ctx)
	if err != nil {
		return "", err
	}
	whole := &exported{
		TaskID: t.ID(), Title: t.Summary().Title, Format: t.Format(), Model: t.Setup().Model, Preamble: stored.Preamble,
		Pins: []exportedPin{}, Checkpoints: t.checkpoints(), Condensations: t.exportCondensations(stored.Layers), Stored: stored,
	}
	for _, pin := range t.AllPins() {
		whole.Pins = append(whole.Pins, exportedPin{pin.Handle, pin.Note})
	}
	collect := func(after string, numbers []int) exportedMessages {
		some := exportedMessages{After: after, Handles: archive.Handles(numbers)}
		for _, number := range numbers {
			some.Messages = append(some.Messages, stored.Originals[number])
		}
		return some
	}
	whole.exportedMessages, whole.Earlier = collect("", t.Branch()), collect("", slices.DeleteFunc(slices.Clone(t.Past()), t.Holds))
	for _, run := range t.Abandoned() {
		whole.Branches = append(whole.Branches, collect(t.before(run[0]), run))
	}
	if as == "markdown" {
		return t.markdown(whole)
	}
	return whole.encode()
}

func (t Task) exportCondensations(layers []archive.Layer) []exportedCondensation {
	list := []exportedCondensation{}
	inForce, inPast := t.InForce(), t.InPast()
	for at, layer := range layers {
		made := t.Condensation(at + 1)
		one := exportedCondensation{Condensation: Describe(t.ID(), made), Text: layer.Text}
		if !slices.Contains(inForce, made) {
			one.Undone, one.Abandoned = t.Holds(made.Tip) || t.IsUndone(at+1), !inPast(made.Tip)
		}
		list = append(list, one)
	}
	return list
}

// ReadExport returns the task in an export, checked and ready to be restored.
func ReadExport(document []byte) (*archive.Contents, error) {
	var whole exported
	if err := json.Unmarshal(document, &whole); err != nil {
		return nil, err
	}
	stored := whole.Stored
	if stored == nil || stored.Version != archive.Version {
		return nil, errors.New("it is in the format of another release")
	}
	summary := &stored.Head.Summary
	summary.TaskID, summary.Title, summary.Format = whole.TaskID, whole.Title, whole.Format
	stored.Preamble, stored.Originals = whole.Preamble, map[int]json.RawMessage{}
	for _, some := range append([]exportedMessages{whole.exportedMessages, whole.Earlier}, whole.Branches...) {
		if len(some.Handles) != len(some.Messages) {
			return nil, fmt.Errorf("it has %d handles for %d messages", len(some.Handles), len(some.Messages))
		}
		for at, handle := range some.Handles {
			stored.Originals[archive.HandleNumber(handle, "m")] = some.Messages[at]
		}
	}
	return stored, stored.Verify()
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
