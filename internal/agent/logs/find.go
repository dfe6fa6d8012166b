package logs

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"condenser/internal/agent"
	"condenser/internal/agent/transcript"
	"condenser/internal/chat"
	"condenser/internal/textfile"
	"condenser/internal/wire"
)

// maxFound bounds Find's list, and with it the number of files that it opens.
const maxFound = 200

// Found is a log on this machine.
type Found struct {
	Path       string    `json:"path"`
	Agent      string    `json:"agent"`
	Title      string    `json:"title"`
	Bytes      int64     `json:"bytes"`
	ModifiedAt time.Time `json:"modifiedAt"`
	// FolderFile is as in transcript.Folder.
	FolderFile string `json:"-"`
}

// place is where an agent keeps logs. Only pattern has wildcards, since a folder's name may hold brackets.
type place struct{ agent, folder, pattern, folderFile string }

func places(withSubagents bool) []place {
	var all []place
	for _, logs := range agent.Logs() {
		for _, own := range logs.Folders {
			if os.Getenv(own.Overridden) != "" {
				continue
			}
			if withSubagents {
				own.Patterns = slices.Concat(own.Patterns, own.Subagents)
			}
			for _, pattern := range own.Patterns {
				all = append(all, place{logs.Name, folder(own.Variable, own.Usual), pattern, own.FolderFile})
			}
		}
		for _, id := range slices.Sorted(maps.Keys(logs.Extensions)) {
			all = append(all, extensionPlaces(logs.Extensions[id], id+"/"+logs.InExtension)...)
		}
	}
	return all
}

// SearchedAgents names the agents whose logs Find looks for.
func SearchedAgents() (names []string) {
	for _, place := range places(false) {
		names = append(names, place.agent)
	}
	return slices.Compact(names)
}

// folder is the one that a variable names, or else the usual one in the home folder, if there is one.
func folder(variable, usual string) string {
	if named := os.Getenv(variable); named != "" || usual == "" {
		return named
	}
	home, _ := os.UserHomeDir()
	return filepath.Join(home, usual)
}

// extensionPlaces puts a pattern in each folder where editors keep their extensions' storage.
func extensionPlaces(name, pattern string) []place {
	home, _ := os.UserHomeDir()
	config, _ := os.UserConfigDir()
	storage := "User/globalStorage/" + pattern
	return []place{
		{agent: name, folder: config, pattern: "*/" + storage},             // VS Code and its forks
		{agent: name, folder: home, pattern: ".*-server*/data/" + storage}, // their remote hosts
		{agent: name, folder: home, pattern: ".vscode-remote/data/" + storage},
		{agent: name, folder: home, pattern: ".var/app/*/config/*/" + storage}, // Flatpak
		{agent: name, folder: folder("XDG_DATA_HOME", ".local/share"), pattern: "code-server/" + storage},
		{agent: name, folder: os.Getenv("LOCALAPPDATA"), pattern: "code-server/Data/" + storage},
	}
}

// Find lists the newest of FindAll, with their titles.
func Find() []Found {
	found := FindAll()
	found = found[:min(len(found), maxFound)]
	for i := range found {
		found[i].Title = titleOf(found[i].Path)
	}
	return found
}

// FindAll lists the logs in the agents' usual folders, newest first. It opens none.
func FindAll() []Found { return findIn(places(false)) }

// FindWithSubagents adds the logs that sub-agents have in folders of their own.
func FindWithSubagents() []Found { return findIn(places(true)) }

func findIn(places []place) []Found {
	found := []Found{}
	for _, place := range places {
		if !filepath.IsAbs(place.folder) {
			continue
		}
		names, _ := fs.Glob(os.DirFS(place.folder), place.pattern) // the patterns are well formed
		for _, name := range names {
			path := filepath.Join(place.folder, name)
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() > 0 {
				found = append(found, Found{Path: path, Agent: place.agent, Bytes: info.Size(), ModifiedAt: info.ModTime(), FolderFile: place.folderFile})
			}
		}
	}
	slices.SortFunc(found, func(a, b Found) int { return cmp.Or(b.ModifiedAt.Compare(a.ModifiedAt), cmp.Compare(a.Path, b.Path)) })
	return slices.CompactFunc(found, func(a, b Found) bool { return a.Path == b.Path })
}

// titleOf reads only the start of a log, and more of it if the human has not spoken by then.
func titleOf(path string) string {
	for _, size := range []int64{16 << 10, 256 << 10} {
		head, _ := loadPart(path, 0, size)
		if log, err := Read(head); err == nil && log.Title != "" {
			return log.Title
		}
		// The start of a single JSON value is not valid, but its first block may be whole.
		if head = textfile.Decode(head); chat.CheckNesting(head) == nil {
			if block := chat.First(gjson.ParseBytes(head), "0.content.0", "messages.0.content.0"); gjson.Valid(block.Raw) {
				return title(firstHumanWords(wire.Anthropic, []json.RawMessage{[]byte(transcript.Message("user", []string{block.Raw}))}))
			}
		}
	}
	return ""
}
