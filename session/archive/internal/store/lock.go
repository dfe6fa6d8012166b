package store

import (
	"errors"
	"time"

	bolt "go.etcd.io/bbolt"
	berrors "go.etcd.io/bbolt/errors"
)

// The pauses between tries for a file's lock.
const firstPause, longestPause = time.Millisecond, 50 * time.Millisecond

// openWithin waits for the file's lock. bbolt's own wait would cost a turn 50 ms, however briefly a reader held the file.
func (f File) openWithin(patience time.Duration, options bolt.Options) (*bolt.DB, error) {
	options.Timeout = time.Nanosecond // one try
	deadline := time.Now().Add(patience)
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		db, err := bolt.Open(string(f), 0o600, &options)
		if !errors.Is(err, berrors.ErrTimeout) || !time.Now().Before(deadline) {
			return db, err
		}
		time.Sleep(min(pause, time.Until(deadline)))
	}
}
