package launch

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/BurntSushi/toml"
	"github.com/joho/godotenv"
	"github.com/tailscale/hujson"

	"condenser/internal/textfile"
)

// askTimeout bounds a question to the agent's own program.
const askTimeout = 30 * time.Second

// ErrNoRoom is why an agent that needs temporary files could not be set up.
var ErrNoRoom = errors.New("the agent's temporary settings can't be written")

// object is a settings file, or a part of one.
type object = map[string]any

// at follows names into nested objects. What is missing is nil.
func at(value any, names ...string) any {
	for _, name := range names {
		members, _ := value.(object)
		value = members[name]
	}
	return value
}

func textAt(value any, names ...string) string {
	text, _ := at(value, names...).(string)
	return text
}

func objectAt(value any, names ...string) object {
	members, _ := at(value, names...).(object)
	return members
}

func listAt(value any, names ...string) []any {
	list, _ := at(value, names...).([]any)
	return list
}

// merged lays each layer over those before it, object by object, and changes none of them.
func merged(layers ...object) object {
	sum := object{}
	for _, layer := range layers {
		for name, value := range layer {
			if members, isObject := value.(object); isObject {
				value = merged(objectAt(sum, name), members)
			}
			sum[name] = value
		}
	}
	return sum
}

// read returns nil for a file that isn't there. What we can't read, the agent can't either.
func read(path ...string) []byte {
	data, _ := os.ReadFile(filepath.Join(path...))
	return bytes.TrimSpace(textfile.Decode(data))
}

// unreadable stops the launch, as the file may name an upstream that the user's key is for. The cause is not quoted: it may show a key.
func (l *launch) unreadable(source, language string) {
	if l.Upstream == "" {
		l.fail("%s is not valid %s, so the agent's upstream is not known: mend it, or pass --upstream", source, language)
	}
}

// readJSON takes comments and trailing commas.
func (l *launch) readJSON(path ...string) object {
	return l.parseJSON(filepath.Join(path...), read(path...))
}

func (l *launch) parseJSON(source string, data []byte) object {
	if len(data) == 0 {
		return nil
	}
	var members object
	standard, err := hujson.Standardize(append(data, '\n'))
	if err != nil || json.Unmarshal(standard, &members) != nil {
		l.unreadable(source, "JSON")
	}
	return members
}

func (l *launch) readTOML(path ...string) (members object) {
	if toml.Unmarshal(read(path...), &members) != nil {
		l.unreadable(filepath.Join(path...), "TOML")
	}
	return members
}

// readDotenv leaves out a line that it can't read, as the agents do.
func readDotenv(path ...string) map[string]string {
	variables := map[string]string{}
	for line := range bytes.Lines(read(path...)) {
		parsed, _ := godotenv.UnmarshalBytes(line)
		for name, value := range parsed {
			variables[name] = value
		}
	}
	return variables
}

// nearestDotenv looks a variable up as Gemini CLI and Qwen Code do: in the environment, then in the first .env file
// in one of the folders, or in the agent's own folder there.
func nearestDotenv(folders []string, own string) func(name string) string {
	var variables map[string]string
	for _, folder := range folders {
		for _, path := range []string{filepath.Join(folder, own, ".env"), filepath.Join(folder, ".env")} {
			if variables == nil && exists(path) {
				variables = readDotenv(path)
			}
		}
	}
	return func(name string) string { return cmp.Or(os.Getenv(name), variables[name]) }
}

func exists(path ...string) bool {
	_, err := os.Stat(filepath.Join(path...))
	return err == nil
}

// upward lists the run's folder and those above it, the nearest first.
func (l *launch) upward() []string {
	folders := []string{l.Folder}
	for folder := l.Folder; filepath.Dir(folder) != folder; folder = filepath.Dir(folder) {
		folders = append(folders, filepath.Dir(folder))
	}
	return folders
}

// inRepository is upward as far as the root of a git repository.
func (l *launch) inRepository() []string {
	folders := l.upward()
	for i, folder := range folders {
		if exists(folder, ".git") {
			return folders[:i+1]
		}
	}
	return folders
}

// folderFrom is the folder that a variable names, or else one in the user's home.
func (l *launch) folderFrom(variable, inHome string) string {
	return cmp.Or(os.Getenv(variable), filepath.Join(l.home, inHome))
}

// systemFolder picks where an administrator's settings are.
func systemFolder(linux, mac, windows string) string {
	return cmp.Or(map[string]string{"darwin": "/Library/Application Support/" + mac, "windows": windows}[runtime.GOOS], "/etc/"+linux)
}

// write makes a temporary file, and returns its path.
func (l *launch) write(name string, data []byte) string {
	path := filepath.Join(l.Scratch, name)
	if l.Scratch == "" || os.WriteFile(path, data, 0o600) != nil {
		l.fail("%w: set TMPDIR to a folder that you can write to, with room", ErrNoRoom)
	}
	return path
}

func (l *launch) writeJSON(name string, value any) string {
	return l.write(name, []byte(encode(replaceKeys(value, l.refuseKey))))
}

// jsonArgument is for a flag that takes a file or the JSON itself. A file is better, since other users can see arguments.
func (l *launch) jsonArgument(name string, value any) string {
	if l.Scratch == "" {
		return encode(replaceKeys(value, l.refuseKey))
	}
	return l.writeJSON(name, value)
}

func encode(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

// ask runs the agent's program for what only it knows, and returns its stdout and stderr.
func (l *launch) ask(args ...string) (stdout, stderr string) {
	ctx, cancel := context.WithTimeout(context.Background(), askTimeout)
	defer cancel()
	var answer, remarks strings.Builder
	command := l.question(ctx, args...)
	command.Stdout, command.Stderr = &answer, &remarks
	_ = command.Run()
	return answer.String(), remarks.String()
}

func (l *launch) question(ctx context.Context, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, l.Program, args...)
	command.WaitDelay = time.Second
	return command
}

func isOn(value string) bool {
	return map[string]bool{"1": true, "true": true, "yes": true, "on": true}[strings.ToLower(strings.TrimSpace(value))]
}
