package search_test

import (
	"testing"
	"time"

	"condenser/internal/chat"
	"condenser/session/recall/search"
)

// grown indexes messages one at a time, and stores the index after each.
func grown(messages ...*chat.Message) search.History {
	index := &search.Index{}
	for _, message := range messages {
		builder := index.Extend()
		builder.Add(message)
		index, _ = search.Parse(builder.Index().Append(nil))
	}
	return search.History{Index: index, Read: func(number int) (string, time.Time, bool) { return messages[number-1].Plain(), time.Time{}, true }}
}

func TestAChapterLendsItsWordsToItsMessagesAndLeavesThemMostPlaces(t *testing.T) {
	history := grown(said(chat.Model, "The limit is now 40."), said(chat.Model, "Done."), said(chat.Model, "The limit is now 90."), said(chat.Model, "Done."))
	history.Covers = [][2]int{{1, 2}, {3, 4}}
	history.Chapters = new(grown(said(chat.Model, "It set the upload quota limit."), said(chat.Model, "It set a limit on retries, not on anything else.")))
	s := search.New(search.Query{Text: "what is the limit of the upload quota?", Limit: 10})
	s.Add(history)
	hits := s.Hits()
	for at, want := range []search.Place{{Number: 1, IsChapter: true}, {Number: 1}, {Number: 3}, {Number: 2, IsChapter: true}} {
		if hits[at].Place != want {
			t.Errorf("hit %d is %+v, want %+v", at, hits[at].Place, want)
		}
	}
}
