package session

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"

	"condenser/condense"
	"condenser/internal/agent"
	"condenser/internal/chat"
	"condenser/internal/wire"
	"condenser/session/archive"
	"condenser/session/report"
)

// OpenParams creates or resumes a task. On resuming, what is left out stays as it was.
type OpenParams struct {
	TaskID string          `json:"taskId"`
	Format wire.Format     `json:"format"`
	Model  archive.Model   `json:"model"`
	System json.RawMessage `json:"system,omitempty"`
	Tools  json.RawMessage `json:"tools,omitempty"`
	Title  string          `json:"title,omitempty"`
	Source string          `json:"source,omitempty"`
	// Project is the folder that the agent works in. Agent and Parent are as in archive.Summary. The first of each that is given stays.
	Project string `json:"project,omitempty"`
	Agent   string `json:"agent,omitempty"`
	Parent  string `json:"parent,omitempty"`
	// Recall says that the agent has the search and read tools.
	Recall *bool `json:"recall,omitempty"`

	// From names an earlier task to carry on. It counts the first time that it is given.
	From string `json:"from,omitempty"`

	// profile is the one that the gateway found for the agent.
	profile string
}

// absolutePath matches those of any system.
var absolutePath = regexp.MustCompile(`^(?:[/\\]|\w+:)`)

// Open creates a task, or resumes it with any new model, system prompt or tools.
func (m *Manager) Open(params OpenParams) (_ report.Status, err error) {
	// Clients in different folders would give the same relative path, and so share a project.
	if params.Project != "" && !absolutePath.MatchString(params.Project) {
		return report.Status{}, fmt.Errorf("project is %q, which could be anywhere: give the folder's absolute path", params.Project)
	}
	var legacy *archive.Legacy
	if params.From != "" && !m.Handovers.HasInherited(params.TaskID, params.From) {
		if legacy, err = m.Handovers.Legacy(context.Background(), params.From, params.Project, params.TaskID); err != nil {
			return report.Status{}, err
		}
	}
	return With(m, params.TaskID, func(t *Task) (report.Status, error) {
		s, err := t.Open(archive.MustStore, params, func(c *archive.Change) error {
			m.NoteClient(c)
			c.Inherit(legacy)
			return nil
		})
		if err != nil {
			return report.Status{}, err
		}
		return t.View(s).Status(), nil
	})
}

// Open applies the params, and then more in the same change. The durability is that of making the task.
func (t *Task) Open(durability archive.Durability, params OpenParams, more func(*archive.Change) error) (*archive.Snapshot, error) {
	if params.Model.ContextWindow < 0 || params.Model.MaxOutputTokens < 0 {
		return nil, errors.New("model.contextWindow and model.maxOutputTokens are token counts: give a positive number, or leave them out")
	}
	if err := cmp.Or(chat.CheckNesting(params.System), chat.CheckNesting(params.Tools)); err != nil {
		return nil, fmt.Errorf("system or tools: %w", err)
	}
	if !t.File.Exists() {
		if err := t.File.Create(durability, params.Format); err != nil {
			return nil, err
		}
	}
	return t.Store(archive.MayHold, func(c *archive.Change) error {
		if format := c.Now().Format(); params.Format != "" && params.Format != format && !c.SetFormat(params.Format) {
			return fmt.Errorf("task %q holds %s messages, not %s: open it in that format, or use another taskId", t.id, format, params.Format)
		}
		params.applyTo(c)
		if err := more(c); err != nil {
			return err
		}
		if c.Now().Setup().Model != c.Before().Setup().Model {
			c.Meter().Retries = 0
		}
		return nil
	})
}

func (p OpenParams) applyTo(c *archive.Change) {
	setup, about := c.Now().Setup(), c.Summary()
	if model := &setup.Model; p.Model.ID != "" && p.Model.ID != model.ID {
		*model, c.Meter().Counting, c.Meter().Cache = p.Model, archive.Counting{}, archive.CacheFacts{}
	} else {
		model.ContextWindow = cmp.Or(p.Model.ContextWindow, model.ContextWindow)
		model.LoggedWindow = cmp.Or(p.Model.LoggedWindow, model.LoggedWindow)
		model.MaxOutputTokens = cmp.Or(p.Model.MaxOutputTokens, model.MaxOutputTokens)
	}
	if p.Recall != nil {
		setup.Recall = *p.Recall
	}
	c.SetSetup(setup)
	if p.Source != archive.GatewaySource {
		p.profile = agent.Identify(p.System, p.Agent, p.Source)
	}
	c.NoteProfile(p.profile)
	c.SetPreamble(archive.Preamble{System: p.System, Tools: p.Tools})
	about.Title, about.Source = cmp.Or(condense.Abridge(p.Title, archive.TitleLength), about.Title), cmp.Or(p.Source, about.Source)
	about.Agent, about.Parent = cmp.Or(about.Agent, p.Agent), cmp.Or(about.Parent, p.Parent)
	placeIn(about, p.Project)
}
