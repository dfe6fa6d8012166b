package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"condenser/internal/agent/logs"
	"condenser/internal/repository"
	"condenser/session"
	"condenser/session/importer"
)

// projectImport takes in the logs of one project, and counts what became of them.
type projectImport struct {
	command *cobra.Command
	manager *session.Manager

	Project string `json:"project"`
	// Tasks holds the logs that were imported. Archived counts those that a plugin or a run had stored already.
	Tasks    []string `json:"tasks"`
	Archived int      `json:"archived"`
	Problems []string `json:"problems"`
}

func importProject(command *cobra.Command, manager *session.Manager, args []string, asJSON bool) error {
	folder, err := filepath.Abs(append(args, ".")[0])
	if err != nil {
		return err
	}
	if info, err := os.Stat(folder); len(args) > 1 || (err == nil && !info.IsDir()) {
		return usageError(command, errors.New("--project takes one folder, or none for the one that you are in"))
	}
	job := &projectImport{command: command, manager: manager, Project: repository.Root(folder), Tasks: []string{}, Problems: []string{}}
	all := logs.FindAll()
	own := job.choose(all)
	for at, found := range own {
		if command.Context().Err() != nil {
			break
		}
		job.take(found, fmt.Sprintf("%d/%d", at+1, len(own)))
	}
	if command.Context().Err() != nil {
		return fmt.Errorf("%w after %s: run it again for the rest", errInterrupted, plural(len(job.Tasks), "log"))
	}
	if err := job.report(len(all), asJSON); err != nil || len(job.Problems) == 0 {
		return err
	}
	return fmt.Errorf("%s could not be imported, for the reasons above", plural(len(job.Problems), "log"))
}

// choose gives the project's logs, the oldest first, so that a parent comes before its sub-agents.
func (p *projectImport) choose(all []logs.Found) (own []logs.Found) {
	progress, looked := p.command.ErrOrStderr(), 0
	for _, found := range slices.Backward(all) {
		if looked++; terminalWidth(progress) > 0 {
			fmt.Fprintf(progress, "%sLooking through the agents' logs: %d/%d", eraseLine, looked, len(all))
		}
		if p.command.Context().Err() == nil && repository.Root(found.WorkingFolder()) == p.Project {
			own = append(own, found)
		}
	}
	if terminalWidth(progress) > 0 {
		fmt.Fprint(progress, eraseLine)
	}
	return own
}

func (p *projectImport) take(found logs.Found, count string) {
	log, err := found.Read()
	var imported importer.Imported
	var wasArchived bool
	if err == nil {
		imported, wasArchived, err = p.manager.Importer.ImportSession(p.command.Context(), log)
	}
	switch {
	case errors.Is(err, logs.ErrEmpty):
	case err != nil:
		p.Problems = append(p.Problems, fmt.Sprintf("%s: %v", found.Path, err))
		notice(p.command, "%s %s", count, p.Problems[len(p.Problems)-1])
	case wasArchived:
		p.Archived++
		notice(p.command, "%s %s, already archived: %s", count, found.Agent, clip(log.Title, 60))
	default:
		p.Tasks = append(p.Tasks, imported.TaskID)
		notice(p.command, "%s %s, %s, %s: %s", count, found.Agent, localTime(imported.Date()), plural(imported.Length, "message"), clip(imported.Title, 60))
		for _, warning := range slices.Concat(log.Warnings, imported.Warnings) {
			notice(p.command, "  warning: %s", warning)
		}
	}
}

func (p *projectImport) report(logCount int, asJSON bool) error {
	if asJSON {
		return printJSON(p.command, p)
	}
	if len(p.Tasks)+p.Archived+len(p.Problems) == 0 {
		notice(p.command, "None of the %s on this machine is from %s. 'condenser import' lists them.", plural(logCount, "log"), p.Project)
		return nil
	}
	defer notice(p.command, "Imported %s of %s; %d more had been archived already. Next: condenser tasks", plural(len(p.Tasks), "log"), p.Project, p.Archived)
	for _, taskID := range p.Tasks {
		if err := printText(p.command, taskID); err != nil {
			return err
		}
	}
	return nil
}
