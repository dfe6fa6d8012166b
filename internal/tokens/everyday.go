package tokens

import (
	"bytes"
	"math"
	"sync"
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
	ranks := make(map[string]int, lastEveryday/2)
	for rank, token := range vocabulary {
		if rank == lastEveryday {
			break
		}
		if word, isWord := bytes.CutPrefix(token, []byte(" ")); isWord && rank >= firstWord {
			ranks[string(word)] = rank
		}
	}
	return ranks
})
