package main

import (
	"encoding/json"
	"os"
)

// npmManifest is the package.json of one platform's package. Its command is the binary itself, and it has no
// scripts and no dependencies, so npm has nothing to run and nothing to ask a registry for.
type npmManifest struct {
	// Name has a capital, which npm's registry refuses in a new package. So `npm update -g` can't find a stranger's there.
	Name        string            `json:"name"`
	Version     string            `json:"version"`
	Description string            `json:"description"`
	License     string            `json:"license"`
	Private     bool              `json:"private"`
	OS          []string          `json:"os"`
	CPU         []string          `json:"cpu"`
	Bin         map[string]string `json:"bin"`
}

// npmManifestFor starts from the checkout's package.json, so that an install from a file and one from git replace each other.
func npmManifestFor(version, system, processor, binaryName string) (member, error) {
	source, err := os.ReadFile("package.json")
	if err != nil {
		return member{}, err
	}
	var manifest npmManifest
	if err := json.Unmarshal(source, &manifest); err != nil {
		return member{}, err
	}
	manifest.Version, manifest.OS, manifest.CPU = version, []string{system}, []string{processor}
	manifest.Bin = map[string]string{"condenser": binaryName}
	data, err := json.MarshalIndent(manifest, "", "  ")
	return member{name: "package.json", mode: 0o644, data: data}, err
}
