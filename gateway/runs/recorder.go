package runs

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"condenser/internal/wholefile"
)

const (
	// turnSaveInterval is the least time between two writes for turns of the same task.
	turnSaveInterval = 5 * time.Second
	keptTroubles     = 20
)

// Recorder keeps a live run's record. It is safe for concurrent use.
// Failed writes are ignored, because they must not stop the agent.
type Recorder struct {
	path string

	mu     sync.Mutex
	record Record
}

// Begin gives the record its id and time, and stores it. The recorder works even if that fails.
func Begin(dataDir string, record Record) (*Recorder, error) {
	record.StartedAt = time.Now().UTC()
	record.ID, record.Folder = newID(record.StartedAt), realPath(record.Folder)
	r := &Recorder{path: filepath.Join(recordsDir(dataDir), record.ID+".json"), record: record}
	deleteOldRecords(dataDir)
	return r, r.save()
}

func deleteOldRecords(dataDir string) {
	all := listIDs(dataDir)
	for _, id := range all[min(len(all), keptRuns):] {
		if record, _ := Load(dataDir, id); !record.Live() {
			_ = os.Remove(filepath.Join(recordsDir(dataDir), id+".json"))
		}
	}
}

// Record returns a copy of the record.
func (r *Recorder) Record() Record {
	r.mu.Lock()
	defer r.mu.Unlock()
	record := r.record
	record.Tasks, record.Troubles = slices.Clone(record.Tasks), slices.Clone(record.Troubles)
	return record
}

// Main is the record's Main.
func (r *Recorder) Main() string { return r.Record().Main }

// Turn notes that a task has called its model.
func (r *Recorder) Turn(taskID string, subagent bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	record := &r.record
	sameTask := len(record.Tasks) > 0 && record.Tasks[0] == taskID
	if sameTask && time.Since(record.TurnAt) < turnSaveInterval {
		return
	}
	others := slices.DeleteFunc(record.Tasks, func(other string) bool { return other == taskID })
	record.Tasks, record.TurnAt = append([]string{taskID}, others...), time.Now().UTC()
	if !subagent {
		record.Main = taskID
	}
	_ = r.save()
}

// Trouble records an error notice, unless the record already has it.
func (r *Recorder) Trouble(message string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.record.Troubles) < keptTroubles && !slices.Contains(r.record.Troubles, message) {
		r.record.Troubles = append(r.record.Troubles, message)
		_ = r.save()
	}
}

// End marks the run as over.
func (r *Recorder) End() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.record.Control, r.record.EndedAt = "", time.Now().UTC()
	if r.record.Observing {
		r.record.Tasks, r.record.Main = nil, ""
	}
	_ = r.save()
}

// save replaces the file atomically. The caller holds mu, unless the recorder is not yet shared.
func (r *Recorder) save() error {
	text, _ := json.Marshal(r.record)
	if err := os.MkdirAll(filepath.Dir(r.path), 0o700); err != nil {
		return err
	}
	return wholefile.Write(r.path, text, 0o600)
}
