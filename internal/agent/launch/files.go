package launch

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"runtime"

	"github.com/joho/godotenv"
	"github.com/tailscale/hujson"

	"condenser/internal/textfile"
)

// ErrNoRoom is why an agent that needs temporary files could not be set up.
var ErrNoRoom = errors.New("the agent's temporary settings can't be written")

// ReadFile returns nil for a file that isn't there. What we can't read, the agent can't either.
func ReadFile(path ...string) []byte {
	data, _ := os.ReadFile(filepath.Join(path...))
	return bytes.TrimSpace(textfile.Decode(data))
}

// FailUnreadable stops the launch, as the file may name an upstream that the user's key is for. The cause is not quoted: it may show a key.
func (b *Builder) FailUnreadable(source, language string) {
	if b.Upstream == "" {
		b.Fail("%s is not valid %s, so the agent's upstream is not known: mend it, or pass --upstream", source, language)
	}
}

// ReadJSON reads a settings file, which may have comments and trailing commas. It returns nil for a missing one.
func (b *Builder) ReadJSON(path ...string) Object {
	return b.ParseJSON(filepath.Join(path...), ReadFile(path...))
}

func (b *Builder) ParseJSON(source string, data []byte) Object {
	if len(data) == 0 {
		return nil
	}
	var members Object
	standard, err := hujson.Standardize(append(data, '\n'))
	if err != nil || json.Unmarshal(standard, &members) != nil {
		b.FailUnreadable(source, "JSON")
	}
	return members
}

// ReadDotenv leaves out a line that it can't read, as the agents do.
func ReadDotenv(path ...string) map[string]string {
	variables := map[string]string{}
	for line := range bytes.Lines(ReadFile(path...)) {
		parsed, _ := godotenv.UnmarshalBytes(line)
		maps.Copy(variables, parsed)
	}
	return variables
}

// NearestDotenv looks a variable up in the environment, then in the first .env file
// in one of the folders, or in the agent's own folder there.
func NearestDotenv(folders []string, own string) func(name string) string {
	var variables map[string]string
	for _, folder := range folders {
		for _, path := range []string{filepath.Join(folder, own, ".env"), filepath.Join(folder, ".env")} {
			if variables == nil && Exists(path) {
				variables = ReadDotenv(path)
			}
		}
	}
	return func(name string) string { return cmp.Or(os.Getenv(name), variables[name]) }
}

func Exists(path ...string) bool {
	_, err := os.Stat(filepath.Join(path...))
	return err == nil
}

// FoldersToRoot lists the run's folder and those above it, the nearest first.
func (b *Builder) FoldersToRoot() []string {
	folders := []string{b.Folder}
	for folder := b.Folder; filepath.Dir(folder) != folder; folder = filepath.Dir(folder) {
		folders = append(folders, filepath.Dir(folder))
	}
	return folders
}

// FoldersToRepository is FoldersToRoot as far as the root of a git repository.
func (b *Builder) FoldersToRepository() []string {
	folders := b.FoldersToRoot()
	for i, folder := range folders {
		if Exists(folder, ".git") {
			return folders[:i+1]
		}
	}
	return folders
}

// FolderFrom is the folder that a variable names, or else one in the user's home.
func (b *Builder) FolderFrom(variable, inHome string) string {
	return cmp.Or(os.Getenv(variable), filepath.Join(b.Home, inHome))
}

// SystemFolder picks where an administrator's settings are.
func (b *Builder) SystemFolder(linux, mac, windows string) string {
	if b.SystemRoot != "" {
		return filepath.Join(b.SystemRoot, linux)
	}
	return cmp.Or(map[string]string{"darwin": "/Library/Application Support/" + mac, "windows": windows}[runtime.GOOS], "/etc/"+linux)
}

// WriteFile makes a temporary file, and returns its path.
func (b *Builder) WriteFile(name string, data []byte) string {
	path := filepath.Join(b.Scratch, name)
	if b.Scratch == "" || os.WriteFile(path, data, 0o600) != nil {
		b.Fail("%w: set TMPDIR to a folder that you can write to, with room", ErrNoRoom)
	}
	return path
}

// WriteJSON is WriteFile for settings. It stops the launch if they hold a key.
func (b *Builder) WriteJSON(name string, value any) string {
	return b.WriteFile(name, []byte(Encode(ReplaceKeys(value, b.refuseKey))))
}

// JSONArgument is for a flag that takes a file or the JSON itself. A file is better, since other users can see arguments.
func (b *Builder) JSONArgument(name string, value any) string {
	if b.Scratch == "" {
		return Encode(ReplaceKeys(value, b.refuseKey))
	}
	return b.WriteJSON(name, value)
}

// ReadOptionalJSON is ReadJSON for a file that says nothing of the upstream, and so must not stop the launch.
func ReadOptionalJSON(path ...string) Object {
	return new(Builder).ReadJSON(path...)
}
