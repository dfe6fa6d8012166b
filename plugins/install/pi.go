package install

import (
	"cmp"
	"path/filepath"

	"github.com/tidwall/gjson"
)

var pi = Host{
	Command: "pi", Name: "pi", Folders: []string{"pi", "client"}, Root: "pi", Since: "1.11.0",
	Find:   findInPi,
	Add:    func(j *Job, _ Entry) error { return j.Run("install", j.Source()) },
	Remove: func(j *Job, entry Entry) error { return j.Run("remove", entry.Source) },
}

func findInPi(j *Job) (Entry, error) {
	folder := j.settingsFolder()
	settings, err := readSettings(folder, "settings.json")
	// A package is a path, or an object with a path and the user's filters.
	for _, item := range gjson.Get(settings, "packages").Array() {
		source := cmp.Or(item.Str, item.Get("source").Str)
		if !filepath.IsAbs(source) {
			source = filepath.Join(folder, source)
		}
		if j.IsOurs(source) {
			return Entry{Source: source, Enabled: true}, nil
		}
	}
	return Entry{}, err
}
