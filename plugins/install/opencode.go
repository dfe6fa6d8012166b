package install

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"
)

var opencode = Host{
	Command: "opencode", Name: "opencode", Folders: []string{"opencode", "client"}, Root: "opencode", Since: "1.19.5",
	Find: findInOpencode, Add: addToOpencode, Remove: removeFromOpencode,
}

// opencodeEntry is an item of the list "plugin" in one of opencode's global settings files.
type opencodeEntry struct {
	file, source string
	index        int
}

func opencodeEntries(j *Job) (entries []opencodeEntry, err error) {
	for _, base := range []string{"config.json", "opencode.json", "opencode.jsonc", "tui.json", "tui.jsonc"} {
		file := filepath.Join(j.settingsFolder(), "opencode", base)
		settings, err := readSettings(file)
		if err != nil {
			return nil, err
		}
		for index, item := range gjson.Get(settings, "plugin").Array() {
			// An item is a path, or a list of a path and its options.
			if item.IsArray() {
				item = item.Get("0")
			}
			if j.IsOurs(item.Str) {
				entries = append(entries, opencodeEntry{file, item.Str, index})
			}
		}
	}
	return entries, nil
}

func findInOpencode(j *Job) (Entry, error) {
	entries, err := opencodeEntries(j)
	if len(entries) == 0 {
		return Entry{}, err
	}
	return Entry{Source: entries[0].source, Enabled: true}, nil
}

// addToOpencode has nothing to do for an upgrade, since opencode reads the folder in place.
func addToOpencode(j *Job, entry Entry) error {
	if entry.Enabled {
		return nil
	}
	return j.Run("plugin", j.Source(), "--global")
}

// removeFromOpencode edits the settings, since opencode has no command for it.
func removeFromOpencode(j *Job, _ Entry) error {
	entries, err := opencodeEntries(j)
	for _, entry := range slices.Backward(entries) {
		if err := entry.remove(); err != nil {
			return fmt.Errorf("%q could not be taken out of %s: %w", entry.source, entry.file, err)
		}
		j.Say(`Took the plugin out of the list "plugin" in %s`, entry.file)
	}
	return err
}

// remove writes in place, so that the file keeps its permissions, and stays a link if it is one.
func (e opencodeEntry) remove() error {
	text, err := os.ReadFile(e.file)
	if err == nil {
		text, err = withoutPlugin(text, e.index)
	}
	if err != nil {
		return err
	}
	return os.WriteFile(e.file, text, 0o600)
}

// withoutPlugin cuts an item and its comma out of the list "plugin". Every comment stays.
func withoutPlugin(text []byte, index int) ([]byte, error) {
	const byteOrderMark = "\ufeff"
	settings, err := hujson.Parse(append(bytes.Replace(text, []byte(byteOrderMark), []byte("   "), 1), '\n'))
	if err != nil {
		return nil, err
	}
	items := settings.Find("/plugin").Value.(*hujson.Array).Elements
	item := items[index]
	before, after := text[:item.StartOffset], text[item.EndOffset:]
	switch {
	case index < len(items)-1 || item.AfterExtra != nil:
		after = slices.Concat(item.AfterExtra, after[len(item.AfterExtra)+1:])
	case index > 0:
		comma := items[index-1].EndOffset + len(items[index-1].AfterExtra)
		before = slices.Concat(before[:comma], before[comma+1:])
	}
	if len(bytes.TrimSpace(item.BeforeExtra)) == 0 {
		before = before[:len(before)-len(item.BeforeExtra)]
	}
	return slices.Concat(before, after), nil
}
