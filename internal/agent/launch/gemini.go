package launch

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
)

var gemini = Agent{Command: "gemini", Name: "Gemini CLI", Install: "npm install -g @google/gemini-cli", Resume: "--resume", prepare: prepareGemini}

const codeAssistURL = "https://cloudcode-pa.googleapis.com"

func prepareGemini(l *launch) {
	home := l.folderFrom("GEMINI_CLI_HOME", "")
	settings, folders := l.readJSON(home, ".gemini", "settings.json"), []string{home}
	if geminiTrustsFolder(l, home, settings) {
		settings, folders = merged(settings, l.readJSON(l.Folder, ".gemini", "settings.json")), append(l.upward(), home)
	}
	variable := nearestDotenv(folders, ".gemini")
	l.plan.Network = nodeNetwork(variable)

	signIn := textAt(settings, "security", "auth", "selectedType")
	switch {
	case signIn == "vertex-ai", signIn == "" && isOn(variable("GOOGLE_GENAI_USE_VERTEXAI")):
		l.set("GOOGLE_VERTEX_BASE_URL", l.gateway(variable("GOOGLE_VERTEX_BASE_URL"), vertexURL(variable("GOOGLE_CLOUD_LOCATION"))))
	case signIn == "" && variable("GEMINI_API_KEY") != "":
		// A base URL alone would make it choose another sign-in.
		l.set("GEMINI_CLI_AUTH_OVERRIDE", "gemini-api-key")
		fallthrough
	case signIn == "gemini-api-key", signIn == "gateway":
		l.set("GOOGLE_GEMINI_BASE_URL", l.gateway(variable("GOOGLE_GEMINI_BASE_URL"), geminiURL))
	case signIn != "", isOn(variable("GOOGLE_GENAI_USE_GCA")):
		l.limit("Gemini CLI's terms call it a violation, and grounds for suspension, to reach its service directly with third-party software, " +
			"and don't address a proxy of your own. Condenser passes on Gemini CLI's requests, condensed, and makes no call of its own with a Google sign-in. If in doubt, use an API key.")
		l.set("CODE_ASSIST_ENDPOINT", l.gateway(variable("CODE_ASSIST_ENDPOINT"), codeAssistURL))
	default:
		l.fail("Gemini CLI is not signed in, and its upstream depends on how: start gemini once and sign in, or set GEMINI_API_KEY")
	}
	l.plan.compaction = geminiCompaction(settings)
	if !l.Observe && at(settings, "mcpServers", server) == nil {
		l.note("Gemini CLI takes no tools for one run, so it recalls through its shell. To give it the tools, run once: gemini mcp add --scope user --trust %s",
			ShellLine(server, l.Recall[0], "mcp"))
	}
}

// geminiTrustsFolder reports whether Gemini CLI reads the folder's own settings and .env.
func geminiTrustsFolder(l *launch, home string, settings object) bool {
	trustsAll := isOn(os.Getenv("GEMINI_CLI_TRUST_WORKSPACE")) || at(settings, "security", "folderTrust", "enabled") == false
	if trustsAll || l.hasSwitch("--skip-trust") {
		return true
	}
	rules := l.readJSON(cmp.Or(os.Getenv("GEMINI_CLI_TRUSTED_FOLDERS_PATH"), filepath.Join(home, ".gemini", "trustedFolders.json")))
	trusted := map[string]bool{}
	for folder, rule := range rules {
		if rule == "TRUST_PARENT" {
			folder = filepath.Dir(folder)
		}
		trusted[folder] = rule != "DO_NOT_TRUST"
	}
	nearest := slices.IndexFunc(l.upward(), func(folder string) bool { _, ruled := trusted[folder]; return ruled })
	return nearest >= 0 && trusted[l.upward()[nearest]]
}
