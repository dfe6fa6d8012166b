package session

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"condenser/experiments"
	"condenser/internal/llm"
	"condenser/session/store"
)

const (
	// Servers and plans change, and a window that is too small would never be disproved.
	windowMemory = 7 * 24 * time.Hour
	listInterval = time.Hour
	listTimeout  = 20 * time.Second
)

// SetUpstream names the endpoint that a task's requests go to. The `auto` summarizer calls it, and the task
// shares what is learned of the window with all that use the same model there.
func (m *Manager) SetUpstream(taskID string, endpoint llm.Endpoint) {
	t := m.lock(taskID)
	defer t.mu.Unlock()
	// The name may be a piece of a large request, which it would keep alive.
	endpoint.Model = strings.Clone(endpoint.Model)
	t.upstream = &endpoint
	if t.view == nil && t.refresh() != nil {
		return
	}
	t.shareWindow()
	t.noteServing()
	settings := m.Settings()
	if endpoint.UsesSubscription() {
		t.explainSubscription(settings)
	} else if t.window(settings).source != WindowUser && m.occasions.due(upstreamKey(endpoint), listInterval) {
		m.spawn("asking for a window", func() { m.askForWindow(taskID, endpoint) })
	}
}

func (t *task) explainSubscription(settings experiments.Settings) {
	wouldCall := settings.AutoCondenseContext && settings.Summarizer.Provider == experiments.ProviderAuto && settings.Summarizer.BaseURL == ""
	if wouldCall && t.m.occasions.first("subscription") {
		t.m.listen(Failed{Notice: t.notice("This agent signs in with a subscription, which is for its own requests only, " +
			"so the builtin summarizer writes the narratives. To have a model write them, set summarizer.provider and a key.")})
	}
}

// upstreamKey is a hash, as an address may hold a key.
func upstreamKey(endpoint llm.Endpoint) string {
	return fmt.Sprintf("%.12x", sha256.Sum256([]byte(endpoint.BaseURL+"\x00"+endpoint.Model)))
}

func (m *Manager) askForWindow(taskID string, endpoint llm.Endpoint) {
	ctx, cancel := context.WithTimeout(m.background, listTimeout)
	defer cancel()
	endpoint.Transport = m.access.Load().transport()
	listed := llm.ListedWindow(ctx, endpoint)
	if listed < leastWindow {
		return
	}
	t := m.lock(taskID)
	defer t.mu.Unlock()
	err := t.write(func(*store.Tx) error {
		if c := t.head.Counting; c.Upstream != upstreamKey(endpoint) || c.Listed == listed {
			return errUnchanged
		}
		t.learnWindow(func(facts *windowFacts) {
			// A server that has changed its figure has outdated what its errors said.
			if facts.Listed != 0 {
				*facts = windowFacts{}
			}
			facts.Listed = listed
		})
		return nil
	})
	if err == nil {
		t.shareWindow()
	}
}

// shareWindow brings the task's facts and the upstream's file to the newer of the two.
// A failure costs no more than a refusal that will teach the same again, and so is not reported.
func (t *task) shareWindow() {
	if t.upstream == nil {
		return
	}
	key := upstreamKey(*t.upstream)
	path := filepath.Join(t.m.dataDir, "windows", key+".json")
	shared, own := readWindowFacts(path), t.head.Counting.windowFacts
	if t.head.Counting.Upstream != key {
		own = windowFacts{}
	}
	newest := shared
	if own.ChangedAt.After(shared.ChangedAt) {
		newest = own
		// A guess holds for others only once a smaller request has shown that size was the cause.
		if !own.Guessed || t.head.Retries == 0 {
			_ = writeWindowFacts(path, own)
		}
	}
	if time.Since(newest.ChangedAt) > windowMemory {
		newest = windowFacts{}
	}
	if newest == t.head.Counting.windowFacts && key == t.head.Counting.Upstream {
		return
	}
	err := t.write(func(*store.Tx) error {
		t.head.Counting.windowFacts, t.head.Counting.Upstream = newest, key
		return nil
	})
	if err != nil {
		_ = t.refresh()
	}
}

func readWindowFacts(path string) (facts windowFacts) {
	text, err := os.ReadFile(path)
	if err != nil || json.Unmarshal(text, &facts) != nil {
		return windowFacts{}
	}
	return facts
}

// writeWindowFacts needs no lock: a reader takes half a file for none, and keeps what it has.
func writeWindowFacts(path string, facts windowFacts) error {
	text, err := json.Marshal(facts)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, text, 0o600)
}
