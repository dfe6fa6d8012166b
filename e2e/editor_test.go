package e2e

import (
	"context"
	"encoding/json"
	"strconv"
	"strings"
	"testing"

	"condenser/rpc"
)

// obeysAnEditor has a window find the task of an agent's terminal, preview it by the agent's model, and turn it off.
func (h pluginHost) obeysAnEditor(t *testing.T) {
	m := h.newMachine(t, true)
	m.newReader(oneByOne(8))
	h.enable(m)
	screen := m.openTerminal(append(h.command, firstRequest))
	screen.waitFor(finished)
	screen.waitFor("condenses at")

	window, err := rpc.Start(t.Context(), m.command("serve"), map[string]any{}, func(context.Context, string, json.RawMessage) (any, error) { return nil, nil })
	if err != nil {
		t.Fatal(err)
	}
	defer window.Close()
	call := func(method string, params map[string]any) (result map[string]any) {
		if err := window.Call(t.Context(), method, params, &result); err != nil {
			t.Fatalf("%s: %v", method, err)
		}
		return result
	}
	pane, _ := screen.tmux("display-message", "-p", "#{pane_pid}")
	shell, _ := strconv.Atoi(strings.TrimSpace(pane))
	taskID := call("task/inTerminal", map[string]any{"processId": shell})["taskId"]
	if taskID != m.onlyTask() {
		t.Fatalf("the terminal's task is %q", taskID)
	}
	before := len(m.provider.Requests())
	if preview := call("context/preview", map[string]any{"taskId": taskID, "inRun": true}); preview["reason"] != nil || len(m.provider.Requests()) == before {
		t.Errorf("the agent's model did not write the preview: %v", preview["reason"])
	}
	call("settings/share", map[string]any{"editor": map[string]string{"id": "code", "name": "Code"}, "user": map[string]bool{"autoCondenseContext": false}})
	screen.waitFor("· off")
	screen.quit()
}
