package gateway

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"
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
}

// monitor publishes a gateway's Health in a file that other processes can read. It writes in the background, so no request waits for the disk.
type monitor struct {
	dir     string
	changed chan struct{}

	mu     sync.Mutex
	health Health
}

func healthDir(dataDir string) string { return filepath.Join(dataDir, "health") }

func newMonitor(options Options, address *address) *monitor {
	upstream := url.URL{Scheme: address.upstream.Scheme, Host: address.upstream.Host, Path: address.upstream.Path}
	id := healthID(address.url())
	return &monitor{dir: healthDir(options.DataDir), changed: make(chan struct{}, 1), health: Health{ID: id, Upstream: upstream.String(), Agent: options.Agent}}
}

func healthID(url string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(url))) }

// ID is the gateway's Health.ID in the result of List.
func (g *Gateway) ID() string { return g.monitor.health.ID }

func (m *monitor) update(change func(*Health)) {
	m.mu.Lock()
	change(&m.health)
	m.mu.Unlock()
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
	err := os.WriteFile(basePath+".new", text, 0o600)
	if err == nil {
		err = os.Rename(basePath+".new", basePath+".json")
	}
	if err != nil {
		slog.Debug("the gateway's health was not saved", "why", err)
	}
}

func removeHealth(basePath string) {
	for _, extension := range []string{".json", ".new", ".lock"} {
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
		text, err := os.ReadFile(basePath + ".json")
		if err == nil && json.Unmarshal(text, &health) == nil {
			list = append(list, health)
		}
	}
	slices.SortFunc(list, func(a, b Health) int { return strings.Compare(a.Upstream+a.ID, b.Upstream+b.ID) })
	return list
}

// recordReplies is middleware that records the status of each POST. Other methods are ignored, because agents
// probe optional routes with them, and a failure there is no problem.
func (m *monitor) recordReplies(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			w = &replyRecorder{ResponseWriter: w, monitor: m}
		}
		next.ServeHTTP(w, r)
	})
}

// replyRecorder updates the Health when a reply's status is written.
type replyRecorder struct {
	http.ResponseWriter
	monitor *monitor
	// refusal is the error message if the gateway itself refused the request.
	refusal string
}

// Unwrap lets the proxy flush a stream.
func (w *replyRecorder) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w *replyRecorder) WriteHeader(status int) {
	if status >= http.StatusOK {
		problem := w.problem(status)
		w.monitor.update(func(h *Health) { h.Requests, h.LastRequestAt, h.Problem = h.Requests+1, time.Now().UTC(), problem })
	}
	w.ResponseWriter.WriteHeader(status)
}

// problem describes a failed request and its remedy. It never quotes the provider's error, which may hold a key or conversation text.
func (w *replyRecorder) problem(status int) string {
	var remedy string
	switch {
	case status < http.StatusBadRequest:
		return ""
	case w.refusal != "":
		return "The gateway answered: " + w.refusal
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		remedy = "Check the agent's API key."
	case status == http.StatusNotFound:
		remedy = "Check the model's name, and whether the upstream's URL should end in /v1."
	case status == http.StatusTooManyRequests, status == http.StatusPaymentRequired:
		remedy = "Check your rate limit and credit there."
	default:
		remedy = "The agent shows the provider's reason."
	}
	return fmt.Sprintf("The provider answered with status %d. %s", status, remedy)
}
