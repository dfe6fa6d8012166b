package install

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"condenser/internal/agent/launch"
)

// openClawStandIn keeps the slot and the copy of the plugin. Real OpenClaw takes seconds for a command, and is in `make e2e-openclaw`.
const openClawStandIn = `#!/bin/sh
cd "$HOME/.openclaw" || exit
[ -e broken ] && echo "Config invalid" && exit 1
case "$1 $2 $3" in
"config get plugins") [ -e slot ] && echo "{\"slots\":{\"contextEngine\":\"$(cat slot)\"},\"entries\":{\"condenser\":{\"enabled\":true}}}" ;;
"config set --batch-json") echo "$4" >batch && echo condenser >slot ;;
"config set plugins.slots.contextEngine") echo "$4" >slot ;;
"plugins install "*) rm -rf extensions && mkdir extensions && cp -R "$3" extensions/condenser ;;
"plugins uninstall condenser") rm -r extensions/condenser && if grep -qx condenser slot; then rm slot; fi ;;
*) exit 2 ;;
esac
`

type openClawHome struct {
	*Job
	t     *testing.T
	state string
}

func setOpenClawHome(t *testing.T) string {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in is a shell script")
	}
	home := t.TempDir()
	t.Setenv("HOME", home)
	for _, variable := range []string{"OPENCLAW_HOME", "OPENCLAW_STATE_DIR", "OPENCLAW_PROFILE"} {
		t.Setenv(variable, "")
	}
	return home
}

func newOpenClawHome(t *testing.T) openClawHome {
	home := setOpenClawHome(t)
	job := &Job{Host: openclaw, Context: t.Context(), DataDir: filepath.Join(home, "data"), Say: t.Logf}
	h := openClawHome{job, t, filepath.Join(home, ".openclaw")}
	h.write("bin/openclaw", openClawStandIn)
	t.Setenv("PATH", filepath.Join(h.state, "bin")+":/usr/bin:/bin")
	return h
}

func (h openClawHome) write(file, text string) {
	h.t.Helper()
	if err := replaceFile(filepath.Join(h.state, file), []byte(text), 0o700); err != nil {
		h.t.Fatal(err)
	}
}

func (h openClawHome) remove(file string) {
	h.t.Helper()
	if err := os.RemoveAll(filepath.Join(h.state, file)); err != nil {
		h.t.Fatal(err)
	}
}

func (h openClawHome) read(file string) string { return string(launch.ReadFile(h.state, file)) }

// want takes "" for a file that must be gone.
func (h openClawHome) want(file, text string) {
	h.t.Helper()
	if got := h.read(file); got != text {
		h.t.Errorf("%s holds %.60q, want %q", file, got, text)
	}
}

func (h openClawHome) enable() {
	h.t.Helper()
	if err := h.Enable(); err != nil {
		h.t.Fatal(err)
	}
}

func (h openClawHome) disable() {
	h.t.Helper()
	if wasThere, err := h.Disable(); err != nil || !wasThere {
		h.t.Fatalf("Disable gave %v, %v", wasThere, err)
	}
	for _, file := range []string{"condenser/condenser", "condenser/previous-engine", "extensions/condenser/package.json"} {
		h.want(file, "")
	}
}

func TestOpenClawGetsAPackageThatHoldsAllItImports(t *testing.T) {
	h := newOpenClawHome(t)
	h.enable()
	imports := regexp.MustCompile(`(?m)^(?:import|export) \{[^}]*\} from "(\.[^"]+)"`)
	seen := map[string]bool{}
	var visit func(file string)
	visit = func(file string) {
		if seen[file] {
			return
		}
		seen[file] = true
		text := h.read("extensions/condenser/" + file)
		if text == "" {
			t.Errorf("%s is missing", file)
		}
		for _, found := range imports.FindAllStringSubmatch(text, -1) {
			visit(path.Join(path.Dir(file), found[1]))
		}
	}
	visit("openclaw.plugin.json")
	visit(gjson.Get(h.read("extensions/condenser/package.json"), "openclaw.extensions.0").Str)
	if !seen["client/frames.ts"] || !seen[installationFile] {
		t.Errorf("the entry leads only to %v", seen)
	}
	if folder := gjson.Get(h.read("batch"), `#(path%"*.folder").value`).Str; !launch.Exists(folder, "condenser") || !launch.Exists(folder, "config.json") {
		t.Errorf("the plugin is told of %q, which lacks the program or its settings", folder)
	}
}

