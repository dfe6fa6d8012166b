package claudecode

import (
	"os/exec"
	"os/user"
	"path/filepath"

	"condenser/internal/agent/launch"
)

// devicePolicies returns the configuration profiles as JSON, the weakest first.
func devicePolicies() (policies [][]byte) {
	const folder, name = "/Library/Managed Preferences", "com.anthropic.claudecode.plist"
	paths := []string{filepath.Join(folder, name)}
	if me, err := user.Current(); err == nil {
		paths = append(paths, filepath.Join(folder, me.Username, name))
	}
	for _, path := range paths {
		if launch.Exists(path) {
			text, _ := exec.Command("/usr/bin/plutil", "-convert", "json", "-o", "-", path).Output()
			policies = append(policies, text)
		}
	}
	return policies
}
