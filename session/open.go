package session

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"reflect"

	"condenser/internal/chat"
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
		t.providerTrims = params.ProviderTrims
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
	if params.WholeModel {
		h.KnownLimit, h.ListsTyped = storedLimit(params.AgentLimit), params.ListsTyped
	}
	if h.Model != before.Model {
		h.Retries = 0
	}
	h.Summary.Title = cmp.Or(excerpt(params.Title, titleLength), h.Summary.Title)
	h.Summary.Source = cmp.Or(params.Source, h.Summary.Source)
	h.Summary.Project, h.Summary.Agent = cmp.Or(h.Summary.Project, params.Project), cmp.Or(h.Summary.Agent, params.Agent)
	if params.Recall != nil {
		h.Recall = *params.Recall
	}
	if err := t.takeFrame(tx, frame{System: params.System, Tools: params.Tools}); err != nil {
		return err
	}
	if h.Summary.Revision > 0 && reflect.DeepEqual(*h, before) {
		return errUnchanged
	}
	return nil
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
