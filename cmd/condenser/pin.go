package main

import (
	"slices"

	"github.com/spf13/cobra"

	"condenser/session/report"
)

func newPinCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "pin [TASK/]HANDLE | [TASK] --note TEXT",
		Short:   "Keep a message or a note word for word through every condensation",
		Example: "  condenser pin fix-login/m12\n  condenser pin fix-login --note \"Never push to main.\"",
		Args:    arguments(0, 2),
	}
	note := command.Flags().String("note", "", "pin this `TEXT` instead of a message")
	command.RunE = withHandle(func(c taskCall, taskID, handle string) error {
		status, err := c.tasks.Pin(taskID, handle, *note)
		if err != nil {
			return err
		}
		if handle == "" {
			handle = status.Pins[len(status.Pins)-1].Handle
		}
		var remarks string
		if at := slices.IndexFunc(status.Pins, func(pin report.Pin) bool { return pin.Handle == handle }); at >= 0 {
			remarks = status.Pins[at].Remarks()
		}
		return c.print("Pinned " + taskID + "/" + handle + remarks + "." + status.PictureCaveat())
	})
	return command
}

func newUnpinCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "unpin [TASK/]HANDLE",
		Short:   "Remove a pin",
		Example: "  condenser unpin fix-login/p1",
		Args:    arguments(1, 2),
		RunE: withHandle(func(c taskCall, taskID, handle string) error {
			if handle == "" {
				return c.misuse("the pin's handle is missing; 'condenser status' lists the pins")
			}
			if _, err := c.tasks.Unpin(taskID, handle); err != nil {
				return err
			}
			return c.print("Unpinned " + taskID + "/" + handle + ".")
		}),
	}
}
