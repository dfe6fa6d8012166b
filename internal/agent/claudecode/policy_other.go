//go:build !darwin && !windows

package claudecode

// devicePolicies has none where an administrator's settings are only files.
func devicePolicies() [][]byte { return nil }
