package install

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
)

const receiptFile = "receipt.json"

// A receipt records what was installed, so that a damaged plugin can be told from an old one.
type receipt struct {
	Flags []string `json:"flags"`
	// Sums has each file's checksum.
	Sums map[string]string `json:"sums"`
}

func checksum(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

func receiptFor(flags []string, files Files) receipt {
	r := receipt{Flags: flags, Sums: map[string]string{}}
	for file, text := range files {
		r.Sums[file] = checksum(text)
	}
	return r
}

// checkedReceipt returns a folder's receipt, or an error if the folder is no longer as that says.
func checkedReceipt(folder string) (r receipt, err error) {
	path := filepath.Join(folder, receiptFile)
	if text, err := os.ReadFile(path); err != nil || json.Unmarshal(text, &r) != nil {
		return r, fmt.Errorf("%s is missing or damaged", path)
	}
	for file, sum := range r.Sums {
		path := filepath.Join(folder, file)
		if text, err := os.ReadFile(path); err != nil || checksum(string(text)) != sum {
			return r, fmt.Errorf("%s is missing or damaged", path)
		}
	}
	return r, nil
}
