// Package expiry deletes old tasks: when the user asks, and as the setting keepDays does.
//
// Beside the tasks and their indexes, it touches one file in the data folder. It has no locks.
package expiry

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"time"

	"condenser/experiments"
	"condenser/internal/background"
	"condenser/session/archive"
	"condenser/session/recall"
)

const (
	day = 24 * time.Hour
	// expiryFile, in the data folder, holds the time at which any process last looked for old tasks.
	expiryFile = "expired-at"
)

// Tasks is what a Cleaner needs of the tasks.
type Tasks interface {
	Settings(folder string) experiments.Settings
	List() (archive.Listing, error)
	Delete(taskID string) error
	// Uses reports whether this process has worked on a task.
	Uses(taskID string) bool
}

// Cleaner deletes from one data folder.
type Cleaner struct {
	Folder  archive.Folder
	Indexes recall.Indexes
	Tasks   Tasks
	Group   *background.Group
}

// Start calls Expire in the background: now, and every hour until the Group closes. It is for processes that live long.
// A change of keepDays waits for the next hour, so the 3 that is saved on the way to 30 deletes nothing.
func (c Cleaner) Start() {
	c.Group.Go("deleting old tasks", func() {
		for hours := time.Tick(time.Hour); ; {
			c.Expire(c.Group)
			select {
			case <-hours:
			case <-c.Group.Done():
				return
			}
		}
	})
}

// Expire deletes the tasks that are older than keepDays, unless some process has done so in the last day.
// It spares those that this process is using, and those with a pin or a checkpoint. What fails is tried again the next day.
func (c Cleaner) Expire(ctx context.Context) {
	days, stamp := c.Tasks.Settings("").KeepDays, filepath.Join(string(c.Folder), expiryFile)
	// Their indexes go too, and those of the tasks whose files were removed by hand.
	defer c.Indexes.Sweep() //nolint:errcheck // a list of the tasks will meet the same error
	if days == 0 {
		return
	}
	text, _ := os.ReadFile(stamp)
	if last, err := time.Parse(time.RFC3339, string(text)); err == nil && time.Since(last).Abs() < day {
		return
	}
	oldest := time.Now().AddDate(0, 0, -days)
	listing, _ := c.Tasks.List()
	for _, listed := range listing.Tasks {
		if ctx.Err() != nil {
			return
		}
		if listed.UpdatedAt.Before(oldest) && !c.Tasks.Uses(listed.TaskID) {
			deleted, err := expire(c.Folder.Task(listed.TaskID), oldest)
			slog.Debug("past keepDays", "task", listed.TaskID, "deleted", deleted, "failed", err != nil)
		}
	}
	_ = os.WriteFile(stamp, []byte(time.Now().UTC().Format(time.RFC3339)), 0o600)
}

// expire reads the task's age again, since another process may have taken it up meanwhile.
func expire(file *archive.Task, oldest time.Time) (deleted bool, err error) {
	s, err := file.Read()
	if err != nil {
		return false, err
	}
	if changed := s.Summary().UpdatedAt; changed.IsZero() || !changed.Before(oldest) || len(s.Pins()) > 0 || len(s.Checkpoints()) > 0 {
		return false, nil
	}
	err = file.Delete()
	return err == nil, err
}

// Prune deletes the tasks that have not changed for the given time, or with dryRun only lists them.
// Unless among is nil, it spares every task that is not named there.
func (c Cleaner) Prune(days float64, dryRun bool, among []string) ([]archive.Listed, error) {
	if days <= 0 {
		return nil, fmt.Errorf("the age to prune from is %g days: give one above zero", days)
	}
	listing, err := c.Tasks.List()
	old := slices.DeleteFunc(listing.Tasks, func(listed archive.Listed) bool {
		isNamed := among == nil || slices.Contains(among, listed.TaskID)
		return !isNamed || time.Since(listed.UpdatedAt).Hours()/24 < days
	})
	for _, listed := range old {
		if !dryRun {
			err = errors.Join(err, c.Tasks.Delete(listed.TaskID))
		}
	}
	return old, err
}
