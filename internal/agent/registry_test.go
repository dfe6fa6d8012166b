package agent

import (
	"path/filepath"
	"slices"
	"testing"

	"condenser/internal/agent/profile"
)

func TestEveryAgentsPackageIsInTheRegistry(t *testing.T) {
	declared, _ := filepath.Glob("*/profile.go")
	declared = slices.DeleteFunc(declared, func(path string) bool { return filepath.Dir(path) == "profile" })
	if listed := len(registry) - 1; listed != len(declared) {
		t.Errorf("the registry has %d agents beside Condenser itself, for the packages %v", listed, declared)
	}
}

func TestEveryNameLeadsToAProfile(t *testing.T) {
	names := gather(func(p *profile.Profile) []string { return p.Borrows })
	for _, reader := range LogReaders() {
		names = append(names, reader.Agent)
	}
	for _, name := range names {
		if profileNamed(name) == nil {
			t.Errorf("no profile is called %q", name)
		}
	}
}

func TestEveryAgentHasItsOwnPlaceInEachOrder(t *testing.T) {
	listed, tried := map[int]bool{0: true}, map[int]bool{0: true}
	for _, e := range registry {
		if (e.launcher != nil || e.logs != nil) && listed[e.listed] {
			t.Errorf("%s needs a number of its own in listed", e.profile.Name)
		}
		if e.logs != nil && tried[e.tried] {
			t.Errorf("%s needs a number of its own in tried", e.profile.Name)
		}
		listed[e.listed], tried[e.tried] = true, true
	}
}

func TestLogReadersAreTriedInTheirOrder(t *testing.T) {
	var got []string
	for _, reader := range LogReaders() {
		got = append(got, reader.Agent)
	}
	want := []string{"Gemini CLI", "Copilot CLI", "Codex", "pi", "Claude Code", "Roo Code or Cline", "opencode", "SWE-agent", "mini-swe-agent", "Cline"}
	if got = slices.DeleteFunc(got, func(name string) bool { return !slices.Contains(want, name) }); !slices.Equal(got, want) {
		t.Errorf("the order is %v", got)
	}
}
