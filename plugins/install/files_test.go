package install

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"mvdan.cc/sh/v3/shell"
)

func TestAnInstalledPluginNeedsNeitherTheRepositoryNorPath(t *testing.T) {
	imports := regexp.MustCompile(`(?m)^(import|export) +(type )?[^"]*from "(\.[^"]*)"`)
	hooks := regexp.MustCompile(`"command": *("(\\.|[^"])*")`)
	for _, host := range Hosts {
		job, flags := &Job{Host: host, DataDir: `/o'neil "$HOME" & co`}, []string{"--config", "/my settings.json"}
		command := append([]string{job.Program()}, flags...)
		files, err := job.files(flags)
		if err != nil {
			t.Fatal(err)
		}
		for file, text := range files {
			for _, found := range imports.FindAllStringSubmatch(text, -1) {
				imported := path.Join(path.Dir(file), found[3])
				if _, isThere := files[imported]; !isThere && found[2] == "" && imported != installationFile {
					t.Errorf("%s: %s imports %s, which is not installed", host.Name, file, found[3])
				}
			}
			switch path.Base(file) {
			case "hooks.json":
				for _, found := range hooks.FindAllStringSubmatch(text, -1) {
					line := strings.TrimSuffix(strings.TrimSuffix(gjson.Parse(found[1]).Str, " || true"), "; exit 0")
					if words, _ := shell.Fields(line, nil); !slices.Equal(words, slices.Concat([]string{filepath.ToSlash(job.Program())}, flags, []string{"hook", host.Command})) {
						t.Errorf("%s runs %q", file, words)
					}
				}
			case "mcp.json":
				var words []string
				for _, word := range gjson.Get(text, "mcpServers.condenser.[command,args].@flatten").Array() {
					words = append(words, word.Str)
				}
				if !slices.Equal(words, slices.Concat(command, []string{"mcp", "--plugin"})) {
					t.Errorf("%s runs %q", file, words)
				}
			}
		}
	}
}
