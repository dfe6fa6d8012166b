package claudecode

import "golang.org/x/sys/windows/registry"

// devicePolicies returns the registry's policies as JSON, the weakest first.
func devicePolicies() (policies [][]byte) {
	for _, root := range []registry.Key{registry.CURRENT_USER, registry.LOCAL_MACHINE} {
		if key, err := registry.OpenKey(root, `SOFTWARE\Policies\ClaudeCode`, registry.QUERY_VALUE); err == nil {
			text, _, _ := key.GetStringValue("Settings")
			policies = append(policies, []byte(text))
			key.Close()
		}
	}
	return policies
}
