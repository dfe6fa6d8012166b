package gateway

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"condenser/internal/wholefile"
)

// healthPause is the least time between two writes of the health file.
const healthPause = 250 * time.Millisecond

// Health is a running gateway's request counts and last problem. It holds no key, no secret and no conversation text.
type Health struct {
	// ID is the same in every process that serves, or stands by for, one URL.
	ID string `json:"id"`
	// Upstream is the provider's base URL without its query, which may hold an API key.
	Upstream string `json:"upstream"`
	Agent    string `json:"agent,omitempty"`
	// Requests counts the POSTs that were answered, and Turns those that belonged to a task. TaskID is the last such task.
	Requests      int       `json:"requests"`
	Turns         int       `json:"turns"`
	TaskID        string    `json:"taskId,omitempty"`
	LastRequestAt time.Time `json:"lastRequestAt,omitzero"`
	// Problem says what went wrong with the last request, and the remedy.
	Problem string `json:"problem,omitempty"`
	// Silent says that since then a request has gone 10 seconds without output from the provider.
	Silent bool `json:"silent,omitempty"`
}

// monitor publishes a gateway's Health in a file that other processes can read. It writes in the background, so no request waits for the disk.
type monitor struct {
	dir     string
	changed chan struct{}

	mu     sync.Mutex
	health Health
}

func healthDir(dataDir string) string { return filepath.Join(dataDir, "health") }

func newMonitor(dataDir, agent string, address *address) *monitor {
	upstream := url.URL{Scheme: address.upstream.Scheme, Host: address.upstream.Host, Path: address.upstream.Path}
	id := healthID(address.url())
	return &monitor{dir: healthDir(dataDir), changed: make(chan struct{}, 1), health: Health{ID: id, Upstream: upstream.String(), Agent: agent}}
}

func healthID(url string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(url))) }

// ID is the gateway's Health.ID in the result of List.
func (g *Gateway) ID() string { return g.relay.monitor.health.ID }

func (m *monitor) update(change func(*Health)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	before := m.health
	if change(&m.health); m.health == before {
		return
	}
	select {
	case m.changed <- struct{}{}:
	default:
	}
}

func (m *monitor) noteTurn(taskID string) {
	m.update(func(h *Health) { h.Turns, h.TaskID = h.Turns+1, taskID })
}

// publish keeps the health file up to date until stop is called. It holds a file lock meanwhile, so that List can
// recognize a file that was left by a crash.
func (m *monitor) publish() (stop func()) {
	basePath := filepath.Join(m.dir, strings.ToLower(rand.Text()))
	alive := flock.New(basePath + ".lock")
	err := os.MkdirAll(m.dir, 0o700)
	if err == nil {
		err = alive.Lock()
	}
	if err != nil {
		slog.Debug("the gateway's health is not published", "why", err)
		return func() {}
	}
	m.save(basePath)
	quit := make(chan struct{})
	var saving sync.WaitGroup
	saving.Go(func() { m.keepSaving(basePath, quit) })
	return func() {
		close(quit)
		saving.Wait()
		_ = alive.Close()
		removeHealth(basePath)
	}
}

func (m *monitor) keepSaving(basePath string, quit <-chan struct{}) {
	for {
		select {
		case <-quit:
			return
		case <-m.changed:
			m.save(basePath)
		}
		select {
		case <-quit:
			return
		case <-time.After(healthPause):
		}
	}
}

func (m *monitor) save(basePath string) {
	m.mu.Lock()
	text, _ := json.Marshal(m.health)
	m.mu.Unlock()
	if err := wholefile.Write(basePath+".json", text, 0o600); err != nil {
		slog.Debug("the gateway's health was not saved", "why", err)
	}
}

func removeHealth(basePath string) {
	for _, extension := range []string{".json", ".lock"} {
		_ = os.Remove(basePath + extension)
	}
}

// List returns the health of every running gateway on a data folder, sorted by upstream. It deletes the files of crashed ones.
func List(dataDir string) []Health {
	list := []Health{}
	entries, _ := os.ReadDir(healthDir(dataDir))
	for _, entry := range entries {
		basePath, isHealth := strings.CutSuffix(filepath.Join(healthDir(dataDir), entry.Name()), ".json")
		if !isHealth {
			continue
		}
		alive := flock.New(basePath + ".lock")
		isStale, _ := alive.TryRLock()
		_ = alive.Close()
		if isStale {
			removeHealth(basePath)
			continue
		}
		var health Health
		text, err := wholefile.Read(basePath + ".json")
		if err == nil && json.Unmarshal(text, &health) == nil {
			list = append(list, health)
		}
	}
	slices.SortFunc(list, func(a, b Health) int { return strings.Compare(a.Upstream+a.ID, b.Upstream+b.ID) })
	return list
}
