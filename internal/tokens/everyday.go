package tokens

import (
	"bufio"
	"encoding/base64"
	"math"
	"strings"
	"sync"

	"github.com/pkoukk/tiktoken-go-loader/assets"
)

// The vocabulary is ranked by how often its tokens occur in prose and code. Its words lie from firstWord on, and past lastEveryday all count as rare.
const firstWord, lastEveryday = 256, 40_000

// Rarity says how uncommon a word in lower case is in text at large, from 0 for "the" to 1. It doesn't load the encoder.
func Rarity(word string) float64 {
	rank, isEveryday := everydayRanks()[word]
	if !isEveryday {
		return 1
	}
	return math.Log(float64(rank)/firstWord) / math.Log(float64(lastEveryday)/firstWord)
}

var everydayRanks = sync.OnceValue(func() map[string]int {
	file, err := assets.Assets.Open(vocabularyFile)
	if err != nil {
		panic("the embedded vocabulary is missing: " + err.Error())
	}
	defer file.Close()
	ranks, lines := make(map[string]int, lastEveryday/2), bufio.NewScanner(file)
	for rank := 0; rank < lastEveryday && lines.Scan(); rank++ {
		encoded, _, _ := strings.Cut(lines.Text(), " ")
		token, _ := base64.StdEncoding.DecodeString(encoded) // the encoder reports a damaged file
		if word, isWord := strings.CutPrefix(string(token), " "); isWord && rank >= firstWord {
			ranks[word] = rank
		}
	}
	return ranks
})
