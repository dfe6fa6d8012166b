package experiments

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"condenser/internal/textfile"
)

// File is a settings file as it was last read.
type File struct {
	// Text is the last that could be parsed, so that a slip while editing changes nothing.
	Text string
	// Problem says why the present text is not used.
	Problem string
}

// Reread returns the file as it is now. An optional one that is missing holds no settings.
func (f File) Reread(path string, optional bool) File {
	data, err := os.ReadFile(path)
	if optional && errors.Is(err, fs.ErrNotExist) {
		return File{}
	}
	if err != nil {
		return File{f.Text, fmt.Sprintf("cannot read the settings: %v", err)}
	}
	data = textfile.Decode(data)
	if _, err := membersOf(data); err != nil {
		return File{f.Text, err.Error()}
	}
	return File{Text: string(data)}
}

// watchedFile is a file that is being followed. last is how it was at the last look.
type watchedFile struct {
	inForce, last File
	isOptional    bool
}

// reread counts a state once it has been seen twice, since an editor may empty or remove the file while it saves.
func (w *watchedFile) reread(path string) (hasChanged bool) {
	now := w.inForce.Reread(path, w.isOptional)
	if hasChanged = now == w.last && now != w.inForce; hasChanged {
		w.inForce = now
	}
	w.last = now
	return hasChanged
}
