package main

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"condenser/session"
	"condenser/session/report"
)

func init() {
	register(newPinCommand)
	register(newUnpinCommand)
}

func newPinCommand(app *app) *cobra.Command {
	command := &cobra.Command{
		Use:     "pin [TASK/]HANDLE | [TASK] --note TEXT",
		Short:   "Keep a message or a note word for word through every condensation",
		Example: "  condenser pin fix-login/m12\n  condenser pin fix-login --note \"Never push to main.\"",
		Args:    arguments(0, 2),
	}
	note := command.Flags().String("note", "", "pin this `TEXT` instead of a message")
	command.RunE = app.withTasks(func(command *cobra.Command, manager *session.Manager, args []string) error {
		args, err := withLastTask(command, manager, args)
		if err != nil {
			return err
		}
		taskID, handle := taskAndHandle(args)
		if *note != "" && len(args) == 1 {
			// A task's id may itself hold a slash.
			if _, err := manager.Status(args[0]); err == nil {
				taskID, handle = args[0], ""
			}
		}
		status, err := manager.Pin(taskID, handle, *note)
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
		return printText(command, "Pinned "+taskID+"/"+handle+remarks+"."+status.PictureCaveat())
	})
	return command
}

func newUnpinCommand(app *app) *cobra.Command {
	return &cobra.Command{
		Use:     "unpin [TASK/]HANDLE",
		Short:   "Remove a pin",
		Example: "  condenser unpin fix-login/p1",
		Args:    arguments(1, 2),
		RunE: app.withTasks(func(command *cobra.Command, manager *session.Manager, args []string) error {
			args, err := withLastTask(command, manager, args)
			if err != nil {
				return err
			}
			taskID, handle := taskAndHandle(args)
			if handle == "" {
				return usageError(command, errors.New("the pin's handle is missing; 'condenser status' lists the pins"))
			}
			if _, err := manager.Unpin(taskID, handle); err != nil {
				return err
			}
			return printText(command, "Unpinned "+taskID+"/"+handle+".")
		}),
	}
}
