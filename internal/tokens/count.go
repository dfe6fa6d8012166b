// Package tokens measures text in o200k_base tokens, and pictures by their pixels.
//
// Counts equal tiktoken-go's EncodeOrdinary, so "<|endoftext|>" is ordinary text. Text is split into
// the encoding's pieces by a scanner. Most pieces are in the vocabulary; tiktoken-go merges the others,
// behind a memo of bounded size. Time is linear in the text.
//
// The package does no I/O: the vocabulary is embedded, and loads on first use or on Warm.
// Every function is safe for concurrent use. The one lock, encoder.mu, guards the memo.
package tokens

import "unicode/utf8"

// Count returns the number of tokens in text. A byte of invalid UTF-8 counts as U+FFFD.
func Count(text string) int {
	if text == "" {
		return 0
	}
	return sharedEncoder().count(text)
}

// Warm starts loading the vocabulary in the background.
func Warm() {
	go sharedEncoder()
}

func (e *encoder) count(text string) int {
	if !utf8.ValidString(text) {
		text = string([]rune(text))
	}
	total := 0
	for text != "" {
		size := pieceSize(text)
		total += e.countPiece(text[:size])
		text = text[size:]
	}
	return total
}

func (e *encoder) countPiece(piece string) int {
	if len(piece) == 1 {
		return 1
	}
	if len(piece) > shortPiece {
		return e.lookUp(piece)
	}
	slot, key := e.recent.slot(piece)
	if held := slot.Load(); held&^countMask == key {
		return int(held & countMask)
	}
	count := e.lookUp(piece)
	slot.Store(key | uint64(count))
	return count
}

func (e *encoder) lookUp(piece string) int {
	if len(piece) > longestToken {
		return len(e.mergeLong(piece))
	}
	if _, known := e.ranks[piece]; known {
		return 1
	}
	return len(e.merge(piece))
}
