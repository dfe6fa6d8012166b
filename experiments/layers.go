package experiments

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Layer is one source's settings, as With takes them.
type Layer struct {
	Source string `json:"source"`
	// From is the source in words for the user, where its name doesn't say enough.
	From     string          `json:"from,omitempty"`
	Settings json.RawMessage `json:"settings"`
}

// IsEmpty reports whether the layer says nothing.
func (l Layer) IsEmpty() bool {
	members, err := membersOf(l.Settings)
	return len(members) == 0 && err == nil
}

// Value is one setting as it is in force.
type Value struct {
	Name string `json:"name"`
	// Value is nil for a setting that is unset and has no default.
	Value  any    `json:"value"`
	Source string `json:"source"`
	// From is the source in words for the user.
	From string `json:"from"`
}

// Mistake is a setting, or with no name a whole layer, that was passed over.
type Mistake struct {
	Source  string `json:"source"`
	Name    string `json:"name,omitempty"`
	Message string `json:"message"`

	// layer is the index of the layer that it is in.
	layer int
}

// Resolution is what some layers add up to.
type Resolution struct {
	Settings Settings
	Mistakes []Mistake
	// File is the path of the settings file, whether or not it exists.
	File string

	sources map[string]Layer
	// onlyIn is the id of the editor that alone can call the summarizer, if there is one.
	onlyIn string
}

// Resolve applies each layer over the ones before it. A bad value is skipped and the rest apply, except that
// the builtin stands in for a summarizer whose address is in doubt: the rest of it could name another server.
func Resolve(layers ...Layer) Resolution { return resolveOver(Default(), layers) }

func resolveOver(base Settings, layers []Layer) Resolution {
	r := applyLayers(base, layers...)
	if at := slices.IndexFunc(r.Mistakes, Mistake.concernsEndpoint); at >= 0 {
		r.Settings.Summarizer.Provider, r.sources["summarizer.provider"] = ProviderBuiltin, layers[r.Mistakes[at].layer]
		r.Mistakes[at].Message += " (until then, the builtin summarizer stands in)"
	}
	return r
}

func applyLayers(base Settings, layers ...Layer) Resolution {
	r := Resolution{Settings: base, Mistakes: []Mistake{}, sources: map[string]Layer{}}
	for index, layer := range layers {
		members, err := membersOf(layer.Settings)
		if err != nil {
			r.Mistakes = append(r.Mistakes, Mistake{Source: layer.Source, Message: err.Error()})
		}
		for _, setting := range flatten("", members) {
			r.apply(layer, index, setting.Name, setting.Value)
		}
	}
	return r
}

// flatten lists an object's settings by their dotted names. It goes in order of name, so that "summarizer.model" overrides "summarizer".
func flatten(prefix string, members map[string]any) (settings []Value) {
	for _, key := range slices.Sorted(maps.Keys(members)) {
		name := strings.TrimPrefix(prefix+key, section+".")
		inner, isObject := members[key].(map[string]any)
		switch {
		case !isObject || groupExamples[name] == "":
			settings = append(settings, Value{Name: name, Value: members[key]})
		case name == section:
			settings = append(settings, flatten("", inner)...)
		case slices.Contains(perModel, name):
			settings = append(settings, Value{Name: name}) // it is replaced whole
			fallthrough
		default:
			settings = append(settings, flatten(name+".", inner)...)
		}
	}
	return settings
}

// apply sets one value from the layer at an index, or notes why it can't.
func (r *Resolution) apply(source Layer, index int, name string, value any) {
	next := r.Settings
	if err := next.set(name, value); err != nil {
		r.Mistakes = append(r.Mistakes, Mistake{Source: source.Source, Name: intendedSetting(name), Message: err.Error(), layer: index})
		return
	}
	r.Settings = next
	// A source that sends its settings in several layers mends a mistake by sending the setting again.
	r.Mistakes = slices.DeleteFunc(r.Mistakes, func(m Mistake) bool { return m.Source == source.Source && m.Name == name && m.layer < index })
	for _, known := range names() {
		if name == known || strings.HasPrefix(name, known+".") || strings.HasPrefix(known, name+".") {
			r.sources[known] = source
		}
	}
}

// intendedSetting is the setting that a name stands for, if any. The name itself is never passed on, as it may be a key.
func intendedSetting(name string) string {
	if setting, _, ok := splitPerModel(name); ok {
		return setting
	}
	if slices.Contains(names(), name) {
		return name
	}
	if near := nearest(name, append(names(), "summarizer")); near != "" {
		return near
	}
	if strings.HasPrefix(name, "summarizer.") {
		return "summarizer"
	}
	return ""
}

func (m Mistake) concernsEndpoint() bool {
	return slices.Contains([]string{"summarizer", "summarizer.provider", "summarizer.baseUrl", "summarizer.model", "summarizer.apiKeyEnv"}, m.Name)
}

func names() []string {
	all := slices.AppendSeq(slices.Clone(perModel), maps.Keys(setters))
	slices.Sort(all)
	return all
}

// Values lists every setting, by name.
func (r Resolution) Values() []Value { return r.ValuesOf(names()...) }

// Value is one setting.
func (r Resolution) Value(name string) Value { return r.ValuesOf(name)[0] }

// ValuesOf lists some settings.
func (r Resolution) ValuesOf(names ...string) (values []Value) {
	encoded, _ := json.Marshal(r.Settings) // plain values always encode
	for _, name := range names {
		layer, isSet := r.sources[name]
		if !isSet {
			layer = Layer{Source: SourceDefault, From: "the default"}
		}
		values = append(values, Value{name, gjson.GetBytes(encoded, name).Value(), layer.Source, cmp.Or(layer.From, layer.Source+" settings")})
	}
	return values
}

// keepKeyFor unsets the key variable that the settings file names for its server, where an editor has chosen another.
func (r *Resolution) keepKeyFor(inFile Summarizer) {
	server := func(s Summarizer) string { return cmp.Or(s.BaseURL, s.Provider) }
	isBy := func(name, source string) bool { return r.sources["summarizer."+name].Source == source }
	hasMoved := server(inFile) != ProviderAuto && server(inFile) != server(r.Settings.Summarizer)
	if hasMoved && isBy("apiKeyEnv", SourceFile) && (isBy("baseUrl", SourceUser) || isBy("provider", SourceUser)) {
		r.Settings.Summarizer.APIKeyEnv = ""
		delete(r.sources, "summarizer.apiKeyEnv")
	}
}

// SummarizerFor is the summarizer of a process with that origin. The builtin stands in for one that only an editor can call.
func (r Resolution) SummarizerFor(origin Origin) Summarizer {
	summarizer := r.Settings.Summarizer
	if r.onlyIn != "" && r.onlyIn != origin.Editor {
		summarizer.Provider = ProviderBuiltin
	}
	return summarizer
}
