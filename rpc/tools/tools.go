// Package tools is the search and read tools as an agent meets them, through MCP, the protocol or its shell.
//
// tools.json is their one definition: the OpenClaw plugin bundles it, and the VS Code manifest is written from it.
// A call reaches one task and never an abandoned branch. No tool lists tasks or changes one.
package tools

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"condenser/internal/chat"
	"condenser/session"
)

const (
	defaultHits = 6
	// mostHits and longestPage keep one call from filling the window again.
	mostHits    = 50
	longestPage = 40_000
)

//go:embed tools.json
var definitions []byte

// Tool is one tool's definition.
type Tool struct {
	Name        string          `json:"name"`
	Title       string          `json:"title"`
	Description string          `json:"description"`
	InputSchema json.RawMessage `json:"inputSchema"`
}

// Definitions returns every tool.
func Definitions() (all []Tool) {
	if err := json.Unmarshal(definitions, &all); err != nil {
		panic(err) // it is compiled in
	}
	return all
}

// Arguments has those of both tools.
type Arguments struct {
	TaskID string      `json:"taskId"`
	Query  string      `json:"query"`
	Author chat.Author `json:"author"`
	Tool   string      `json:"tool"`
	Range  string      `json:"range"`
	Handle string      `json:"handle"`
	Offset int         `json:"offset"`
	Limit  int         `json:"limit"`
}

// Result is a tool's answer, as text for a model and as the data behind that.
type Result struct {
	Text string `json:"text"`
	Data any    `json:"data"`
}

// Agent is whoever calls the tools.
type Agent struct {
	Tasks *session.Manager
	// Own is its task, if that is known. If not, it names its task, or is handed a ticket.
	Own string
	// Within lists the only tasks that it may reach. With none, it reaches any.
	Within []string
}

// Call runs a tool by its name.
func (a Agent) Call(ctx context.Context, name string, input json.RawMessage) (Result, error) {
	var arguments Arguments
	if err := json.Unmarshal(input, &arguments); err != nil && len(input) > 0 {
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
			return Result{}, fmt.Errorf("%s must not be a JSON %s: see the tool's schema", wrong.Field, wrong.Value)
		}
		return Result{}, errors.New("the arguments must be a JSON object: see the tool's schema")
	}
	switch name {
	case session.SearchTool:
		return a.Search(ctx, arguments)
	case session.ReadTool:
		return a.Read(ctx, arguments)
	}
	return Result{}, fmt.Errorf("there is no tool %q: call %s or %s", name, session.SearchTool, session.ReadTool)
}

// InTask is an agent that reaches one task, and need not name it.
func InTask(tasks *session.Manager, taskID string) Agent {
	return Agent{Tasks: tasks, Own: taskID, Within: []string{taskID}}
}

func (a Agent) task(ctx context.Context, named string) (string, error) {
	switch {
	case named == "" && a.Own == "":
		return "", offerTicket()
	case named == "":
		return a.Own, nil
	case IsTicket(named) && a.Own == "":
		return a.redeem(ctx, named)
	case a.reaches(named):
		return named, nil
	case len(a.Within) == 1 && a.Own != "":
		return "", fmt.Errorf("only task %q can be recalled here: leave the task out", a.Own)
	}
	return "", fmt.Errorf("task %q is none of this run's, so it can't be recalled here: leave the task out", named)
}

func (a Agent) reaches(taskID string) bool {
	return len(a.Within) == 0 || slices.Contains(a.Within, taskID)
}

// Search is condenser_search.
func (a Agent) Search(ctx context.Context, arguments Arguments) (Result, error) {
	taskID, err := a.task(ctx, arguments.TaskID)
	if err != nil {
		return Result{}, err
	}
	found, err := a.Tasks.Search(ctx, session.SearchParams{
		TaskID: taskID, Query: arguments.Query, Author: arguments.Author, Tool: arguments.Tool, Range: arguments.Range,
		Limit: min(cmp.Or(max(arguments.Limit, 0), defaultHits), mostHits),
	})
	return Result{HitsText(found.Hits), found}, err
}

// Read is condenser_read.
func (a Agent) Read(ctx context.Context, arguments Arguments) (Result, error) {
	named, _ := session.SplitHandle("", arguments.Handle)
	taskID, err := a.task(ctx, cmp.Or(arguments.TaskID, named))
	if err != nil {
		return Result{}, err
	}
	page, err := a.Tasks.Read(ctx, session.ReadParams{
		TaskID: taskID, Handle: arguments.Handle, Query: arguments.Query, Offset: arguments.Offset, Limit: min(arguments.Limit, longestPage),
	})
	return Result{pageText(taskID, page), page}, err
}
