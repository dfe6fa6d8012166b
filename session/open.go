package session

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"

	"condenser/internal/chat"
	"condenser/internal/llm"
	"condenser/internal/tokens"
	"condenser/internal/wire"
	"condenser/session/store"
)

// Open creates a task, or resumes it with any new model, system prompt or tools.
func (m *Manager) Open(params OpenParams) (Status, error) {
	if params.Model.ContextWindow < 0 || params.Model.MaxOutputTokens < 0 {
		return Status{}, errors.New("model.contextWindow and model.maxOutputTokens are token counts: give a positive number, or leave them out")
	}
	for _, raw := range [][]byte{params.System, params.Tools} {
		if err := chat.CheckNesting(raw); err != nil {
			return Status{}, fmt.Errorf("system or tools: %w", err)
		}
	}
	return with(m, params.TaskID, func(t *task) (Status, error) {
		if !t.file.Exists() {
			if err := t.create(params); err != nil {
				return Status{}, err
			}
		}
		if err := t.write(func(tx *store.Tx) error { return t.configure(tx, params) }); err != nil {
			return Status{}, err
		}
		return t.status(), nil
	})
}

func (t *task) create(params OpenParams) error {
	format := params.Format
	if err := format.Check(); err != nil {
		return err
	}
	t.file = t.file.Open(migrations)
	create := t.file.Create
	if params.Source == GatewaySource {
		// Nobody could act on the error, and the agent must go on.
		create = t.file.CreateOrHold
	}
	return create(func(tx *store.Tx) error {
		fresh := head{Instance: rand.Text(), Summary: storedSummary{TaskID: t.id, Format: format, Window: defaultWindow}}
		return errors.Join(tx.Encode(store.Meta, headKey, fresh), tx.Encode(store.Frames, 0, frame{}))
	})
}

func (t *task) configure(tx *store.Tx, params OpenParams) error {
	if params.Format != "" && params.Format != t.format() {
		return fmt.Errorf("task %q holds %s messages, not %s: open it in that format, or use another taskId", t.id, t.format(), params.Format)
	}
	h := &t.head
	before := *h
	if model := params.Model.stored(); model.ID != "" && model.ID != h.Model.ID {
		h.Model, h.Counting, h.Cache = model, counting{}, cacheFacts{}
	} else if params.WholeModel {
		h.Model = model
	} else {
		h.Model.ContextWindow = cmp.Or(model.ContextWindow, h.Model.ContextWindow)
		h.Model.LoggedWindow = cmp.Or(model.LoggedWindow, h.Model.LoggedWindow)
		h.Model.MaxOutputTokens = cmp.Or(model.MaxOutputTokens, h.Model.MaxOutputTokens)
	}
	if h.Model != before.Model {
		h.Retries = 0
	}
	h.Summary.Title = cmp.Or(excerpt(params.Title, titleLength), h.Summary.Title)
	h.Summary.Source = cmp.Or(params.Source, h.Summary.Source)
	if params.Recall != nil {
		h.Recall = *params.Recall
	}
	var stored frame
	tx.Decode(store.Frames, 0, &stored)
	if params.System != nil {
		stored.System = params.System
	}
	if params.Tools != nil {
		stored.Tools = params.Tools
	}
	h.Frame = stored.summarize(h.Frame)
	if h.Frame != before.Frame {
		return tx.Encode(store.Frames, 0, stored)
	}
	if h.Summary.Revision > 0 && h.Model == before.Model && h.Recall == before.Recall && h.Summary == before.Summary {
		return errUnchanged
	}
	return nil
}

// toolOverhead stands for the punctuation with which a provider writes each line of a tool's schema.
const toolOverhead = 1

// summarize counts the frame, unless it reads the same as the known one.
func (f frame) summarize(known frameSummary) frameSummary {
	loaded := llm.LoadedTools(string(f.Tools))
	system, tools := wire.Flatten(string(f.System)), wire.Flatten(loaded)
	summary := frameSummary{Marks: wire.CacheMarks(f.System) + wire.CacheMarks(f.Tools), Recall: bytes.Contains(f.Tools, []byte(ReadTool))}
	if len(loaded) != len(f.Tools) {
		summary.Deferred, summary.DeferredEach = fmt.Sprintf("%.8x", sha256.Sum256(f.Tools)), known.DeferredEach
	}
	if summary.Deferred != known.Deferred {
		summary.DeferredEach = meanDeferred(string(f.Tools), tools)
	}
	if system+tools != "" {
		summary.Digest = fmt.Sprintf("%.8x", sha256.Sum256([]byte(system+"\x00"+tools)))
	}
	summary.System, summary.Tools = known.System, known.Tools
	if summary.Digest != known.Digest {
		summary.System, summary.Tools = tokens.Count(system), tokens.Count(tools)+toolOverhead*strings.Count(tools, "\n")
	}
	return summary
}

// SetPaused pauses or resumes automatic condensing for a task. Resuming also ends an undo's hold.
func (m *Manager) SetPaused(taskID string, paused bool) (Status, error) {
	return m.change(taskID, func(t *task, _ *store.Tx) error {
		t.head.Summary.Paused, t.head.Held = paused, t.head.Held && paused
		if paused && t.job != nil && !t.job.manual {
			t.job.cancel(errVoid)
		}
		return nil
	})
}
