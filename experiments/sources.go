package experiments

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"condenser/internal/wholefile"
)

const watchEvery = 300 * time.Millisecond

// Sources is one process's view of all that settings come from. It is safe for concurrent use.
type Sources struct {
	// dataDir is empty where no file is read.
	dataDir string
	base    Settings

	// mu guards the fields below. No listener is called under it.
	mu     sync.Mutex
	origin Origin
	// storable is the origin as tasks store it.
	storable Origin
	// configs holds each settings file that has been asked for, by its path.
	configs map[string]*watchedFile
	// editors is the text of editors.json in force, and editorsOnDisk the last that was read.
	editors, editorsOnDisk string
	resolved               map[string]*Resolution
	listeners              []func()
}

// NewSources reads a data folder's settings for a process.
func NewSources(dataDir string, origin Origin) *Sources {
	s := Fixed(Default())
	s.dataDir, s.origin, s.storable = dataDir, origin, origin.Storable()
	s.rereadEditors()
	return s
}

// Fixed returns sources that read no file.
func Fixed(settings Settings) *Sources {
	return &Sources{base: settings, configs: map[string]*watchedFile{}, resolved: map[string]*Resolution{}}
}

// Origin returns this process's, as it is and as tasks store it.
func (s *Sources) Origin() (own, storable Origin) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.origin, s.storable
}

// SetOrigin replaces this process's.
func (s *Sources) SetOrigin(origin Origin) {
	s.change(func() bool {
		s.origin, s.storable = origin, origin.Storable()
		return true
	})
}

// OnChange has a function called after each change.
func (s *Sources) OnChange(listener func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.listeners = append(s.listeners, listener)
}

func (s *Sources) change(apply func() (hasChanged bool)) {
	s.mu.Lock()
	var listeners []func()
	if apply() {
		clear(s.resolved)
		listeners = s.listeners
	}
	s.mu.Unlock()
	for _, listener := range listeners {
		listener()
	}
}

// Own resolves the settings of a task that this process drives.
func (s *Sources) Own(folders ...string) *Resolution {
	origin, _ := s.Origin()
	return s.Resolve(origin, folders...)
}

// Resolve gives the settings of a task: it has an origin, and may have been begun in a folder, which may have a project around it.
// Callers must not change the result.
func (s *Sources) Resolve(origin Origin, folders ...string) *Resolution {
	s.mu.Lock()
	defer s.mu.Unlock()
	key := keyOf(origin, folders)
	if known := s.resolved[key]; known != nil {
		return known
	}
	r := s.resolve(origin, parseEditors(s.editors), folders)
	s.resolved[key] = r
	return r
}

// WithoutEditors is what an origin and its settings file say by themselves.
func (s *Sources) WithoutEditors(origin Origin) Settings {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.resolve(origin, editorsFile{}, nil).Settings
}

func (s *Sources) resolve(origin Origin, editors editorsFile, folders []string) *Resolution {
	config := s.config(origin)
	users, summarizing := editors.userLayers()
	r := resolveOver(s.base, slices.Concat(
		[]Layer{origin.Defaults, {Source: SourceFile, From: cmp.Or(origin.Config, "config.json"), Settings: []byte(config.Text)}},
		origin.options(true), users, []Layer{editors.workspaceLayer(folders)}, origin.options(false), origin.Client,
	))
	r.keepKeyFor(Resolve(Layer{Settings: []byte(config.Text)}).Settings.Summarizer)
	if config.Problem != "" {
		r.Mistakes = append(r.Mistakes, Mistake{Source: SourceFile, Message: config.Problem})
	}
	if _, byClient := Resolve(origin.Client...).sources["summarizer.provider"]; summarizing.HasSummarizer && !byClient {
		r.onlyIn = summarizing.ID
	}
	r.File = s.configPath(origin)
	return &r
}

// keyOf tells origins apart. A client's layers may hold any text, and so are not encoded as JSON.
func keyOf(origin Origin, folders []string) string {
	var layers []string
	for _, layer := range append([]Layer{origin.Defaults}, origin.Client...) {
		layers = append(layers, layer.Source, layer.From, string(layer.Settings))
	}
	key, _ := json.Marshal([]any{layers, origin.Config, origin.Options, folders})
	return string(key)
}

func (s *Sources) configPath(origin Origin) string {
	return cmp.Or(origin.Config, filepath.Join(s.dataDir, "config.json"))
}

func (s *Sources) config(origin Origin) File {
	if s.dataDir == "" {
		return File{}
	}
	path := s.configPath(origin)
	if s.configs[path] == nil {
		first := File{}.Reread(path, origin.Config == "")
		s.configs[path] = &watchedFile{inForce: first, last: first, isOptional: origin.Config == ""}
	}
	return s.configs[path].inForce
}

func (s *Sources) rereadEditors() (hasChanged bool) {
	if s.dataDir == "" {
		return false
	}
	text, err := wholefile.Read(s.editorsPath())
	if string(text) == s.editorsOnDisk || (err != nil && !errors.Is(err, fs.ErrNotExist)) {
		return false
	}
	s.editors, s.editorsOnDisk = string(text), string(text)
	return true
}

// CatchUp takes in an editor's change now, so that a request which follows it can't overtake Watch.
func (s *Sources) CatchUp() { s.change(s.rereadEditors) }

// Watch follows the files until ctx ends.
func (s *Sources) Watch(ctx context.Context) {
	for ticks := time.Tick(watchEvery); s.dataDir != ""; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		s.change(func() bool {
			hasChanged := s.rereadEditors()
			for path, file := range s.configs {
				hasChanged = file.reread(path) || hasChanged
			}
			return hasChanged
		})
	}
}

// Scope is the flag for one kind of task.
type Scope struct {
	// Tasks says which, to follow "for".
	Tasks string `json:"tasks"`
	// Folder is set for a workspace's.
	Folder string `json:"folder,omitempty"`
	IsOn   bool   `json:"isOn"`
	From   string `json:"from"`
}

// Scopes tells where the flag is on: for each way in, and for each workspace that sets it.
func (s *Sources) Scopes() []Scope {
	own, _ := s.Origin()
	scope := func(tasks string, defaults Layer, folder string) Scope {
		r := s.Resolve(Origin{Defaults: defaults, Config: own.Config}, folder)
		return Scope{tasks, folder, r.Settings.AutoCondenseContext, r.Value(Flag).From}
	}
	scopes := []Scope{scope("terminal agents and plugins", AgentDefaults("their default"), ""), scope("other agents", Layer{}, "")}
	s.mu.Lock()
	workspaces := parseEditors(s.editors).Workspaces
	s.mu.Unlock()
	for _, folder := range slices.Sorted(maps.Keys(workspaces)) {
		if _, setsFlag := workspaces[folder][Flag]; setsFlag {
			scopes = append(scopes, scope("tasks in "+filepath.Base(folder), Layer{}, folder))
		}
	}
	return scopes
}
