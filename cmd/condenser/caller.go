package main

import (
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"condenser/gateway/runs"
	"condenser/rpc/tools"
	"condenser/session/recall"
)

// This file answers an agent that recalls through a command. It is kept to its own task and its project's memory, and sees no
// abandoned branch. A command that the user types inside a run is answered in the same way, since the agent reads its output.

func addRunFlag(command *cobra.Command) {
	command.Flags().String("run", os.Getenv(runs.Variable), "answer the agent of the run with this `ID`, and take no other task for its own")
}

func addAgentFlags(command *cobra.Command) {
	command.Flags().Bool("as-agent", false, "answer as an agent's tool does: in pages, and without abandoned branches")
	addRunFlag(command)
}

func (c call) answersAgent() bool { return c.isOn("as-agent") || c.flag("run") != "" }

// agent is the caller of a recall tool. isTyped says that the user has typed the command.
func (c taskCall) agent(isTyped bool) (tools.Agent, error) {
	if c.flag("run") == "" {
		return tools.Agent{Tasks: c.tasks, Caller: recall.Caller{Folder: workingFolder()}}, nil
	}
	record, err := runs.Load(c.tasks.DataDir(), c.flag("run"))
	switch {
	case err != nil:
		return tools.Agent{}, err
	case len(record.Tasks) == 0:
		return tools.Agent{}, errors.New("this run has stored no conversation yet, so there is nothing to recall")
	case record.Main == "" && isTyped:
		return tools.Agent{}, errNoTaskYet
	}
	agent := tools.Agent{Tasks: c.tasks, Caller: recall.Caller{Within: record.Tasks}}
	// The user types in the main conversation. But any of a run's conversations may call a tool, and several may be at work at once.
	if isTyped || len(record.Tasks) == 1 {
		agent.Own = record.Main
	}
	return agent, nil
}

// runTool prints what one of the agent's tools answers.
func (c taskCall) runTool(tool func(tools.Agent, context.Context, tools.Arguments) (tools.Result, error), arguments tools.Arguments) error {
	agent, err := c.agent(!c.isOn("as-agent"))
	if err != nil {
		return err
	}
	result, err := tool(agent, c.Context(), arguments)
	if err != nil {
		return err
	}
	if err := c.printResult(result.Data, result.Text); err != nil || c.isOn("json") {
		return err
	}
	page, _ := result.Data.(recall.Page)
	return c.savePictures(page)
}
