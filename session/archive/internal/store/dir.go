// Package store keeps each task in a bbolt file of its own.
//
// bbolt locks a file against every other process, so a file is open only for the length of one
// View or Update. Callers do nothing slow inside either. That lock is the package's only one.
package store

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"strings"
	"syscall"
	"time"

	bolt "go.etcd.io/bbolt"
	berrors "go.etcd.io/bbolt/errors"

	"condenser/internal/wholefile"
)

const (
	lockTimeout = 10 * time.Second
	// growthStep keeps a file's size near that of its content; bbolt's own step is 16 MB.
	growthStep    = 128 << 10
	extension     = ".db"
	temporaryName = "new-*.tmp"
	asideMark     = ".damaged-"
)

// Dir is the folder of task files.
type Dir string

// File is one task's file, which need not exist.
type File string

var unsafeInName = regexp.MustCompile(`[^a-z0-9_-]+`)

// File returns a task's file. The hash keeps any id inside the folder, and apart from others on any file system.
func (d Dir) File(taskID string) File {
	readable := unsafeInName.ReplaceAllString(strings.ToLower(taskID), "_")
	sum := sha256.Sum256([]byte(taskID))
	return d.Named(fmt.Sprintf("%.40s-%x%s", readable, sum[:8], extension))
}

// Named returns the file with a name.
func (d Dir) Named(name string) File { return File(filepath.Join(string(d), name)) }

// Files lists the task files, and the damaged ones that were set aside.
func (d Dir) Files() (files []File, aside []string, err error) {
	entries, err := os.ReadDir(string(d))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil, nil
	}
	for _, entry := range entries {
		switch path := filepath.Join(string(d), entry.Name()); {
		case strings.HasSuffix(path, extension):
			files = append(files, File(path))
		case strings.Contains(entry.Name(), asideMark):
			aside = append(aside, path)
		}
	}
	return files, aside, File(d).explain(err)
}

// Changed is when a file in the folder was last made, written or removed.
func (d Dir) Changed() time.Time {
	_, changed := File(d).Stat()
	return changed
}

// signalChange moves the folder's time, so that a watcher need not look at each file.
func (f File) signalChange() {
	_ = os.Chtimes(filepath.Dir(string(f)), time.Time{}, time.Now()) // watchers also look now and then without a signal
}

// Stat returns the file's size and time of change, or zeros.
func (f File) Stat() (int64, time.Time) {
	info, err := os.Stat(string(f))
	if err != nil {
		return 0, time.Time{}
	}
	return info.Size(), info.ModTime()
}

// Exists reports whether the file is on disk.
func (f File) Exists() bool {
	size, _ := f.Stat()
	return size > 0
}

// Stamp differs after any write, however coarse the file system's clock: each commit changes one of bbolt's first two pages.
// It is empty if the file can't be read.
func (f File) Stamp() string {
	// A file that is opened as non-blocking costs half the system calls.
	opened, err := os.OpenFile(string(f), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return ""
	}
	defer opened.Close()
	const metaSize = 128
	var metas [2 * metaSize]byte
	info, err := opened.Stat()
	for page := 0; page < 2 && err == nil; page++ {
		_, err = opened.ReadAt(metas[page*metaSize:][:metaSize], int64(page*os.Getpagesize()))
	}
	if err != nil {
		return ""
	}
	return fmt.Sprintf("%d-%d-%x", info.Size(), info.ModTime().UnixNano(), crc32.ChecksumIEEE(metas[:]))
}

// Create makes the file whole under another name first, so that a kill leaves no half-made task.
// It does nothing if the file exists.
func (f File) Create(fill func(*Tx)) error {
	if _, err := os.Stat(string(f)); err == nil {
		return nil
	}
	return f.explain(f.create(fill))
}

func (f File) create(fill func(*Tx)) error {
	folder := filepath.Dir(string(f))
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	temporary, err := os.CreateTemp(folder, temporaryName)
	if err != nil {
		return err
	}
	temporary.Close()
	defer os.Remove(temporary.Name())
	db, err := bolt.Open(temporary.Name(), 0o600, &bolt.Options{Timeout: lockTimeout})
	if err != nil {
		return err
	}
	err = fillNew(db, fill)
	if err := errors.Join(err, db.Close()); err != nil {
		return err
	}
	// A link never replaces a file that another process made meanwhile. Not every file system has links.
	if err := os.Link(temporary.Name(), string(f)); err != nil && !errors.Is(err, fs.ErrExist) {
		if err := wholefile.Rename(temporary.Name(), string(f)); err != nil {
			return err
		}
	}
	if dir, err := os.Open(folder); err == nil {
		_ = dir.Sync() // Windows can't sync a folder
		dir.Close()
	}
	return nil
}

func fillNew(db *bolt.DB, fill func(*Tx)) error {
	raw, err := db.Begin(true)
	if err != nil {
		return err
	}
	defer raw.Rollback() //nolint:errcheck // fails only after a commit
	tx := &Tx{tx: raw}
	if err := tx.initialize(fill); err != nil {
		return err
	}
	return tx.save()
}

// View runs fn on a snapshot of the file.
func (f File) View(fn func(*Tx)) error { return f.use(false, lockTimeout, f.setAside, fn) }

