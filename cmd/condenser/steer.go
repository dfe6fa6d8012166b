package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"condenser/session/report"
)

func newSteeringCommand(name, short string, run func(taskCall, target) error) *cobra.Command {
	return &cobra.Command{
		Use: name + " [TASK]", Short: short, Long: short + ".\nWithout TASK, it takes the one last run in this folder.", Args: arguments(0, 1),
		RunE: withTasks(func(c taskCall) error {
			found, err := c.target()
			if err != nil {
				return err
			}
			if found.run.Observing {
				return errors.New("that run only observes, so it can't be steered: start the agent again without --observe")
			}
			if err := run(c, found); err != nil {
				return fmt.Errorf("%s: %w", found.taskID, err)
			}
			return nil
		}),
	}
}

// label names a task for the user.
func label(status report.Status) string {
	status.Title = clip(status.Title, 40)
	return report.Named(status.Summary)
}

func newUndoCommand() *cobra.Command {
	return newSteeringCommand("undo", "Take back a task's last condensation", func(c taskCall, t target) error {
		status, err := c.tasks.Undo(t.taskID)
		if err != nil {
			return err
		}
		return c.print(fmt.Sprintf("%s: Undone. The context has %s tokens, and is condensed again only when it no longer fits, or after 'condenser resume'.",
			label(status), report.Short(status.Tokens)))
	})
}

func newPauseCommand() *cobra.Command {
	return newSteeringCommand("pause", "Pause automatic condensing for a task", func(c taskCall, t target) error {
		status, err := c.tasks.SetPaused(t.taskID, true)
		if err != nil {
			return err
		}
		meanwhile := "A request that would not fit loses its oldest messages."
		if status.Hosted != nil {
			meanwhile = "The agent compacts as it would alone."
		}
		return c.print(label(status) + ": Paused until 'condenser resume'. " + meanwhile)
	})
}

func newResumeCommand() *cobra.Command {
	return newSteeringCommand("resume", "Resume automatic condensing after a pause or an undo", func(c taskCall, t target) error {
		status, err := c.tasks.SetPaused(t.taskID, false)
		if err != nil {
			return err
		}
		return c.print(fmt.Sprintf("%s: Resumed. Condensing: %s.", label(status), status.Policy()))
	})
}

func newHandoffCommand() *cobra.Command {
	command := newSteeringCommand("handoff", "Print a task as condensed text for a fresh chat", func(c taskCall, t target) error {
		status, err := c.tasks.Status(t.taskID)
		if err != nil {
			return err
		}
		text, err := c.tasks.Handoff(c.Context(), t.taskID)
		if err != nil {
			return err
		}
		c.notice("%s: Handed off. Give this text to a fresh chat, in any agent.", label(status))
		return c.print(text)
	})
	command.Example = "  condenser handoff > handoff.md"
	return command
}
