package store

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

// The clock is the test's own, so the machine's speed doesn't count.
func TestAWriteWaitsAboutAsLongAsTheFileIsHeld(t *testing.T) {
	for _, c := range []struct {
		held, mostWaited time.Duration
		want             error
	}{
		{2 * time.Millisecond, 5 * time.Millisecond, nil},
		{time.Second, time.Second + longestPause, nil},
		{time.Minute, lockTimeout, ErrLocked},
	} {
		synctest.Test(t, func(t *testing.T) {
			file, nothing := Dir(t.TempDir()).File("a"), func(*Tx) {}
			if err := file.Create(nothing); err != nil {
				t.Fatal(err)
			}
			read := make(chan error)
			go func() { read <- file.Peek(time.Second, func(*Tx) { time.Sleep(c.held) }) }()
			synctest.Wait()

			began := time.Now()
			err := file.Update(nothing)
			if waited := time.Since(began); !errors.Is(err, c.want) || waited > c.mostWaited || waited < c.mostWaited/2 {
				t.Errorf("held for %s: waited %s, and got %v", c.held, waited, err)
			}
			if err := <-read; err != nil {
				t.Fatal(err)
			}
		})
	}
}
