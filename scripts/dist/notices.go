package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const noticesHeading = `Condenser includes the software below, each under its own licence.

The o200k_base vocabulary, and the others that tiktoken-go-loader embeds with it, come from OpenAI's
tiktoken: Copyright (c) 2022 OpenAI, Shantanu Jain, under the MIT licence, whose terms are given below.
`

var licenceFile = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice|patents|third-?party-?notices)([-._][\w.-]*)?$`)

// component is third-party software that we ship, with the folders that may hold its licences.
type component struct {
	name    string
	folders []string
}

// goComponents lists the standard library and the modules that are linked into the binary for a platform.
func goComponents(env []string) ([]component, error) {
	const row = "{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}\t{{.Dir}}\t{{$.Dir}}{{end}}{{end}}"
	listing, err := run(env, "go", "list", "-deps", "-f", row, "./cmd/condenser")
	if err != nil {
		return nil, err
	}
	folders := map[string][]string{}
	for line := range strings.Lines(listing) {
		fields := strings.Split(strings.TrimSpace(line), "\t")
		// Code that a module took from elsewhere has its licence between the package and the module's root.
		module, root := fields[0], fields[1]
		for folder := fields[2]; len(folder) >= len(root); folder = filepath.Dir(folder) {
			folders[module] = append(folders[module], folder)
		}
	}
	toolchain, err := run(env, "go", "env", "GOVERSION", "GOROOT")
	if err != nil {
		return nil, err
	}
	version, root, _ := strings.Cut(toolchain, "\n")
	// Some packagers move Go's LICENSE out of its root. The same text is always beside its vendored code.
	components := []component{{"The Go standard library, " + version, []string{filepath.Join(root, "src/vendor/golang.org/x/crypto")}}}
	for _, module := range slices.Sorted(maps.Keys(folders)) {
		components = append(components, component{module, slices.Compact(slices.Sorted(slices.Values(folders[module])))})
	}
	return components, nil
}

// writeNotices fails for a component without a licence, which we would have no right to ship.
func writeNotices(path string, components []component) error {
	var notices strings.Builder
	notices.WriteString(noticesHeading)
	rule := strings.Repeat("=", 80)
	for _, c := range components {
		texts, err := c.licences()
		if err != nil {
			return err
		}
		if len(texts) == 0 {
			return fmt.Errorf("%s has no licence file in %s", c.name, c.folders[0])
		}
		fmt.Fprintf(&notices, "\n%s\n%s\n%s\n\n%s\n", rule, c.name, rule, strings.Join(texts, "\n\n"))
	}
	return os.WriteFile(path, []byte(notices.String()), 0o644)
}

func (c component) licences() (texts []string, err error) {
	for _, folder := range c.folders {
		entries, err := os.ReadDir(folder)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if entry.IsDir() || !licenceFile.MatchString(entry.Name()) || filepath.Ext(entry.Name()) == ".go" {
				continue
			}
			text, err := os.ReadFile(filepath.Join(folder, entry.Name()))
			if err != nil {
				return nil, err
			}
			texts = append(texts, strings.TrimSpace(string(text)))
		}
	}
	return texts, nil
}
