package main

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"condenser/internal/repository"
	"condenser/session/projects"
	"condenser/session/report"
)

func newProjectCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "project",
		Short: "Show what a new task in this project is told, pin to it, or keep a task out",
		Long: `Show exactly what a new task is told while projectMemory is on: the project's pins, and where its latest tasks stopped.
The project is the repository that you are in, with all its worktrees, or else this folder.`,
		Example: `  condenser project
  condenser project pin "Amounts are integers, in cents."
  condenser project private fix-login`,
		Args: arguments(0, 0),
	}
	command.RunE = withTasks(func(c taskCall) error {
		project, err := c.tasks.Projects.Show(c.Context(), here())
		if err != nil {
			return err
		}
		if c.isOn("json") {
			return c.printJSON(project)
		}
		if c.notice("%s", project.Heading()); project.Briefing == "" {
			return nil
		}
		return c.print(project.Briefing)
	})
	command.AddCommand(newProjectPinCommand(), newProjectUnpinCommand(),
		newPrivacyCommand("private", "Keep a task out of its project's memory", true),
		newPrivacyCommand("share", "Let a private task into its project's memory again", false))
	return withJSON(command)
}

func newProjectPinCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "pin NOTE... | --from [TASK/]HANDLE",
		Short:   "Give every task in this project a note",
		Example: "  condenser project pin Never push to main.\n  condenser project pin --from fix-login/m12",
	}
	from := command.Flags().String("from", "", "pin the words of this message or pin, such as fix-login/m12, to its task's project")
	command.Args = func(command *cobra.Command, args []string) error {
		if *from != "" {
			return arguments(0, 0)(command, args)
		}
		return arguments(1, anyNumber)(command, args)
	}
	command.RunE = withTasks(func(c taskCall) error {
		pin := projects.PinParams{ProjectParams: here(), Note: strings.Join(c.args, " ")}
		if *from != "" {
			taskID, handle, err := c.locate(*from)
			if err != nil {
				return err
			}
			pin.Project, pin.TaskID, pin.Handle = "", taskID, handle
		}
		project, err := c.tasks.Projects.Pin(c.Context(), pin)
		if err != nil {
			return err
		}
		return c.print(project.PinList())
	})
	return command
}

func newProjectUnpinCommand() *cobra.Command {
	return &cobra.Command{
		Use: "unpin HANDLE", Short: "Remove one of this project's pins", Example: "  condenser project unpin pp1", Args: arguments(1, 1),
		RunE: withTasks(func(c taskCall) error {
			project, err := c.tasks.Projects.Unpin(c.Context(), here(), c.args[0])
			if err != nil {
				return err
			}
			return c.print(project.PinList())
		}),
	}
}

func newPrivacyCommand(name, short string, isPrivate bool) *cobra.Command {
	return &cobra.Command{
		Use: name + " [TASK]", Short: short, Args: arguments(0, 1),
		RunE: withTasks(func(c taskCall) error {
			found, err := c.target()
			if err != nil {
				return err
			}
			others, err := c.tasks.SetPrivate(found.taskID, isPrivate)
			if err != nil {
				return err
			}
			return c.print(report.Privacy(found.taskID, isPrivate, others))
		}),
	}
}

// here names the project that the user is in.
func here() projects.ProjectParams { return projects.ProjectParams{Project: workingFolder()} }

func currentProject() string { return repository.Root(workingFolder()) }

// workingFolder is empty if the user's folder has gone.
func workingFolder() string {
	folder, _ := os.Getwd()
	return folder
}

// projectName is short enough for a table.
func projectName(root string) string {
	if root == "" {
		return "-"
	}
	return clip(filepath.Base(root), 24)
}
