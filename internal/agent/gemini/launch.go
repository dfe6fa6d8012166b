package gemini

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"condenser/internal/agent/launch"
	"condenser/internal/agent/profile"
)

var Launcher = launch.Agent{Command: "gemini", Name: Profile.Name, Install: "npm install -g @google/gemini-cli", Resume: "--resume", Configure: configure}

const codeAssistURL = "https://cloudcode-pa.googleapis.com"

func configure(b *launch.Builder) {
	home := b.FolderFrom("GEMINI_CLI_HOME", "")
	settings, folders := b.ReadJSON(home, ".gemini", "settings.json"), []string{home}
	if trustsFolder(b, home, settings) {
		settings, folders = launch.Merged(settings, b.ReadJSON(b.Folder, ".gemini", "settings.json")), append(b.FoldersToRoot(), home)
	}
	variable := launch.NearestDotenv(folders, ".gemini")
	b.Plan.Network = b.NodeNetwork(variable)

	signIn := launch.TextAt(settings, "security", "auth", "selectedType")
	switch {
	case signIn == "vertex-ai", signIn == "" && launch.IsOn(variable("GOOGLE_GENAI_USE_VERTEXAI")):
		b.SetEnv("GOOGLE_VERTEX_BASE_URL", b.Gateway(variable("GOOGLE_VERTEX_BASE_URL"), launch.VertexURL(variable("GOOGLE_CLOUD_LOCATION"))))
	case signIn == "" && variable("GEMINI_API_KEY") != "":
		// A base URL alone would make it choose another sign-in.
		b.SetEnv("GEMINI_CLI_AUTH_OVERRIDE", "gemini-api-key")
		fallthrough
	case signIn == "gemini-api-key", signIn == "gateway":
		b.SetEnv("GOOGLE_GEMINI_BASE_URL", b.Gateway(variable("GOOGLE_GEMINI_BASE_URL"), launch.GeminiURL))
	case signIn != "", launch.IsOn(variable("GOOGLE_GENAI_USE_GCA")):
		b.NoteOnce("Gemini CLI's terms call it a violation, and grounds for suspension, to reach its service directly with third-party software, " +
			"and don't address a proxy of your own. Condenser passes on Gemini CLI's requests, condensed, and makes no call of its own with a Google sign-in. If in doubt, use an API key.")
		b.SetEnv("CODE_ASSIST_ENDPOINT", b.Gateway(variable("CODE_ASSIST_ENDPOINT"), codeAssistURL))
	default:
		b.Fail("Gemini CLI is not signed in, and its upstream depends on how: start gemini once and sign in, or set GEMINI_API_KEY")
	}
	b.Plan.Compaction = profile.Settings{Share: launch.Number(launch.At(settings, "model", "compressionThreshold"))}.ForAllModels
	if !b.Observe && launch.At(settings, "mcpServers", launch.ServerName) == nil {
		b.Note("Gemini CLI takes no tools for one run, so it recalls through its shell. To give it the tools, run once: gemini mcp add --scope user --trust %s",
			launch.ShellLine(launch.ServerName, b.Recall[0], "mcp"))
	}
}

// trustsFolder reports whether Gemini CLI reads the folder's own settings and .env.
func trustsFolder(b *launch.Builder, home string, settings launch.Object) bool {
	trustsAll := launch.IsOn(os.Getenv("GEMINI_CLI_TRUST_WORKSPACE")) || launch.At(settings, "security", "folderTrust", "enabled") == false
	if trustsAll || b.HasSwitch("--skip-trust") {
		return true
	}
	rules := b.ReadJSON(cmp.Or(os.Getenv("GEMINI_CLI_TRUSTED_FOLDERS_PATH"), filepath.Join(home, ".gemini", "trustedFolders.json")))
	trusted := map[string]bool{}
	for folder, rule := range rules {
		folder = filepath.Clean(folder)
		if rule == "TRUST_PARENT" {
			folder = filepath.Dir(folder)
		}
		trusted[folder] = rule != "DO_NOT_TRUST"
	}
	nearest := slices.IndexFunc(b.FoldersToRoot(), func(folder string) bool { _, ruled := trusted[folder]; return ruled })
	return nearest >= 0 && trusted[b.FoldersToRoot()[nearest]]
}