// Peek is View for a reader that only observes. It waits for the lock only as long as told, and leaves a damaged file where it is.
func (f File) Peek(patience time.Duration, fn func(*Tx)) error {
	leave := func(fs.FileInfo, any) error { return ErrDamaged }
	return f.use(false, patience, leave, fn)
}

// Update runs fn and, unless it fails, has its writes on disk before returning.
func (f File) Update(fn func(*Tx)) error { return f.use(true, lockTimeout, f.setAside, fn) }

// Delete removes the file.
func (f File) Delete() error {
	f.removeLeftovers()
	return f.explain(wholefile.Retry(func() error { return os.Remove(string(f)) }))
}

// removeLeftovers removes the first names that a kill during Create has left behind, which would keep a file's space and content.
func (f File) removeLeftovers() {
	leftovers, _ := fs.Glob(os.DirFS(filepath.Dir(string(f))), temporaryName)
	for _, name := range leftovers {
		leftover := filepath.Join(filepath.Dir(string(f)), name)
		if _, changed := File(leftover).Stat(); time.Since(changed) > lockTimeout {
			os.Remove(leftover)
		}
	}
}

// damage is the panic by which a failed read leaves a transaction.
type damage struct{ cause any }

// guard turns bbolt's panics on a broken file into damage. A panic in our own code is not damage.
func guard() {
	if cause := recover(); cause != nil {
		panic(damage{cause})
	}
}

func (f File) use(write bool, patience time.Duration, damaged func(fs.FileInfo, any) error, fn func(*Tx)) (err error) {
	var opened fs.FileInfo
	var handle *os.File
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case damage:
			handle.Close()
			err = damaged(opened, cause.cause)
		default:
			panic(cause)
		}
	}()
	db, tx, err := f.begin(write, patience, func(path string, flag int, mode fs.FileMode) (*os.File, error) {
		err = wholefile.Retry(func() (err error) {
			handle, err = os.OpenFile(path, flag&^os.O_CREATE, mode)
			return err
		})
		if err == nil {
			opened, err = handle.Stat()
		}
		if err == nil && opened.Size() < int64(2*os.Getpagesize()) {
			panic("it is empty or cut short")
		}
		return handle, err
	})
	if err != nil {
		return f.explain(err)
	}
	defer db.Close()
	defer tx.Rollback() //nolint:errcheck // fails only after a commit
	// The file may have been deleted while we waited for its lock.
	now, err := os.Stat(string(f))
	if err != nil || !os.SameFile(opened, now) {
		return ErrNotFound
	}
	if now.Size() < tx.Size() {
		panic(damage{"it is cut short"})
	}
	wrapped := &Tx{tx: tx, commit: tx.ID()}
	if write {
		wrapped.commit--
	}
	if version := wrapped.Version(); version > Version {
		return fmt.Errorf("%s: it was written by a newer Condenser (format %d; this one reads up to %d): update Condenser", f, version, Version)
	}
	if err := wrapped.run(fn); err != nil || !write || len(wrapped.held)+len(wrapped.written) == 0 {
		return err
	}
	isWipeDue := wrapped.isWipeDue()
	if err := wrapped.save(); err != nil {
		return f.explain(err)
	}
	f.signalChange()
	if isWipeDue {
		f.removeLeftovers()
		if err := wipe(db, handle); err != nil {
			return fmt.Errorf("%s still has erased bytes in its unused pages (%w): erase the message again", f, err)
		}
	}
	return nil
}

func (f File) begin(write bool, patience time.Duration, open func(string, int, fs.FileMode) (*os.File, error)) (*bolt.DB, *bolt.Tx, error) {
	defer guard()
	db, err := f.openWithin(patience, bolt.Options{ReadOnly: !write, OpenFile: open, NoStatistics: true})
	badHeader := errors.Is(err, berrors.ErrInvalid) || errors.Is(err, berrors.ErrChecksum) || errors.Is(err, berrors.ErrVersionMismatch)
	cutShort := err != nil && strings.Contains(err.Error(), "file size too small")
	if badHeader || cutShort {
		panic(err)
	}
	if err != nil {
		return nil, nil, err
	}
	db.AllocSize = growthStep
	tx, err := db.Begin(write)
	if err != nil {
		db.Close()
	}
	return db, tx, err
}

func (f File) setAside(opened fs.FileInfo, cause any) error {
	aside := string(f) + asideMark + time.Now().UTC().Format("20060102-150405.000")
	err := wholefile.Retry(func() error {
		// Another process may have set it aside meanwhile, and stored the task anew.
		if now, err := os.Stat(string(f)); err != nil || !os.SameFile(opened, now) {
			return fs.ErrNotExist
		}
		return os.Rename(string(f), aside) //nolint:forbidigo // each try must look first
	})
	if errors.Is(err, fs.ErrNotExist) {
		return ErrNotFound
	} else if err != nil {
		return fmt.Errorf("%s is %w (%v) and could not be set aside (%w): move it away by hand", f, ErrDamaged, cause, err)
	}
	return fmt.Errorf("the task's file is %w (%v) and was set aside as %s: restore a backup, or open the task again and sync its history", ErrDamaged, cause, aside)
}
