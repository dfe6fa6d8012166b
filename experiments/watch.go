package experiments

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"condenser/internal/textfile"
)

const watchEvery = 300 * time.Millisecond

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

// Watch calls changed with each new state of the file, until ctx ends. A state counts once it has been
// seen twice, since an editor may empty or remove the file while it saves.
func (f File) Watch(ctx context.Context, path string, optional bool, changed func(File)) {
	ticker := time.NewTicker(watchEvery)
	defer ticker.Stop()
	for last := f; ; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		now := f.Reread(path, optional)
		if now == last && now != f {
			f = now
			changed(f)
		}
		last = now
	}
}
