package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"condenser/internal/agent/logs"
	"condenser/internal/repository"
	"condenser/session/importer"
)

// projectImport counts what became of the logs of one project.
type projectImport struct {
	Project string `json:"project"`
	// Tasks holds the logs that were imported. Archived counts those that a plugin or a run had stored already.
	Tasks    []string `json:"tasks"`
	Archived int      `json:"archived"`
	Problems []string `json:"problems"`
}

func importProject(c taskCall) error {
	folder, err := filepath.Abs(append(c.args, ".")[0])
	if err != nil {
		return err
	}
	if info, err := os.Stat(folder); len(c.args) > 1 || (err == nil && !info.IsDir()) {
		return c.misuse("--project takes one folder, or none for the one that you are in")
	}
	job := &projectImport{Project: repository.Root(folder), Tasks: []string{}, Problems: []string{}}
	all := logs.FindAll()
	own := logsOf(c.call, job.Project, all)
	for at, found := range own {
		if c.Context().Err() != nil {
			break
		}
		job.take(c, found, fmt.Sprintf("%d/%d", at+1, len(own)))
	}
	if c.Context().Err() != nil {
		return fmt.Errorf("%w after %s: run it again for the rest", errInterrupted, plural(len(job.Tasks), "log"))
	}
	if err := job.report(c.call, len(all)); err != nil || len(job.Problems) == 0 {
		return err
	}
	return fmt.Errorf("%s could not be imported, for the reasons above", plural(len(job.Problems), "log"))
}

// logsOf gives a project's logs, the oldest first, so that a parent comes before its sub-agents.
func logsOf(c call, project string, all []logs.Found) (own []logs.Found) {
	defer redraw(c.ErrOrStderr(), "")
	for at, found := range slices.Backward(all) {
		redraw(c.ErrOrStderr(), fmt.Sprintf("Looking through the agents' logs: %d/%d", len(all)-at, len(all)))
		if c.Context().Err() == nil && repository.Root(found.WorkingFolder()) == project {
			own = append(own, found)
		}
	}
	return own
}

func (p *projectImport) take(c taskCall, found logs.Found, count string) {
	log, err := found.Read()
	var imported importer.Imported
	var wasArchived bool
	if err == nil {
		imported, wasArchived, err = c.tasks.Importer.ImportSession(c.Context(), log)
	}
	switch {
	case errors.Is(err, logs.ErrEmpty):
	case err != nil:
		p.Problems = append(p.Problems, fmt.Sprintf("%s: %v", found.Path, err))
		c.notice("%s %s", count, p.Problems[len(p.Problems)-1])
	case wasArchived:
		p.Archived++
		c.notice("%s %s, already archived: %s", count, found.Agent, clip(log.Title, 60))
	default:
		p.Tasks = append(p.Tasks, imported.TaskID)
		c.notice("%s %s, %s, %s: %s", count, found.Agent, localTime(imported.Date()), plural(imported.Length, "message"), clip(imported.Title, 60))
		for _, warning := range slices.Concat(log.Warnings, imported.Warnings) {
			c.notice("  warning: %s", warning)
		}
	}
}

func (p *projectImport) report(c call, logCount int) error {
	if c.isOn("json") {
		return c.printJSON(p)
	}
	if len(p.Tasks)+p.Archived+len(p.Problems) == 0 {
		c.notice("None of the %s on this machine is from %s. 'condenser import' lists them.", plural(logCount, "log"), p.Project)
		return nil
	}
	defer c.notice("Imported %s of %s; %d more had been archived already. Next: condenser tasks", plural(len(p.Tasks), "log"), p.Project, p.Archived)
	if len(p.Tasks) == 0 {
		return nil
	}
	return c.print(strings.Join(p.Tasks, "\n"))
}
