package experiments

import (
	"encoding/json"
	"maps"
	"slices"
)

// The sources of layers, the weakest first. A client may name its own layers otherwise.
const (
	SourceDefault   = "default"
	SourceDefaults  = "defaults"
	SourceFile      = "file"
	SourceOption    = "option"
	SourceUser      = "user"
	SourceWorkspace = "workspace"
	SourceClient    = "client"
)

// Flag is the name of the setting that turns automatic condensing on.
const Flag = "autoCondenseContext"

// Origin is what a process adds to the data folder's settings for the tasks that it drives.
// A task stores it, so that every other process resolves the same values.
type Origin struct {
	// Defaults count where the user has said nothing.
	Defaults Layer `json:"defaults,omitzero"`
	// Config is a file that takes the place of config.json.
	Config string `json:"config,omitempty"`
	// Options come from the command line, by the option's name. An editor can turn off what one turns on, but not the reverse.
	Options map[string]Option `json:"options,omitempty"`
	// Client is what a client of the protocol has set. It lies over all else.
	Client []Layer `json:"client,omitempty"`
	// Editor is the id of the editor whose window the process serves.
	Editor string `json:"editor,omitempty"`
}

// Option is a command-line option that turns a setting on or off.
type Option struct {
	Setting string `json:"setting"`
	IsOn    bool   `json:"isOn"`
}

// AgentDefaults are those of a way in that the user has chosen in order to have an agent's context condensed.
func AgentDefaults(from string) Layer {
	return layerOf(SourceDefaults, from, map[string]any{Flag: true, "autoRecall": true})
}

func layerOf(source, from string, values map[string]any) Layer {
	encoded, _ := json.Marshal(values) // plain values always encode
	return Layer{Source: source, From: from, Settings: encoded}
}

func (o Origin) options(isOn bool) (layers []Layer) {
	for _, name := range slices.Sorted(maps.Keys(o.Options)) {
		if option := o.Options[name]; option.IsOn == isOn {
			layers = append(layers, layerOf(SourceOption, name, map[string]any{option.Setting: isOn}))
		}
	}
	return layers
}

// Storable leaves out bad values, which may be keys, and the summarizer's endpoint, for which no other process has the key.
func (o Origin) Storable() Origin {
	storable := func(layers ...Layer) map[string]any {
		values, _ := validValues(layers...)
		maps.DeleteFunc(values, func(name string, value any) bool { return isOfSummarizer(name) && value != ProviderBuiltin })
		return values
	}
	if o.Defaults.Settings != nil {
		o.Defaults = layerOf(o.Defaults.Source, o.Defaults.From, storable(o.Defaults))
	}
	if len(o.Client) > 0 {
		o.Client = []Layer{layerOf(SourceClient, "", storable(o.Client...))}
	}
	return o
}

// validValues returns the values that some layers set, by their dotted names, and what was skipped.
func validValues(layers ...Layer) (map[string]any, []Mistake) {
	r, values := Resolve(layers...), map[string]any{}
	for _, value := range r.ValuesOf(slices.Collect(maps.Keys(r.sources))...) {
		values[value.Name] = value.Value
	}
	return values, r.Mistakes
}
