package session

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"

	"condenser/condense"
	"condenser/internal/agent/logs"
	"condenser/internal/wire"
	"condenser/session/store"
)

// Import stores a log as a task. With no id it derives one from how the log begins,
// so that importing a log again after it has grown adds only what is new.
func (m *Manager) Import(taskID string, log *logs.Log) (Status, error) {
	if taskID == "" {
		hash := sha256.New()
		for _, raw := range log.Messages[:min(len(log.Messages), importIdentity)] {
			hash.Write(raw)
		}
		agent, _, _ := strings.Cut(strings.ToLower(log.Agent), " ")
		taskID = fmt.Sprintf("%s-%.4x", agent, hash.Sum(nil))
	}
	_, err := m.Open(OpenParams{
		TaskID: taskID, Format: log.Format, Model: Model{ID: log.Model, LoggedWindow: log.Window},
		System: log.System, Tools: log.Tools, Title: condense.Redact(log.Title), Source: log.Agent,
	})
	if err != nil {
		return Status{}, err
	}
	// Unlike Sync it starts no summary: no agent may ever work in this task.
	return reading(m, taskID, func(t *task) (Status, error) {
		if err := t.sync(log.Messages, nil); err != nil {
			return Status{}, err
		}
		return t.status(), nil
	})
}

// importIdentity is how many messages name a log. Agents open with several that are always the same.
const importIdentity = 8

// exported is a task as JSON. The log readers take it back.
type exported struct {
	TaskID string      `json:"taskId"`
	Title  string      `json:"title"`
	Format wire.Format `json:"format"`
	Model  Model       `json:"model"`
	frame
	Messages      []json.RawMessage      `json:"messages"`
	Condensations []exportedCondensation `json:"condensations"`
}

type exportedCondensation struct {
	Condensation
	Text string `json:"text"`
}

// Export writes the current branch's originals and condensations as "json" or "markdown".
func (m *Manager) Export(ctx context.Context, taskID, as string) (string, error) {
	if as != "json" && as != "markdown" {
		return "", fmt.Errorf("cannot export as %q: choose json or markdown", as)
	}
	return with(m, taskID, func(t *task) (string, error) {
		Slow(ctx)
		whole := exported{Condensations: []exportedCondensation{}}
		err := t.read(func(tx *store.Tx) error {
			whole.TaskID, whole.Title, whole.Format, whole.Model = t.id, t.head.Summary.Title, t.format(), t.head.Model.public()
			tx.Decode(store.Frames, 0, &whole.frame)
			if as == "json" {
				whole.Messages = t.originals(tx)
			}
			for _, c := range t.condensations() {
				var stored layer
				tx.Decode(store.Layers, handleNumber(c.Handle, "c"), &stored)
				whole.Condensations = append(whole.Condensations, exportedCondensation{c, stored.Text})
			}
			return nil
		})
		if err != nil {
			return "", err
		}
		if as == "markdown" {
			return t.markdown(ctx, whole)
		}
		var out bytes.Buffer
		encoder := json.NewEncoder(&out)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		err = encoder.Encode(whole)
		return out.String(), err
	})
}

func (t *task) markdown(ctx context.Context, whole exported) (string, error) {
	var out strings.Builder
	title := cmp.Or(whole.Title, excerpt(t.id, titleLength))
	fmt.Fprintf(&out, "# %s %s %[1]s\n\n%[3]d messages.\n", fence(title, 1), title, len(t.branch))
	section := func(heading, text string) {
		fmt.Fprintf(&out, "\n## %s\n\n%stext\n%s\n%[2]s\n", heading, fence(text, 3), text)
	}
	length := 0
	err := t.scanBranch(ctx, func(entry condense.Entry) {
		length++
		section(fmt.Sprintf("%s · %s", entry.Handle, entry.Author()), entry.Plain())
		for _, c := range whole.Condensations {
			if c.Length == length {
				section(fmt.Sprintf("%s · %s, %s → %s", c.Handle, c.Method, Short(c.TokensBefore), Short(c.TokensAfter)), c.Text)
			}
		}
	})
	return out.String(), err
}

// fence returns more backticks than the text has in a row, so that it stays text.
func fence(text string, least int) string {
	run := 0
	for _, r := range text {
		if run++; r != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}
