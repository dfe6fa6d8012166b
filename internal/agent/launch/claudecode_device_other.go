//go:build !darwin && !windows

package launch

// claudeDevicePolicies has none where an administrator's settings are only files.
func claudeDevicePolicies() [][]byte { return nil }
