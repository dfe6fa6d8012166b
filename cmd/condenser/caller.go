package main

import (
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"condenser/gateway/runs"
	"condenser/rpc/tools"
	"condenser/session"
	"condenser/session/recall"
)

// caller is who recalls: the user, or an agent, which is kept to its own task and its project's memory, and sees no abandoned branch.
type caller struct {
	// asAgent is unset for a command that is typed inside a run. That is answered as an agent is, since the agent reads its output.
	asAgent bool
	// task and run each say which tasks are the agent's.
	task, run string
	// saveTo is where the pictures go that are read.
	saveTo string
}

func (c *caller) addRunFlag(command *cobra.Command) {
	command.Flags().StringVar(&c.run, "run", os.Getenv(runs.Variable), "answer the agent of the run with this `ID`, and take no other task for its own")
}

func callerFlags(command *cobra.Command) *caller {
	c := &caller{}
	command.Flags().BoolVar(&c.asAgent, "as-agent", false, "answer as an agent's tool does: in pages, and without abandoned branches")
	c.addRunFlag(command)
	return c
}

func (c *caller) isAgent() bool { return c.asAgent || c.run != "" }

func (c *caller) agent(manager *session.Manager) (tools.Agent, error) {
	switch {
	case c.task != "":
		return tools.InTask(manager, c.task), nil
	case c.run == "":
		folder, _ := os.Getwd() // without it, a call must name its task
		return tools.Agent{Tasks: manager, Folder: folder}, nil
	}
	record, err := runs.Load(manager.DataDir(), c.run)
	switch {
	case err != nil:
		return tools.Agent{}, err
	case len(record.Tasks) == 0:
		return tools.Agent{}, errors.New("this run has stored no conversation yet, so there is nothing to recall")
	case record.Main == "" && !c.asAgent:
		return tools.Agent{}, errNoTaskYet
	}
	agent := tools.Agent{Tasks: manager, Within: record.Tasks}
	// The user types in the main conversation. But any of a run's conversations may call a tool, and several may be at work at once.
	if !c.asAgent || len(record.Tasks) == 1 {
		agent.Own = record.Main
	}
	return agent, nil
}

type recallTool func(tools.Agent, context.Context, tools.Arguments) (tools.Result, error)

// print runs one of the agent's tools.
func (c *caller) print(command *cobra.Command, manager *session.Manager, asJSON bool, tool recallTool, arguments tools.Arguments) error {
	agent, err := c.agent(manager)
	if err != nil {
		return err
	}
	result, err := tool(agent, command.Context(), arguments)
	if err != nil {
		return err
	}
	if asJSON {
		return printJSON(command, result.Data)
	}
	if err := printText(command, result.Text); err != nil {
		return err
	}
	page, _ := result.Data.(recall.Page)
	return savePictures(command, page, c.saveTo)
}
