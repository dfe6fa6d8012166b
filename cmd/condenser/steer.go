package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"condenser/session/report"
)

func init() {
	register(newUndoCommand)
	register(newPauseCommand)
	register(newResumeCommand)
	register(newHandoffCommand)
}

func newSteeringCommand(app *app, name, short string, run func(*cobra.Command, target) error) *cobra.Command {
	return &cobra.Command{
		Use: name + " [TASK]", Short: short, Long: short + ".\nWithout TASK, it takes the one last run in this folder.",
		Args: arguments(0, 1), RunE: app.withTarget(run),
	}
}

func newUndoCommand(app *app) *cobra.Command {
	return newSteeringCommand(app, "undo", "Take back a task's last condensation", func(command *cobra.Command, t target) error {
		status, err := t.manager.Undo(t.taskID)
		if err != nil {
			return err
		}
		return printText(command, fmt.Sprintf("%s: Undone. The context has %s tokens, and is condensed again only when it no longer fits, or after 'condenser resume'.",
			label(status), report.Short(status.Tokens)))
	})
}

func newPauseCommand(app *app) *cobra.Command {
	return newSteeringCommand(app, "pause", "Pause automatic condensing for a task", func(command *cobra.Command, t target) error {
		status, err := t.manager.SetPaused(t.taskID, true)
		if err != nil {
			return err
		}
		meanwhile := "A request that would not fit loses its oldest messages."
		if status.Hosted != nil {
			meanwhile = "The agent compacts as it would alone."
		}
		return printText(command, label(status)+": Paused until 'condenser resume'. "+meanwhile)
	})
}

func newResumeCommand(app *app) *cobra.Command {
	return newSteeringCommand(app, "resume", "Resume automatic condensing after a pause or an undo", func(command *cobra.Command, t target) error {
		status, err := t.manager.SetPaused(t.taskID, false)
		if err != nil {
			return err
		}
		return printText(command, fmt.Sprintf("%s: Resumed. Condensing: %s.", label(status), status.Policy()))
	})
}

func newHandoffCommand(app *app) *cobra.Command {
	command := newSteeringCommand(app, "handoff", "Print a task as condensed text for a fresh chat", func(command *cobra.Command, t target) error {
		status, err := t.manager.Status(t.taskID)
		if err != nil {
			return err
		}
		text, err := t.manager.Handoff(command.Context(), t.taskID)
		if err != nil {
			return err
		}
		notice(command, "%s: Handed off. Give this text to a fresh chat, in any agent.", label(status))
		return printText(command, text)
	})
	command.Example = "  condenser handoff > handoff.md"
	return command
}
