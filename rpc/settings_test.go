package rpc_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"condenser/experiments"
	"condenser/internal/wire"
	"condenser/rpc/rpctest"
	"condenser/session/report"
)

type settingsReport struct {
	Values   []experiments.Value
	Mistakes []experiments.Mistake
}

func (r settingsReport) of(name string) string {
	for _, value := range r.Values {
		if value.Name == name {
			return fmt.Sprint(value.Value, " from ", value.Source)
		}
	}
	return "missing"
}

func TestOneBadSettingLeavesTheOthersInForce(t *testing.T) {
	s := start(t, object{"autoCondenseContext": true, "threshold": 80})
	equal(t, "at the start", rpctest.Call[settingsReport](s, "settings/get", object{}).of("autoCondenseContext"), "true from client")

	report := rpctest.Call[settingsReport](s, "settings/set", object{"layers": []object{
		{"source": "user", "settings": object{"threshold": 0.6}},
		{"source": "workspace", "settings": object{"threshold": 70, "target": 0.1}},
	}})
	equal(t, "the flag", report.of("autoCondenseContext"), "false from default")
	equal(t, "the threshold", report.of("threshold"), "0.6 from user")
	equal(t, "the target", report.of("target"), "0.1 from workspace")
	shown := rpctest.Events[struct{ Message string }](s, "window/showMessage")
	contains(t, shown[len(shown)-1].Message, "workspace", "threshold is 70")
}

func TestAConfigFileIsFollowedFromBeforeItExists(t *testing.T) {
	s := start(t, nil)
	afterSaving := func(text string) settingsReport {
		seen := len(rpctest.Events[settingsReport](s, "settings/didChange"))
		if err := os.WriteFile(filepath.Join(s.DataDir, "config.json"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
			if reports := rpctest.Events[settingsReport](s, "settings/didChange"); len(reports) > seen {
				return reports[seen]
			}
		}
		t.Fatalf("no news of %s", text)
		return settingsReport{}
	}
	equal(t, "saved", afterSaving("\uFEFF{\"autoCondenseContext\": true,\r\n}").of("autoCondenseContext"), "true from file")
	broken := afterSaving(`{"autoCondenseContext": tr`)
	equal(t, "half typed", broken.of("autoCondenseContext"), "true from file")
	contains(t, broken.Mistakes[0].Message, "not valid JSON")
}

func TestAnEditorTurnsAPluginOffButNotAClientWithItsOwnSettings(t *testing.T) {
	h := newHosted(t, nil)
	h.agent = h.moved(rpctest.Options{Init: object{"defaults": object{"autoCondenseContext": true}}})
	h.extra = object{"onlyByHand": true}
	contains(t, h.follow().Hosted.Meter, "condenses only on /compact")
	line, _ := rpctest.Command(t, "statusline", h.id, "--data-dir", h.DataDir).Output()
	contains(t, string(line), "condenses only on /compact")
	client := open(t, rpctest.Start(t, rpctest.Options{DataDir: h.DataDir, Settings: object{"autoCondenseContext": true, "threshold": 0.5}}), wire.Anthropic, 100_000)
	editor := rpctest.Start(t, rpctest.Options{DataDir: h.DataDir})
	seen := func(taskID, name string) string {
		return rpctest.Call[settingsReport](editor, "settings/get", object{"taskId": taskID}).of(name)
	}
	equal(t, "the plugin's flag", seen(h.id, "autoCondenseContext"), "true from defaults")

	rpctest.Call[any](editor, "settings/share", object{"editor": object{"id": "code", "name": "Code"}, "user": object{"autoCondenseContext": false}})
	rpctest.Eventually(t, "the idle plugin to hear", func() bool {
		// It also hears of the client's task, before or after.
		isOff := func(status report.Status) bool { return status.TaskID == h.id && !status.AutoCondenseContext }
		return slices.ContainsFunc(rpctest.Events[report.Status](h.Sidecar, "context/didChange"), isOff)
	})
	contains(t, h.command("status"), "off: the agent compacts by itself", "autoCondenseContext off (user settings in Code)")
	equal(t, "the client's flag", seen(client.id, "autoCondenseContext"), "true from client")
	equal(t, "the plugin's threshold", seen(h.id, "threshold"), "0.8 from default")
}
