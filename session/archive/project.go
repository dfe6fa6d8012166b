package archive

import (
	"errors"
	"fmt"
	"path/filepath"

	"condenser/internal/chat"
	"condenser/session/archive/internal/store"
)

// ProjectPinPrefix starts the handle of a project's pin, as in "pp2".
const ProjectPinPrefix = "pp"

// Project is what is stored for all the tasks of a project, in a file of its own.
type Project struct {
	Root string       `json:"root"`
	Pins []ProjectPin `json:"pins"`
	// PinCount counts all that were ever made, so that no handle is used twice.
	PinCount int `json:"pinCount"`
}

// ProjectPin is a note that the user wants every task to have.
type ProjectPin struct {
	Handle string `json:"handle"`
	Note   string `json:"note"`
	// From is the message or pin whose words it has, as "task/m12", if there is one.
	From string `json:"from,omitempty"`
	// Author is whose words those are, if they are not the human's.
	Author chat.Author `json:"author,omitempty"`
	// Redacted says that what looked like a secret was taken out of it.
	Redacted bool `json:"redacted,omitempty"`
}

func (f Folder) projectFile(root string) store.File {
	return store.Dir(filepath.Join(string(f), "projects")).File(root)
}

// Project reads a project. One for which nothing is stored has no pins.
func (f Folder) Project(root string) (Project, error) {
	project := Project{Root: root, Pins: []ProjectPin{}}
	err := f.projectFile(root).View(func(tx *store.Tx) { tx.Decode(store.Meta, headKey, &project) })
	if err != nil && !errors.Is(err, ErrNotFound) {
		return project, fmt.Errorf("the pins of %s can't be read: %w", root, err)
	}
	return project, nil
}

// UpdateProject stores what edit changes, in one transaction. If edit fails, nothing changes.
func (f Folder) UpdateProject(root string, edit func(*Project) error) error {
	file, project := f.projectFile(root), Project{Root: root, Pins: []ProjectPin{}}
	if err := file.Create(func(tx *store.Tx) { tx.Encode(store.Meta, headKey, project) }); err != nil {
		return err
	}
	return file.Update(func(tx *store.Tx) {
		tx.Decode(store.Meta, headKey, &project)
		tx.Fail(edit(&project))
		tx.Encode(store.Meta, headKey, project)
	})
}
