package install

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"condenser/internal/agent/launch"
	"condenser/plugins"
	"condenser/rpc/tools"
)

// Files are a plugin's contents, by their paths with slashes.
type Files map[string]string

// files returns the plugin as it is to be installed, for a Condenser that is started with these flags.
func (j *Job) files(flags []string) (Files, error) {
	files := Files{}
	command := append([]string{j.Program()}, flags...)
	err := fs.WalkDir(plugins.Files, ".", func(file string, entry fs.DirEntry, err error) error {
		folder, _, _ := strings.Cut(file, "/")
		if err != nil || entry.IsDir() || !slices.Contains(j.Folders, folder) {
			return err
		}
		text, err := plugins.Files.ReadFile(file)
		if err == nil {
			files[file], err = adapt(file, string(text), command)
		}
		return err
	})
	if err == nil && j.Complete != nil {
		err = j.Complete(files)
	}
	return files, err
}

// adapt makes a file independent of the repository and of PATH.
func adapt(file, text string, command []string) (string, error) {
	const written = "// Written by `condenser enable`.\n"
	switch {
	case file == "client/installed.ts":
		return fmt.Sprintf("%sexport const condenser: string[] = %s;\n", written, launch.Encode(command)), nil
	case file == "client/tools.ts":
		definitions, err := json.MarshalIndent(tools.Definitions(), "", "  ")
		return fmt.Sprintf("%sexport const tools = %s;\n", written, definitions), err
	case path.Base(file) == "hooks.json":
		return adaptHooks(text, command), nil
	case path.Base(file) == "mcp.json":
		return adaptServer(text, command)
	}
	return text, nil
}

var hookProgram = regexp.MustCompile(`"command":\s*"condenser `)

// adaptHooks replaces the first word of each shell line.
func adaptHooks(text string, command []string) string {
	opening := strings.TrimSuffix(launch.Encode(launch.HookLine(command...)+" "), `"`)
	if runtime.GOOS == "windows" {
		// Windows PowerShell has neither || nor true.
		text = strings.ReplaceAll(text, " || true", "; exit 0")
	}
	return hookProgram.ReplaceAllLiteralString(text, `"command": `+opening)
}

// adaptServer replaces the MCP server's program, which no shell starts.
func adaptServer(text string, command []string) (string, error) {
	const server = "mcpServers." + name
	args := slices.Clone(command[1:])
	for _, arg := range gjson.Get(text, server+".args").Array() {
		args = append(args, arg.Str)
	}
	text, err := sjson.Set(text, server+".command", command[0])
	if err != nil {
		return "", err
	}
	return sjson.Set(text, server+".args", args)
}