func TestEnablingOpenClawAgainIsAnotherInstallationWithTheSameSettings(t *testing.T) {
	h := newOpenClawHome(t)
	h.enable()
	first := h.read("extensions/condenser/" + installationFile)
	h.write("condenser/config.json", "{ /* mine */ }")
	h.enable()
	if h.read("extensions/condenser/"+installationFile) == first {
		t.Error("a running gateway can't tell the two apart")
	}
	h.disable()
	h.want("condenser/config.json", "{ /* mine */ }")
	if wasThere, err := h.Disable(); wasThere || err != nil {
		t.Errorf("a second Disable gave %v, %v", wasThere, err)
	}
}

func TestOpenClawsSlotAfterDisable(t *testing.T) {
	for what, c := range map[string]struct {
		meanwhile func(openClawHome)
		slot      string
	}{
		"an upgrade":                     {openClawHome.enable, "other"},
		"the user chose a third":         {func(h openClawHome) { h.write("slot", "third") }, "third"},
		"it was taken from a third":      {func(h openClawHome) { h.write("slot", "third"); h.enable() }, "third"},
		"it was taken from the builtin":  {func(h openClawHome) { h.write("slot", "legacy"); h.enable() }, ""},
		"the user uninstalled it there":  {func(h openClawHome) { h.remove("slot"); h.remove("extensions") }, "other"},
		"the user deleted the program":   {func(h openClawHome) { h.remove("condenser/condenser") }, "other"},
		"an upgrade met broken settings": {enableWithBrokenSettings, "other"},
	} {
		t.Run(what, func(t *testing.T) {
			h := newOpenClawHome(t)
			h.write("slot", "other")
			h.enable()
			h.want("slot", "condenser")
			c.meanwhile(h)
			h.disable()
			h.want("slot", c.slot)
		})
	}
}

func enableWithBrokenSettings(h openClawHome) {
	h.write("broken", "")
	if err := h.Enable(); !strings.Contains(fmt.Sprint(err), "Config invalid") {
		h.t.Errorf("Enable gave %v, without OpenClaw's words", err)
	}
	h.remove("broken")
}

func TestAFailedInstallationInOpenClawCanBeDisabled(t *testing.T) {
	h := newOpenClawHome(t)
	enableWithBrokenSettings(h)
	h.disable()
}

func TestWhatTheInstallScriptOfOpenClawLeftIsTakenOver(t *testing.T) {
	for _, isUpgraded := range []bool{false, true} {
		h := newOpenClawHome(t)
		for file, text := range map[string]string{
			"condenser/condenser": "old", "condenser/config.json": "{}", "condenser/previous-engine": "other\n",
			"extensions/condenser/package.json": "{}", "slot": "condenser",
		} {
			h.write(file, text)
		}
		if isUpgraded {
			h.enable()
			if h.read("condenser/condenser") == "old" {
				t.Error("the old program stayed")
			}
		}
		h.disable()
		h.want("slot", "other")
		h.want("condenser/config.json", "{}")
	}
}

func TestOpenClawsStateFolder(t *testing.T) {
	for _, c := range []struct{ variables, folders, want string }{
		{"", "", "~/.openclaw"},
		{"", ".clawdbot", "~/.clawdbot"},
		{"", ".clawdbot .openclaw", "~/.openclaw"},
		{"OPENCLAW_HOME=/srv", "", "/srv/.openclaw"},
		{"OPENCLAW_HOME=~/svc OPENCLAW_PROFILE=work", "", "~/svc/.openclaw-work"},
		{"OPENCLAW_HOME=/srv OPENCLAW_PROFILE=work OPENCLAW_STATE_DIR=/state", "", "/state"},
		{"OPENCLAW_STATE_DIR=~/state", "", "~/state"},
	} {
		home := setOpenClawHome(t)
		for setting := range strings.FieldsSeq(c.variables) {
			variable, value, _ := strings.Cut(setting, "=")
			t.Setenv(variable, value)
		}
		for folder := range strings.FieldsSeq(c.folders) {
			if err := os.Mkdir(filepath.Join(home, folder), 0o700); err != nil {
				t.Fatal(err)
			}
		}
		if got := openClawStateFolder(); got != strings.Replace(c.want, "~", home, 1) {
			t.Errorf("%+v gave %s", c, got)
		}
	}
}
