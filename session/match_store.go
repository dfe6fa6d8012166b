package session

import (
	"bytes"
	"log/slog"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"condenser/internal/chat"
	"condenser/session/store"
)

const (
	// recentTasks is how far back in the store a history without an id is looked for.
	recentTasks = 200
	// A locked file is awaited for ownPatience under the request's own id. Without one it is probably a stranger's.
	ownPatience      = 10 * time.Second
	strangerPatience = 500 * time.Millisecond
)

// readStore learns of the tasks from earlier runs and other processes. One that can't be read is not found.
// It holds the Matcher's mutex only between reads.
func (m *Matcher) readStore(scope string, request chain) {
	deadline := time.Now().Add(strangerPatience)
	if scope != matchedPrefix {
		deadline = time.Now().Add(ownPatience)
	}
	for _, file := range m.unknownFiles(scope) {
		var found *knownTask
		var outdated string
		err := file.Peek(max(time.Until(deadline), time.Millisecond), func(tx *store.Tx) {
			if tx.Version() == store.Version {
				found = readKnownTask(tx)
			} else {
				outdated = worthMigrating(tx, scope, request)
			}
		})
		if outdated != "" {
			_, err = with(m.manager, outdated, func(t *task) (any, error) {
				return nil, t.read(func(tx *store.Tx) error {
					found = readKnownTask(tx)
					return nil
				})
			})
		}
		if err != nil {
			slog.Debug("a stored task was not read for matching", "file", filepath.Base(string(file)), "error", err)
		}
		if found != nil {
			m.adopt(found)
		}
	}
}

func (m *Matcher) adopt(task *knownTask) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.known[task.id] == nil {
		m.remember(task)
	}
}

// unknownFiles lists the scope's recent files that the Matcher has not read.
func (m *Matcher) unknownFiles(scope string) []store.File {
	all, _, err := m.manager.dir.Files()
	if err != nil {
		slog.Debug("the store was not read for matching", "error", err)
	}
	var files []store.File
	changed := map[store.File]time.Time{}
	for _, file := range all {
		// A file's name is its task's id, a dash and a hash.
		rest, inScope := strings.CutPrefix(filepath.Base(string(file)), scope)
		if inScope && strings.Count(rest, "-") == 1 {
			files = append(files, file)
			_, changed[file] = file.Stat()
		}
	}
	slices.SortFunc(files, func(a, b store.File) int { return changed[b].Compare(changed[a]) })

	m.mu.Lock()
	defer m.mu.Unlock()
	for _, task := range m.known {
		delete(changed, task.file)
	}
	return slices.DeleteFunc(files[:min(len(files), recentTasks)], func(file store.File) bool {
		_, unknown := changed[file]
		return !unknown
	})
}

// worthMigrating names a task of an earlier format if the request may belong to it, so that no request pays for migrating all.
func worthMigrating(tx *store.Tx, scope string, request chain) (taskID string) {
	var stored head
	tx.Decode(store.Meta, headKey, &stored)
	if scope != matchedPrefix {
		return stored.Summary.TaskID
	}
	// An opening is a message that follows nothing but system messages.
	afterSystem := map[int]bool{0: true}
	for number := 1; number <= stored.Nodes; number++ {
		var n node
		tx.Decode(store.Nodes, number, &n)
		if !afterSystem[n.Parent] {
			continue
		}
		if n.Role == chat.System {
			afterSystem[number] = true
			continue
		}
		if opening := resent(tx, &stored, number); opening != nil {
			n.identify(opening)
		}
		if slices.ContainsFunc(request, func(l link) bool { return bytes.Equal(l.identity[:], n.Identity) }) {
			return stored.Summary.TaskID
		}
	}
	return ""
}

func readKnownTask(tx *store.Tx) *knownTask {
	var stored head
	var frame frame
	tx.Decode(store.Meta, headKey, &stored)
	tx.Decode(store.Frames, 0, &frame)
	if stored.Summary.Source != GatewaySource {
		return nil
	}
	task := newKnownTask(stored.Summary.TaskID, stored.Summary.Format, Origin{stored.Summary.Project, stored.Summary.Agent})
	nodes, links := make([]node, stored.Nodes+1), make([]link, stored.Nodes+1)
	for number := 1; number <= stored.Nodes; number++ {
		tx.Decode(store.Nodes, number, &nodes[number])
	}
	for number := 1; number <= stored.Nodes; number++ {
		links[number] = links[nodes[number].Parent].then(nodes[stored.version(number)].fingerprint())
		task.links[links[number].hash] = false
	}
	for number := stored.Tip; number != 0; number = nodes[number].Parent {
		if !nodes[number].Skippable {
			task.head = append(task.head, links[number])
		}
	}
	slices.Reverse(task.head)
	task.latest, task.tools, task.usedAt, task.trail = task.head, hashTools(frame.Tools), stored.Summary.UpdatedAt, stored.Trail
	return task
}
