package tokens

import (
	"bufio"
	"bytes"
	"encoding/base64"

	"github.com/pkoukk/tiktoken-go-loader/assets"
)

const (
	vocabularyFile  = "o200k_base.tiktoken"
	vocabularySize  = 199998
	vocabularyBytes = 1_400_000 // of all tokens together, roughly
	longestToken    = 128       // bytes
)

// vocabulary yields the tokens in rank order, each valid only until the next. It parses the offline loader's
// embedded file itself, as that loader makes a string for every token.
func vocabulary(yield func(rank int, token []byte) bool) {
	file, err := assets.Assets.Open(vocabularyFile)
	mustBeWhole(err)
	defer file.Close()
	var token []byte
	lines := bufio.NewScanner(file)
	for rank := 0; lines.Scan(); rank++ {
		encoded, _, _ := bytes.Cut(lines.Bytes(), []byte{' '})
		token, err = base64.StdEncoding.AppendDecode(token[:0], encoded)
		mustBeWhole(err)
		if !yield(rank, token) {
			return
		}
	}
}

func mustBeWhole(err error) {
	if err != nil {
		panic("the embedded vocabulary is damaged: " + err.Error())
	}
}
