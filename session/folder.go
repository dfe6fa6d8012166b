package session

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"condenser/session/store"
)

func readSummary(file store.File) (TaskSummary, error) {
	var stored head
	err := file.View(func(tx *store.Tx) error {
		tx.Decode(store.Meta, headKey, &stored)
		return nil
	})
	bytes, _ := file.Stat()
	return stored.Summary.public(bytes), err
}

// Listing is the data folder's tasks, newest first, and the files in it that can't be read.
type Listing struct {
	Tasks    []TaskSummary `json:"tasks"`
	Problems []string      `json:"problems"`
}

// List reads the data folder. One bad file hides no other task.
func (m *Manager) List() (Listing, error) {
	listing := Listing{Tasks: []TaskSummary{}, Problems: []string{}}
	files, aside, err := m.dir.Files()
	for _, path := range aside {
		listing.Problems = append(listing.Problems, path+" is a damaged task file that was set aside: delete it once you no longer need it")
	}
	for _, file := range files {
		if summary, err := readSummary(file); err == nil {
			listing.Tasks = append(listing.Tasks, summary)
		} else if !errors.Is(err, ErrNotFound) {
			listing.Problems = append(listing.Problems, err.Error())
		}
	}
	slices.SortFunc(listing.Tasks, func(a, b TaskSummary) int { return b.UpdatedAt.Compare(a.UpdatedAt) })
	return listing, err
}

// Delete removes a task's file.
func (m *Manager) Delete(taskID string) error {
	_, err := with(m, taskID, func(t *task) (any, error) {
		if err := t.file.Delete(); err != nil {
			return nil, err
		}
		t.markDeleted()
		return nil, nil
	})
	return err
}

func (t *task) markDeleted() {
	if t.job != nil {
		t.job.cancel(errVoid)
	}
	t.forget()
	t.file = t.file.Open(migrations)
	t.upstream, t.announced, t.deleted = nil, progress{}, true
	t.m.listen(Deleted{t.id})
}

// Prune deletes the tasks that have not changed for the given time, or with dryRun only lists them.
// Unless among is nil, it spares every task that is not named there.
func (m *Manager) Prune(olderThan time.Duration, dryRun bool, among []string) ([]TaskSummary, error) {
	if olderThan <= 0 {
		return nil, fmt.Errorf("the age to prune from is %s: give one above zero", olderThan)
	}
	listing, err := m.List()
	old := slices.DeleteFunc(listing.Tasks, func(s TaskSummary) bool {
		isNamed := among == nil || slices.Contains(among, s.TaskID)
		return !isNamed || time.Since(s.UpdatedAt) < olderThan
	})
	for _, summary := range old {
		if !dryRun {
			err = errors.Join(err, m.Delete(summary.TaskID))
		}
	}
	return old, err
}
