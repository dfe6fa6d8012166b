package experiments

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// SourceDefault is the source of a value that no layer sets.
const SourceDefault = "default"

// Layer is one source's settings, as With takes them.
type Layer struct {
	Source   string          `json:"source"`
	Settings json.RawMessage `json:"settings"`
}

// Value is one setting as it is in force.
type Value struct {
	Name string `json:"name"`
	// Value is nil for a setting that is unset and has no default.
	Value  any    `json:"value"`
	Source string `json:"source"`
}

// Mistake is a setting, or with no name a whole layer, that was passed over.
type Mistake struct {
	Source  string `json:"source"`
	Name    string `json:"name,omitempty"`
	Message string `json:"message"`

	layer int
}

// Resolution is what some layers add up to.
type Resolution struct {
	Settings Settings
	Mistakes []Mistake
	sources  map[string]string
	// layer counts the layers laid so far.
	layer int
}

// Resolve lays each layer over the ones before it. A bad value is passed over and the rest apply, except that
// the builtin stands in for a summarizer whose address is in doubt: the rest of it could name another server.
func Resolve(layers ...Layer) Resolution {
	r := Resolution{Settings: Default(), Mistakes: []Mistake{}, sources: map[string]string{}}
	for _, layer := range layers {
		members, err := membersOf(layer.Settings)
		if err != nil {
			r.Mistakes = append(r.Mistakes, Mistake{Source: layer.Source, Message: err.Error()})
		}
		r.layAll(layer.Source, "", members)
		r.layer++
	}
	if at := slices.IndexFunc(r.Mistakes, Mistake.concernsEndpoint); at >= 0 {
		r.Settings.Summarizer.Provider, r.sources["summarizer.provider"] = ProviderBuiltin, r.Mistakes[at].Source
		r.Mistakes[at].Message += " (until then, the builtin summarizer stands in)"
	}
	return r
}

func (r *Resolution) layAll(source, prefix string, members map[string]any) {
	for _, key := range slices.Sorted(maps.Keys(members)) {
		name := strings.TrimPrefix(prefix+key, section+".")
		inner, isObject := members[key].(map[string]any)
		if _, isGroup := groupExamples[name]; !isGroup || !isObject {
			r.lay(source, name, members[key])
			continue
		}
		if slices.Contains(perModel, name) {
			r.lay(source, name, nil) // it is replaced whole
		}
		r.layAll(source, name+".", inner)
	}
}

func (r *Resolution) lay(source, name string, value any) {
	next := r.Settings
	if err := next.set(name, value); err != nil {
		r.Mistakes = append(r.Mistakes, Mistake{Source: source, Name: meant(name), Message: err.Error(), layer: r.layer})
		return
	}
	r.Settings = next
	// A source that sends its settings in several layers mends a mistake by sending the setting again.
	r.Mistakes = slices.DeleteFunc(r.Mistakes, func(m Mistake) bool { return m.Source == source && m.Name == name && m.layer < r.layer })
	for _, known := range names() {
		if name == known || strings.HasPrefix(name, known+".") || strings.HasPrefix(known, name+".") {
			r.sources[known] = source
		}
	}
}

// meant is the setting that a name stands for, if any. The name itself is never passed on, as it may be a key.
func meant(name string) string {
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
func (r Resolution) Values() []Value {
	encoded, _ := json.Marshal(r.Settings) // plain values always encode
	var values []Value
	for _, name := range names() {
		source, isSet := r.sources[name]
		if !isSet {
			source = SourceDefault
		}
		values = append(values, Value{Name: name, Value: gjson.GetBytes(encoded, name).Value(), Source: source})
	}
	return values
}
