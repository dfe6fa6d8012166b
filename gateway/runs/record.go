// Package runs remembers each `condenser run`: where it ran, which tasks it served and what went wrong.
//
// A run's own process is the only writer of its record. Others read it to find "the task last run here".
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
)

// Variable names the run in the environment of its agent, and so in that of the agent's tools.
const Variable = "CONDENSER_RUN"

// keptRuns bounds the folder. Older records go; their tasks stay.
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
	// Tasks has the one that took the last turn first. Main is the latest that is no sub-agent's.
	Tasks []string `json:"tasks,omitempty"`
	Main  string   `json:"main,omitempty"`
	// Troubles are the sentences that the user was told about what went wrong, each with its remedy.
	Troubles []string `json:"troubles,omitempty"`
}

func folderIn(dataDir string) string { return filepath.Join(dataDir, "runs") }

// newID sorts by time.
func newID(now time.Time) string {
	return now.UTC().Format("20060102-150405") + "-" + strings.ToLower(rand.Text()[:6])
}

// Load reads a run's record as it stands now.
func Load(dataDir, id string) (Record, error) {
	var record Record
	text, err := os.ReadFile(filepath.Join(folderIn(dataDir), filepath.Base(id)+".json"))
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

// ids lists the runs, the newest first.
func ids(dataDir string) []string {
	entries, _ := os.ReadDir(folderIn(dataDir))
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
	for _, id := range ids(dataDir) {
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
