package match

import (
	"log/slog"
	"slices"
	"strings"
	"time"

	"condenser/internal/chat"
	"condenser/session/archive"
)

const (
	// recentTasks is how far back in the folder a history without an id is looked for.
	recentTasks = 200
	// A locked file is awaited for ownPatience under the request's own id. Without one it is probably a stranger's.
	ownPatience      = 10 * time.Second
	strangerPatience = 500 * time.Millisecond
)

// readStored learns of the tasks from earlier runs and other processes. One that can't be read is not found.
// It holds the Matcher's mutex only between reads.
func (m *Matcher) readStored(r *lookup) {
	deadline := time.Now().Add(strangerPatience)
	if r.ID != "" {
		deadline = time.Now().Add(ownPatience)
	}
	// No request should pay for migrating every task of an earlier format.
	mayBeOwn := func(openings []archive.Node) bool {
		return r.ID != "" || slices.ContainsFunc(openings, func(n archive.Node) bool { return r.chain.identities()[chat.Identity(n.Identity)] })
	}
	for _, file := range m.unknownFiles(r.scope) {
		stored, err := file.PeekSkeleton(max(time.Until(deadline), time.Millisecond), mayBeOwn)
		if err != nil {
			slog.Debug("a stored task was not read for matching", "task", file.IDStart(), "error", err)
		}
		if stored != nil && stored.Summary.Source == archive.GatewaySource {
			m.rememberStored(knownFrom(stored))
		}
	}
}

func (m *Matcher) rememberStored(task *knownTask) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.known[task.id] == nil {
		m.remember(task)
	}
}

// unknownFiles lists the scope's recent files that the Matcher has not read.
func (m *Matcher) unknownFiles(scope string) []archive.File {
	files, err := m.folder.Files()
	if err != nil {
		slog.Debug("the folder was not read for matching", "error", err)
	}
	files = slices.DeleteFunc(files, func(file archive.File) bool { return !isIn(scope, file.IDStart()) })
	changed := map[archive.File]time.Time{}
	for _, file := range files {
		_, changed[file] = file.Stat()
	}
	slices.SortFunc(files, func(a, b archive.File) int { return changed[b].Compare(changed[a]) })

	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.DeleteFunc(files[:min(len(files), recentTasks)], func(file archive.File) bool { return m.known[file.IDStart()] != nil })
}

func isIn(scope, taskID string) bool { return taskID[:strings.LastIndex(taskID, "-")+1] == scope }

// linksOf is indexed by node. A message that was handed over is another conversation's, and has a zero link.
func linksOf(stored *archive.Skeleton) []link {
	links := make([]link, len(stored.Nodes))
	for number := 1; number < len(stored.Nodes); number++ {
		if n := stored.Nodes[number]; n.Origin == nil {
			links[number] = links[n.Parent].then(fingerprintOfNode(n))
		}
	}
	return links
}

func knownFrom(stored *archive.Skeleton) *knownTask {
	task := newKnownTask(stored.Summary.TaskID, stored.Summary.Format, Origin{stored.Summary.Folder, stored.Summary.Agent})
	links := linksOf(stored)
	for number, l := range links {
		if l.hash != 0 {
			task.links[l.hash] = task.links[l.hash] || stored.Nodes[number].EndsRequest
		}
	}
	for number := stored.Tip; number != 0; number = stored.Nodes[number].Parent {
		if !stored.Nodes[number].Skippable {
			task.head = append(task.head, links[number])
		}
	}
	slices.Reverse(task.head)
	task.latest, task.tools, task.usedAt, task.trail = task.head, hashTools(stored.Preamble.Tools), stored.Summary.UpdatedAt, stored.Trail
	return task
}
