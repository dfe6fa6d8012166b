package runs

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// claimUnshown returns the notes that no run on the data folder has shown yet, and leaves a marker file for each.
func claimUnshown(dataDir string, notes []string) (unshown []string) {
	for _, note := range notes {
		marker := filepath.Join(recordsDir(dataDir), fmt.Sprintf("told-%.8x", sha256.Sum256([]byte(note))))
		file, err := os.OpenFile(marker, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
		if err == nil {
			file.Close()
		}
		if !errors.Is(err, fs.ErrExist) {
			unshown = append(unshown, note)
		}
	}
	return unshown
}
