package install

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"condenser/internal/agent/launch"
)

// Enable installs the plugin, or brings it up to date. The flags are given to Condenser wherever the plugin starts it.
func (j *Job) Enable(flags ...string) error {
	if err := j.requireAgent(); err != nil {
		return err
	}
	unlock, err := j.lock()
	if err != nil {
		return j.unwritable(err)
	}
	defer unlock()
	entry, err := j.Find(j)
	if err != nil {
		return err
	}
	if err = j.write(flags); err == nil {
		err = j.register(entry)
	}
	// Files that the agent's settings name must stay.
	if err != nil {
		if now, unread := j.Find(j); unread == nil && now.Source != j.Source() {
			err = errors.Join(err, j.removeFiles())
		}
	}
	return err
}

func (j *Job) write(flags []string) error {
	files, err := j.files(flags)
	if err != nil {
		return err
	}
	files[receiptFile] = launch.Encode(receiptFor(flags, files))
	if err := copyOwnProgram(j.Program()); err != nil {
		return j.unwritable(err)
	}
	j.Say("Copied this program to %s", j.Program())
	if err := writeFiles(j.Folder(), files); err != nil {
		return j.unwritable(err)
	}
	j.Say("Wrote the plugin to %s", j.Folder())
	return nil
}

// register replaces a plugin from elsewhere, since two would both condense.
func (j *Job) register(entry Entry) (err error) {
	if entry.Source != "" && entry.Source != j.Source() {
		err, entry = j.Remove(j, entry), Entry{}
	}
	if err == nil {
		err = j.Add(j, entry)
	}
	if err != nil {
		return fmt.Errorf("%s did not take the plugin. %w\nMend that, and run 'condenser enable %s' again. If it is your organization's policy, ask its administrator", j.Name, err, j.Command)
	}
	return nil
}

// Disable removes the plugin and its files, and reports whether there was any. Tasks stay.
func (j *Job) Disable() (wasThere bool, err error) {
	if launch.Exists(j.pluginsFolder()) {
		unlock, err := j.lock()
		if err != nil {
			return false, j.unwritable(err)
		}
		defer unlock()
	}
	entry, err := j.Find(j)
	if err != nil {
		return false, err
	}
	wasThere = entry.Source != "" || launch.Exists(j.Folder())
	if entry.Source != "" {
		if err := j.requireAgent(); err != nil {
			return true, err
		}
		if err := j.Remove(j, entry); err != nil {
			return true, fmt.Errorf("%s did not remove the plugin. %w\nMend that, and run 'condenser disable %s' again", j.Name, err, j.Command)
		}
	}
	return wasThere, j.removeFiles()
}

// removeFiles removes the copy of the program with the last plugin.
func (j *Job) removeFiles() error {
	folders := []string{j.Folder()}
	isInUse := slices.ContainsFunc(Commands(), func(other string) bool { return other != j.Command && launch.Exists(j.pluginsFolder(), other) })
	if !isInUse {
		folders = append(folders, filepath.Dir(j.Program()))
	}
	for _, folder := range folders {
		if !launch.Exists(folder) {
			continue
		}
		if err := os.RemoveAll(folder); err != nil {
			return fmt.Errorf("%w: close %s, and run 'condenser disable %s'", err, j.Name, j.Command)
		}
		j.Say("Removed %s", folder)
	}
	return nil
}

// IsOnPath reports whether the agent is installed.
func (h Host) IsOnPath() bool {
	_, err := exec.LookPath(h.Command)
	return err == nil
}

func (j *Job) requireAgent() error {
	if j.IsOnPath() {
		return nil
	}
	remedy := "add its folder to PATH, or install it"
	if command := j.launcher().Install; command != "" {
		remedy += " with '" + command + "'"
	}
	return fmt.Errorf("%s is not on PATH, and its own command is needed to change its plugins: %s", j.Command, remedy)
}

func (j *Job) lock() (unlock func(), err error) {
	if err := os.MkdirAll(j.pluginsFolder(), 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(j.pluginsFolder(), "lock"))
	_, err = lock.TryLockContext(j.Context, 100*time.Millisecond)
	return func() { lock.Close() }, err
}

func (j *Job) unwritable(err error) error {
	return fmt.Errorf("%s can't be written to (%w): mend its permissions or make room, or choose another folder with --data-dir", j.pluginsFolder(), err)
}
