package launch

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"os/exec"
	"path/filepath"

	"github.com/tidwall/gjson"
)

// codexSystemFolder holds an administrator's files.
var codexSystemFolder = "/etc/codex"

// codexAccountQuestion is what an editor sends to Codex's app server to learn of the account. The answer has the id 2.
const codexAccountQuestion = `{"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "condenser", "version": "1"}}}
{"method": "initialized"}
{"id": 2, "method": "account/read", "params": {}}
`

// keepCodexResidency stops the launch if the ChatGPT workspace is tied to a region. Codex keeps to that only at its own base URL.
func keepCodexResidency(l *launch, backend string) {
	ctx, cancel := context.WithTimeout(context.Background(), askTimeout)
	defer cancel()
	answer := askCodexForAccount(l.question(ctx, "app-server", "-c", "chatgpt_base_url="+encode(backend)))
	routing := answer.Get("result.workspaceRouting")
	origin := cmp.Or(routing.Get("backendOrigin").Str, backend)
	isRegional := hostOf(origin) != hostOf(backend) || cmp.Or(routing.Get("accountRoutingOverride").Str, "NO_CONSTRAINT") != "NO_CONSTRAINT"
	switch {
	case !answer.Exists() && ctx.Err() != nil, answer.Get("error").Exists():
		l.fail("Codex could not tell whether your ChatGPT workspace keeps its data in one region (%s): check your connection and 'codex login', then try again",
			cmp.Or(answer.Get("error.message").Str, "it gave no answer"))
	case isRegional:
		l.fail("your ChatGPT workspace has data residency (at %s), which Codex drops behind any base URL: start codex without Condenser", hostOf(origin))
	}
}

// askCodexForAccount gets no answer from a version without an app server, which knows no regions either.
func askCodexForAccount(command *exec.Cmd) (answer gjson.Result) {
	// It ends when its input does, without the answers that are due.
	input, _ := command.StdinPipe()
	output, written := io.Pipe()
	command.Stdout = written
	if command.Start() != nil {
		return answer
	}
	go func() { written.CloseWithError(command.Wait()) }()
	_, _ = io.WriteString(input, codexAccountQuestion)
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if line := gjson.Parse(lines.Text()); line.Get("id").Int() == 2 && !line.Get("method").Exists() {
			answer = line
			input.Close()
		}
	}
	return answer
}

// refuseManagedCodexRoute stops the launch if settings that outrank our flags choose where Codex's requests go.
func refuseManagedCodexRoute(l *launch, provider string) {
	managed := l.readTOML(codexSystemFolder, "managed_config.toml")
	fixed := textAt(managed, "model_providers", provider, "base_url")
	if provider == "openai" {
		fixed = textAt(managed, "openai_base_url")
	}
	if fixed != "" || cmp.Or(textAt(managed, "model_provider"), provider) != provider {
		l.fail("%s fixes where Codex's requests go, so they would pass Condenser by: ask your organization's administrator, or start codex without Condenser",
			filepath.Join(codexSystemFolder, "managed_config.toml"))
	}
}
