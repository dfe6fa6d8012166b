package tokens

import (
	"bytes"
	"encoding/base64"
	"fmt"

	"github.com/pkoukk/tiktoken-go-loader/assets"
)

const (
	vocabularyFile = "o200k_base.tiktoken"
	vocabularySize = 199998
	longestToken   = 128 // bytes
)

// readVocabulary returns all tokens joined in rank order, and the size of each. It parses the offline
// loader's embedded file itself, as one shared string is quicker to make than a string a token.
func readVocabulary() (tokens string, sizes []uint8, err error) {
	file, err := assets.Assets.ReadFile(vocabularyFile)
	if err != nil {
		return "", nil, err
	}
	joined := make([]byte, 0, len(file)/2)
	sizes = make([]uint8, 0, vocabularySize)
	for line := range bytes.Lines(file) {
		encoded, _, _ := bytes.Cut(line, []byte{' '})
		before := len(joined)
		if joined, err = base64.StdEncoding.AppendDecode(joined, encoded); err != nil {
			return "", nil, fmt.Errorf("token %d: %w", len(sizes), err)
		}
		sizes = append(sizes, uint8(len(joined)-before))
	}
	return string(joined), sizes, nil
}
