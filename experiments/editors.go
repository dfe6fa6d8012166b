package experiments

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"condenser/internal/wholefile"
)

// This file is editors.json, the copy of editors' settings that every process on a data folder reads.

type editorsFile struct {
	// Editors has the one whose settings changed last at its end.
	Editors []editor `json:"editors,omitempty"`
	// Workspaces holds each workspace's settings, by its folder.
	Workspaces map[string]map[string]any `json:"workspaces,omitempty"`
}

type editor struct {
	Editor
	Settings map[string]any `json:"settings"`
}

// Editor is one editor, or one profile of it.
type Editor struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// HasSummarizer says that no other process can call its summarizer, which is its own model or needs its key.
	HasSummarizer bool `json:"hasSummarizer,omitempty"`
}

// Shared is what an editor's window has to say.
type Shared struct {
	Editor Editor          `json:"editor"`
	User   json.RawMessage `json:"user"`
	// KeepsUser leaves the stored user settings as they are: this window has shared them before, and another may have newer ones.
	KeepsUser bool `json:"keepsUser,omitempty"`
	// Workspace applies to the tasks that were begun in the Folders.
	Workspace json.RawMessage `json:"workspace"`
	Folders   []string        `json:"folders"`
}

// Share stores a window's settings, less the mistakes that it returns.
func (s *Sources) Share(shared Shared) ([]Mistake, error) {
	user, mistakes := validValues(Layer{Source: SourceUser, Settings: shared.User})
	workspace, passedOver := validValues(Layer{Source: SourceWorkspace, Settings: shared.Workspace})
	for _, name := range slices.Sorted(maps.Keys(workspace)) {
		if !workspaceMaySet(name) {
			delete(workspace, name)
			passedOver = append(passedOver, Mistake{Source: SourceWorkspace, Name: name, Message: "a workspace may not set " + name + ": move it to your user settings"})
		}
	}
	return append(mistakes, passedOver...), s.updateEditors(func(file *editorsFile) {
		now := editor{shared.Editor, user}
		if !shared.KeepsUser && !slices.ContainsFunc(file.Editors, func(stored editor) bool { return reflect.DeepEqual(stored, now) }) {
			file.Editors = slices.DeleteFunc(file.Editors, func(stored editor) bool { return stored.ID == now.ID })
			if len(user) > 0 {
				file.Editors = append(file.Editors, now)
			}
		}
		for _, folder := range shared.Folders {
			if delete(file.Workspaces, realPath(folder)); len(workspace) > 0 {
				file.Workspaces[realPath(folder)] = workspace
			}
		}
	})
}

// ForgetEditors drops all that editors have shared. One that is still in use shares its settings again when a window opens.
func (s *Sources) ForgetEditors() error {
	return s.updateEditors(func(file *editorsFile) { *file = editorsFile{} })
}

// workspaceMaySet keeps a folder that someone else wrote from choosing where conversations go, or which are deleted.
func workspaceMaySet(name string) bool {
	return name == "summarizer.prompt" || (!isOfSummarizer(name) && name != "keepDays")
}

func isOfSummarizer(name string) bool { return strings.HasPrefix(name, "summarizer.") }

func (s *Sources) editorsPath() string { return filepath.Join(s.dataDir, "editors.json") }

// parseEditors takes a file that was damaged for an empty one, since each window writes its part again.
func parseEditors(text string) editorsFile {
	var file editorsFile
	if err := json.Unmarshal([]byte(text), &file); err != nil || file.Workspaces == nil {
		file.Workspaces = map[string]map[string]any{}
	}
	return file
}

// updateEditors puts a change in force in this process even if it can't be stored.
func (s *Sources) updateEditors(edit func(*editorsFile)) error {
	path := s.editorsPath()
	lock := flock.New(path+".lock", flock.SetPermissions(0o600))
	err := os.MkdirAll(s.dataDir, 0o700)
	if err == nil {
		err = lock.Lock()
		defer lock.Close()
	}
	s.change(func() bool {
		s.rereadEditors()
		file := parseEditors(s.editors)
		before, _ := json.MarshalIndent(file, "", "  ")
		edit(&file)
		after, _ := json.MarshalIndent(file, "", "  ")
		if s.editors = string(after); s.editors == string(before) {
			err = nil
		} else if err == nil {
			err = wholefile.Write(path, after, 0o600)
		}
		return true
	})
	if err != nil {
		return fmt.Errorf("the editor's settings can't be stored (%w), so other windows, terminals and plugins go on without them: make room, or mend the folder's permissions", err)
	}
	return nil
}

// userLayers lists the editors' settings in the order of their changes, and says which editor has the summarizer.
// Where they disagree, off and the builtin win. A summarizer is never put together from two, which could send one's key to the other's server.
func (f editorsFile) userLayers() (layers []Layer, summarizing Editor) {
	var offs []Layer
	for _, e := range slices.Backward(f.Editors) {
		from, values := "user settings in "+e.Name, maps.Clone(e.Settings)
		switch hasSummarizer := slices.ContainsFunc(slices.Collect(maps.Keys(values)), isOfSummarizer); {
		case summarizing.ID != "":
			maps.DeleteFunc(values, func(name string, _ any) bool { return isOfSummarizer(name) })
		case hasSummarizer:
			summarizing = e.Editor
		}
		off := maps.Clone(e.Settings)
		maps.DeleteFunc(off, func(name string, value any) bool {
			return value != false && (name != "summarizer.provider" || value != ProviderBuiltin)
		})
		layers, offs = slices.Insert(layers, 0, layerOf(SourceUser, from, values)), append(offs, layerOf(SourceUser, from, off))
	}
	return append(layers, offs...), summarizing
}

// workspaceLayer is that of the nearest workspace around the first of the folders that lies in one.
func (f editorsFile) workspaceLayer(folders []string) Layer {
	for _, folder := range folders {
		if folder == "" || len(f.Workspaces) == 0 {
			continue
		}
		for below, at := "", realPath(folder); at != below; below, at = at, filepath.Dir(at) {
			if values, isWorkspace := f.Workspaces[at]; isWorkspace {
				return layerOf(SourceWorkspace, "workspace settings of "+filepath.Base(at), values)
			}
		}
	}
	return Layer{}
}

func realPath(folder string) string {
	if resolved, err := filepath.EvalSymlinks(folder); err == nil {
		return resolved
	}
	return filepath.Clean(folder)
}
