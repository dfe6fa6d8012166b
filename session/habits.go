package session

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"condenser/internal/wire"
	"condenser/session/store"
)

const (
	// habitMemory is short, since a user may stop the habit, and acting before it hides that.
	habitMemory = 7 * 24 * time.Hour
	// Two compactions within this share of each other were the agent's doing, and not its user's.
	habitSpread = 0.2
)

// habit is where an agent last compacted by itself. It is kept in a file, for the agent's later tasks.
type habit struct {
	Tokens int       `json:"tokens"`
	SeenAt time.Time `json:"seenAt"`
	// Confirmed says that no user asked for it.
	Confirmed bool `json:"confirmed"`
}

// habitPath knows an agent by its tools and model, and by whether a launcher set it up.
func (t *task) habitPath(tx *store.Tx, hint syncHint) string {
	var stored frame
	tx.Decode(store.Frames, 0, &stored)
	agent := sha256.Sum256(fmt.Appendf(nil, "%q %q %t", wire.ToolNames(stored.Tools), t.head.Model.ID, hint.launched))
	return filepath.Join(t.m.dataDir, "habits", fmt.Sprintf("%.12x.json", agent))
}

func readHabit(path string) (known habit) {
	text, err := os.ReadFile(path)
	if err != nil || json.Unmarshal(text, &known) != nil || time.Since(known.SeenAt) > habitMemory {
		return habit{}
	}
	return known
}

// inheritHabit has a new task act before the size at which its agent is known to compact.
func (t *task) inheritHabit(tx *store.Tx, hint syncHint) {
	if known := readHabit(t.habitPath(tx, hint)); known.Confirmed {
		t.head.AgentLimit = known.Tokens
	}
}

func areAlike(tokens, other int) bool {
	return max(tokens-other, other-tokens) <= share(tokens, habitSpread)
}

// shareHabit records a compaction. One like the last, in any task, confirms the habit.
func (t *task) shareHabit(tx *store.Tx, hint syncHint, tokens int, confirmed bool) {
	path := t.habitPath(tx, hint)
	confirmed = confirmed || areAlike(tokens, readHabit(path).Tokens)
	text, err := json.Marshal(habit{Tokens: tokens, SeenAt: time.Now().UTC(), Confirmed: confirmed})
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o700)
	}
	if err == nil {
		err = os.WriteFile(path, text, 0o600)
	}
	if err != nil {
		slog.Debug("the agent's habit was not saved", "task", t.id, "error", err)
	}
}

func (t *task) forgetHabit(tx *store.Tx, hint syncHint) {
	_ = os.Remove(t.habitPath(tx, hint)) // there may be none
}
