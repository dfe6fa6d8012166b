package main

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"condenser/internal/repository"
	"condenser/session"
	"condenser/session/projects"
	"condenser/session/report"
)

func init() { register(newProjectCommand) }

func newProjectCommand(app *app) *cobra.Command {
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
	asJSON := jsonFlag(command)
	command.RunE = app.inProject(func(command *cobra.Command, manager *session.Manager, here projects.ProjectParams, _ []string) error {
		project, err := manager.Projects.Show(command.Context(), here)
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(command, project)
		}
		if notice(command, "%s", project.Heading()); project.Briefing == "" {
			return nil
		}
		return printText(command, project.Briefing)
	})
	command.AddCommand(newProjectPinCommand(app), newProjectUnpinCommand(app),
		newPrivacyCommand(app, "private", "Keep a task out of its project's memory", true),
		newPrivacyCommand(app, "share", "Let a private task into its project's memory again", false))
	return command
}

func newProjectPinCommand(app *app) *cobra.Command {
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
	command.RunE = app.inProject(func(command *cobra.Command, manager *session.Manager, here projects.ProjectParams, args []string) error {
		pin := projects.PinParams{ProjectParams: here, Note: strings.Join(args, " ")}
		if *from != "" {
			named, err := withLastTask(command, manager, []string{*from})
			if err != nil {
				return err
			}
			pin.Project = ""
			pin.TaskID, pin.Handle = taskAndHandle(named)
		}
		project, err := manager.Projects.Pin(command.Context(), pin)
		if err != nil {
			return err
		}
		return printText(command, project.PinList())
	})
	return command
}

func newProjectUnpinCommand(app *app) *cobra.Command {
	return &cobra.Command{
		Use: "unpin HANDLE", Short: "Remove one of this project's pins", Example: "  condenser project unpin pp1", Args: arguments(1, 1),
		RunE: app.inProject(func(command *cobra.Command, manager *session.Manager, here projects.ProjectParams, args []string) error {
			project, err := manager.Projects.Unpin(command.Context(), here, args[0])
			if err != nil {
				return err
			}
			return printText(command, project.PinList())
		}),
	}
}

func newPrivacyCommand(app *app, name, short string, isPrivate bool) *cobra.Command {
	return &cobra.Command{
		Use: name + " [TASK]", Short: short, Args: arguments(0, 1),
		RunE: app.withTasks(func(command *cobra.Command, manager *session.Manager, args []string) error {
			found, err := findTarget(manager, args)
			if err == nil {
				err = manager.SetPrivate(found.taskID, isPrivate)
			}
			if err != nil {
				return err
			}
			return printText(command, report.Privacy(found.taskID, isPrivate))
		}),
	}
}

// inProject makes the RunE of a command that works on the project that the user is in.
func (a *app) inProject(run func(*cobra.Command, *session.Manager, projects.ProjectParams, []string) error) func(*cobra.Command, []string) error {
	return a.withTasks(func(command *cobra.Command, manager *session.Manager, args []string) error {
		folder, err := os.Getwd()
		if err != nil {
			return err
		}
		return run(command, manager, projects.ProjectParams{Project: folder}, args)
	})
}

// currentProject is the one that the user is in, or empty if their folder has gone.
func currentProject() string {
	folder, _ := os.Getwd()
	return repository.Root(folder)
}

// projectName is short enough for a table.
func projectName(root string) string {
	if root == "" {
		return "-"
	}
	return clip(filepath.Base(root), 24)
}
