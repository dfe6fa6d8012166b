package narrative

// The sizes of a narrative's pieces, and of what each is written from. They are tokens, unless they are named as words.
const (
	// StretchTokens is about how much transcript one chapter is written from.
	StretchTokens = 20_000
	// A chapter gets leastWords for each StretchTokens of history, and up to mostWords while all chapters have room at that length.
	leastWords, mostWords = 500, 1000
	// shortestWords is for a stretch of only a few messages.
	shortestWords = 80

	// MergeSourceTokens bounds the chapters that a merge, or Now, reads. Past it, a merge reads an earlier one in the place of the oldest,
	// and Now leaves the oldest out.
	MergeSourceTokens = 60_000
	// ReplyTokens is the most that one call asks for. Models fall short of more, and take minutes over it.
	ReplyTokens = 3500

	// Now reads RecentTokens of the newest messages. With a focus it also reads PassageTokens of the originals, and is FocusFactor times as long.
	RecentTokens, PassageTokens, FocusFactor = 5000, 5000, 2

	// For chapters that are still being written, Now reads SaidTokens of what the human and the agent said there.
	SaidTokens = 8000

	// Each request shows the start of the human's last turns.
	humanTurns, humanTurnTokens = 3, 300

	// Chapters are dense with paths and names, so a word takes more tokens than usual.
	tokensPerWord     = 1.7
	charactersPerWord = 2.6
)

// ChapterSize is the size to ask of a chapter for some tokens of history, where the chapters for a backlog of it have the room.
func ChapterSize(history, backlog, room int) int {
	words := float64(room) / tokensPerWord * StretchTokens / float64(max(backlog, 1))
	words = min(max(words, leastWords), mostWords) * float64(history) / StretchTokens
	return min(int(max(words, shortestWords)*tokensPerWord), ReplyTokens)
}

// Tolerated is the longest reply that is taken where size was asked for. The ledger trims what has no room.
func Tolerated(size int) int { return 2*size + 1000 }
