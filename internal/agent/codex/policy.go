package codex

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"

	"condenser/internal/agent/launch"

	"github.com/tidwall/gjson"
)

// systemFolder holds an administrator's files.
func systemFolder(b *launch.Builder) string {
	return filepath.Join(cmp.Or(b.SystemRoot, "/etc"), "codex")
}

// question is what an editor sends to Codex's app server to call a method. The answer has the id 2.
const question = `{"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "condenser", "version": "1"}}}
{"method": "initialized"}
{"id": 2, "method": %q, "params": {}}
`

// refuseDataResidency stops the launch if the ChatGPT workspace is tied to a region. Codex honours the region only at its own base URL.
func refuseDataResidency(b *launch.Builder, backend string) {
	var answer gjson.Result
	timedOut := b.Ask(func(command *exec.Cmd) { answer = askAppServer(command, "account/read") }, "app-server", "-c", "chatgpt_base_url="+launch.Encode(backend))
	routing := answer.Get("result.workspaceRouting")
	origin := cmp.Or(routing.Get("backendOrigin").Str, backend)
	isRegional := launch.HostOf(origin) != launch.HostOf(backend) || cmp.Or(routing.Get("accountRoutingOverride").Str, "NO_CONSTRAINT") != "NO_CONSTRAINT"
	switch {
	case !answer.Exists() && timedOut, answer.Get("error").Exists():
		b.Fail("Codex could not tell whether your ChatGPT workspace keeps its data in one region (%s): check your connection and 'codex login', then try again",
			cmp.Or(answer.Get("error.message").Str, "it gave no answer"))
	case isRegional:
		b.Fail("your ChatGPT workspace has data residency (at %s), which Codex drops behind any base URL: start codex without Condenser", launch.HostOf(origin))
	}
}

// askAppServer gets no answer from a version without an app server, which knows no regions or hooks either.
func askAppServer(command *exec.Cmd, method string) (answer gjson.Result) {
	// The server exits as soon as its input closes, so that stays open until the answer has come.
	input, _ := command.StdinPipe()
	output, written := io.Pipe()
	command.Stdout = written
	if command.Start() != nil {
		return answer
	}
	go func() { written.CloseWithError(command.Wait()) }()
	_, _ = fmt.Fprintf(input, question, method)
	lines := bufio.NewScanner(output)
	lines.Buffer(nil, 16<<20)
	for lines.Scan() {
		if line := gjson.Parse(lines.Text()); line.Get("id").Int() == 2 && !line.Get("method").Exists() {
			answer = line
			input.Close()
		}
	}
	return answer
}

// refuseManagedRoute stops the launch if settings that outrank our flags choose where Codex's requests go.
func refuseManagedRoute(b *launch.Builder, provider string) {
	managed := readTOML(b, systemFolder(b), "managed_config.toml")
	fixed := launch.TextAt(managed, "model_providers", provider, "base_url")
	if provider == "openai" {
		fixed = launch.TextAt(managed, "openai_base_url")
	}
	if fixed != "" || cmp.Or(launch.TextAt(managed, "model_provider"), provider) != provider {
		b.Fail("%s fixes where Codex's requests go, so they would pass Condenser by: ask your organization's administrator, or start codex without Condenser",
			filepath.Join(systemFolder(b), "managed_config.toml"))
	}
}
