package store

import (
	"os"

	bolt "go.etcd.io/bbolt"
)

// bbolt never writes over a page that is in use, so a replaced value stays in the file until its pages are used again.
// A wipe fills those pages with zeros, under the file's lock. It is noted in the commit that calls for it,
// so the next write finishes one that a kill has cut short.

const wipeKey = 2

// Wipe has the commit followed by a wipe.
func (t *Tx) Wipe() { t.Put(Meta, wipeKey, []byte("due")) }

func (t *Tx) isWipeDue() bool { return len(t.Lookup(Meta, wipeKey)) > 0 }

// wipe follows a commit, with the file still open.
func wipe(db *bolt.DB, file *os.File) error {
	raw, err := db.Begin(true)
	if err != nil {
		return err
	}
	defer raw.Rollback() //nolint:errcheck // fails only after a commit
	info, err := file.Stat()
	if err != nil {
		return err
	}
	zeros := make([]byte, db.Info().PageSize)
	for id := range int(info.Size()) / len(zeros) {
		// A page that bbolt doesn't know lies past the end of its data, where a killed write may have left some.
		page, err := raw.Page(id)
		if err == nil && (page == nil || page.Type == "free") {
			_, err = file.WriteAt(zeros, int64(id*len(zeros)))
		}
		if err != nil {
			return err
		}
	}
	if err := file.Sync(); err != nil {
		return err
	}
	done := &Tx{tx: raw}
	done.Put(Meta, wipeKey, nil)
	return done.save()
}
