package runs

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// untold returns the sentences that no run on the data folder has told yet, and counts them as told.
func untold(dataDir string, sentences []string) (fresh []string) {
	for _, sentence := range sentences {
		mark := filepath.Join(folderIn(dataDir), fmt.Sprintf("told-%.8x", sha256.Sum256([]byte(sentence))))
		file, err := os.OpenFile(mark, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
		if err == nil {
			file.Close()
		}
		if !errors.Is(err, fs.ErrExist) {
			fresh = append(fresh, sentence)
		}
	}
	return fresh
}
