package logs

import (
	"cmp"
	"encoding/json"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/tidwall/gjson"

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
}

// place is where an agent keeps logs. Only pattern has wildcards, since a folder's name may hold brackets.
type place struct{ agent, folder, pattern string }

const taskHistories = "tasks/*/api_conversation_history.json"

var extensions = map[string]string{
	"rooveterinaryinc.roo-cline":        "Roo Code",
	"rooveterinaryinc.roo-code-nightly": "Roo Code",
	"zoocodeorganization.zoo-code":      "Zoo Code",
	"saoudrizwan.claude-dev":            "Cline",
}

func places() []place {
	home, _ := os.UserHomeDir()
	config, _ := os.UserConfigDir()
	folder := func(variable, usual string) string { return cmp.Or(os.Getenv(variable), filepath.Join(home, usual)) }
	codex := folder("CODEX_HOME", ".codex")
	cline := cmp.Or(os.Getenv("CLINE_DATA_DIR"), filepath.Join(folder("CLINE_DIR", ".cline"), "data"))
	all := []place{
		{"Claude Code", folder("CLAUDE_CONFIG_DIR", ".claude"), "projects/*/*.jsonl"},
		{"Codex", codex, "sessions/*/*/*/rollout-*.jsonl"},
		{"Codex", codex, "archived_sessions/rollout-*.jsonl"},
		{"pi", folder("PI_CODING_AGENT_DIR", ".pi/agent"), "sessions/*/*.jsonl"},
		{"pi", os.Getenv("PI_CODING_AGENT_SESSION_DIR"), "*.jsonl"},
		{"Gemini CLI", filepath.Join(folder("GEMINI_CLI_HOME", ""), ".gemini"), "tmp/*/chats/session-*.json*"},
		{"Copilot CLI", folder("COPILOT_HOME", ".copilot"), "session-state/*/events.jsonl"},
		{"Cline", cline, taskHistories},
		{"Cline", cline, "sessions/*/*.messages.json"},
		{"Roo Code", home, ".vscode-mock/global-storage/" + taskHistories},
	}
	for id, agent := range extensions {
		storage := "User/globalStorage/" + id + "/" + taskHistories
		all = append(all,
			place{agent, config, "*/" + storage},             // VS Code and its forks
			place{agent, home, ".*-server*/data/" + storage}, // their remote hosts
			place{agent, home, ".vscode-remote/data/" + storage},
			place{agent, home, ".var/app/*/config/*/" + storage}, // Flatpak
			place{agent, folder("XDG_DATA_HOME", ".local/share"), "code-server/" + storage},
			place{agent, os.Getenv("LOCALAPPDATA"), "code-server/Data/" + storage},
		)
	}
	return all
}

// Find lists the newest logs in the agents' usual folders, newest first. It only reads.
func Find() []Found {
	found := []Found{}
	for _, place := range places() {
		if !filepath.IsAbs(place.folder) {
			continue
		}
		names, _ := fs.Glob(os.DirFS(place.folder), place.pattern) // the patterns are well formed
		for _, name := range names {
			path := filepath.Join(place.folder, name)
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() > 0 {
				found = append(found, Found{Path: path, Agent: place.agent, Bytes: info.Size(), ModifiedAt: info.ModTime()})
			}
		}
	}
	slices.SortFunc(found, func(a, b Found) int { return cmp.Or(b.ModifiedAt.Compare(a.ModifiedAt), cmp.Compare(a.Path, b.Path)) })
	found = slices.CompactFunc(found, func(a, b Found) bool { return a.Path == b.Path })
	found = found[:min(len(found), maxFound)]
	for i := range found {
		found[i].Title = titleOf(found[i].Path)
	}
	return found
}

// titleOf reads only the start of a log, and more of it if the human has not spoken by then.
func titleOf(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	for _, size := range []int64{16 << 10, 256 << 10} {
		head, _ := io.ReadAll(io.NewSectionReader(file, 0, size))
		if log, err := Read(head); err == nil && log.Title != "" {
			return log.Title
		}
		// The start of a single JSON value is not valid, but its first block may be whole.
		if head = textfile.Decode(head); chat.CheckNesting(head) == nil {
			if block := chat.First(gjson.ParseBytes(head), "0.content.0", "messages.0.content.0"); gjson.Valid(block.Raw) {
				return title(firstHumanWords(wire.Anthropic, []json.RawMessage{[]byte(message("user", []string{block.Raw}))}))
			}
		}
	}
	return ""
}
