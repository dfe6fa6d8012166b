package session

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"condenser/experiments"
	"condenser/internal/tokens"
	"condenser/internal/wire"
)

const day = 24 * time.Hour

// keeping is a process on a data folder, on a clock that only the test moves.
type keeping struct {
	*Manager
	t *testing.T
}

func withFolder(t *testing.T, play func(start func(keepDays int) keeping)) {
	tokens.Count("The vocabulary loads outside the test's clock.")
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		play(func(keepDays int) keeping {
			settings := experiments.Default()
			settings.KeepDays = keepDays
			m := New(Options{DataDir: dir, Settings: settings})
			t.Cleanup(m.Close)
			return keeping{m, t}
		})
	})
}

func (k keeping) check(_ any, err error) {
	k.t.Helper()
	if err != nil {
		k.t.Fatal(err)
	}
}

func (k keeping) work(taskIDs ...string) {
	for _, id := range taskIDs {
		k.check(k.Open(OpenParams{TaskID: id, Format: wire.Anthropic}))
		k.check(k.Append(AppendParams{TaskID: id, Messages: []json.RawMessage{[]byte(`{"role":"user","content":"Hello."}`)}}))
	}
}

func (k keeping) wantLeft(want ...string) {
	k.t.Helper()
	synctest.Wait()
	listing, err := k.List()
	var left []string
	for _, task := range listing.Tasks {
		left = append(left, task.TaskID)
	}
	if slices.Sort(left); err != nil || !slices.Equal(left, want) {
		k.t.Fatalf("the tasks are %v (%v), want %v", left, err, want)
	}
}

func TestKeepDaysDeletesOnlyOldTasksThatNobodyHolds(t *testing.T) {
	withFolder(t, func(start func(int) keeping) {
		earlier, running := start(0), start(30)
		earlier.work("old", "pinned", "marked", "resumed")
		earlier.check(earlier.Pin("pinned", "m1", ""))
		earlier.check(earlier.Checkpoint("marked", "before"))
		running.work("open")
		time.Sleep(2 * day)
		earlier.work("young", "resumed")
		time.Sleep(29 * day)

		start(0).Expiry.Expire(running.t.Context())
		running.wantLeft("marked", "old", "open", "pinned", "resumed", "young")
		running.Expiry.Start()
		running.wantLeft("marked", "open", "pinned", "resumed", "young")
		time.Sleep(2 * day)
		running.wantLeft("marked", "open", "pinned")
	})
}

func TestOldTasksAreLookedForOnceADayAmongAllProcesses(t *testing.T) {
	withFolder(t, func(start func(int) keeping) {
		first := start(0)
		first.work("old")
		time.Sleep(day - time.Hour)
		start(1).Expiry.Start()
		time.Sleep(2 * time.Hour)
		start(1).Expiry.Start()
		first.wantLeft("old")
		time.Sleep(day)
		first.wantLeft()
	})
}

func TestAKeepDaysThatIsHalfTypedDeletesNothing(t *testing.T) {
	withFolder(t, func(start func(int) keeping) {
		start(0).work("old")
		time.Sleep(10 * day)
		running := start(0)
		running.Expiry.Start()
		for _, days := range []int{3, 30} {
			time.Sleep(time.Second)
			running.Sources().SetOrigin(experiments.Origin{Client: []experiments.Layer{{Settings: fmt.Appendf(nil, `{"keepDays": %d}`, days)}}})
		}
		time.Sleep(2 * day)
		running.wantLeft("old")
	})
}
