// Package runs sets up and records each `condenser run`. A Host is a run in progress, with its gateways and a control
// socket for other commands. A Record says where a run was started, which tasks it served and what went wrong.
//
// The package writes runs/ in the data folder, and a temporary folder for each run. It does not start the agent.
// A record is written only by its own run, and replaced atomically, so other processes read it without a lock.
//
// Locks:
//   - Recorder.mu guards the record and the writing of its file.
//   - A file lock in the temporary folder shows other processes that the run is alive, so that they don't delete the folder.
package runs

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"condenser/internal/wholefile"
)

// Variable is the environment variable that gives the run's id to its agent and the agent's tools.
const Variable = "CONDENSER_RUN"

// keptRuns is how many records are kept. Older ones are deleted, but their tasks are not.
const keptRuns = 200

// Record is one run. It holds no key, no URL and none of the agent's arguments.
type Record struct {
	ID string `json:"id"`
	// Agent is the command's name, and Folder where it was started.
	Agent     string    `json:"agent"`
	Folder    string    `json:"folder"`
	StartedAt time.Time `json:"startedAt"`
	// TurnAt is when the agent last called its model, to within a few seconds.
	TurnAt  time.Time `json:"turnAt,omitzero"`
	EndedAt time.Time `json:"endedAt,omitzero"`
	// Observing marks a run whose tasks are kept only while it lasts.
	Observing bool `json:"observing,omitempty"`
	// Control is the socket on which the run takes commands. It is empty once the run has ended.
	Control string `json:"control,omitempty"`
	// Tasks lists the run's tasks, the most recently active first. Main is the most recent one that is not a sub-agent's.
	Tasks []string `json:"tasks,omitempty"`
	Main  string   `json:"main,omitempty"`
	// Troubles are the error notices that the user was shown, each with its remedy.
	Troubles []string `json:"troubles,omitempty"`
}

func recordsDir(dataDir string) string { return filepath.Join(dataDir, "runs") }

// newID returns a unique id. Ids sort by start time.
func newID(now time.Time) string {
	return now.UTC().Format("20060102-150405") + "-" + strings.ToLower(rand.Text()[:6])
}

// Load reads a run's record.
func Load(dataDir, id string) (Record, error) {
	var record Record
	text, err := wholefile.Read(filepath.Join(recordsDir(dataDir), filepath.Base(id)+".json"))
	if errors.Is(err, fs.ErrNotExist) {
		return record, fmt.Errorf("there is no run %q in %s: name a task, or start the agent with 'condenser run'", id, dataDir)
	}
	if err == nil {
		err = json.Unmarshal(text, &record)
	}
	if err != nil {
		return record, fmt.Errorf("the record of run %q can't be read (%w): name a task", id, err)
	}
	return record, nil
}

// listIDs lists the runs, the newest first.
func listIDs(dataDir string) []string {
	entries, _ := os.ReadDir(recordsDir(dataDir))
	var found []string
	for _, entry := range slices.Backward(entries) {
		if id, isRecord := strings.CutSuffix(entry.Name(), ".json"); isRecord {
			found = append(found, id)
		}
	}
	return found
}

// List returns the records that can be read, the one with the latest activity first.
func List(dataDir string) []Record {
	var records []Record
	for _, id := range listIDs(dataDir) {
		if record, err := Load(dataDir, id); err == nil {
			records = append(records, record)
		}
	}
	slices.SortStableFunc(records, func(a, b Record) int { return b.activeAt().Compare(a.activeAt()) })
	return records
}

func (r Record) activeAt() time.Time {
	if r.TurnAt.IsZero() {
		return r.StartedAt
	}
	return r.TurnAt
}

// LastIn finds the run that last served a task in the folder, or else in the nearest folder above it.
func LastIn(dataDir, folder string) (Record, bool) {
	records := slices.DeleteFunc(List(dataDir), func(r Record) bool { return r.Main == "" })
	for folder = realPath(folder); ; folder = filepath.Dir(folder) {
		if at := slices.IndexFunc(records, func(r Record) bool { return r.Folder == folder }); at >= 0 {
			return records[at], true
		}
		if filepath.Dir(folder) == folder {
			return Record{}, false
		}
	}
}

func realPath(folder string) string {
	if resolved, err := filepath.EvalSymlinks(folder); err == nil {
		return resolved
	}
	return folder
}
