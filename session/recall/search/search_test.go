package search_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"condenser/internal/chat"
	"condenser/session/recall/search"
)

func said(author chat.Author, text string) *chat.Message {
	role := chat.User
	if author == chat.Model {
		role = chat.Assistant
	}
	return &chat.Message{Role: role, Parts: []chat.Part{{Author: author, Text: text}}}
}

func exchange(tool, arguments, output string) []*chat.Message {
	id := tool + arguments
	return []*chat.Message{
		{Role: chat.Assistant, Parts: []chat.Part{{Kind: chat.Call, Author: chat.Model, ID: id, Tool: tool, Text: arguments}}},
		{Role: chat.User, Parts: []chat.Part{{Kind: chat.Result, Author: chat.Tool, ID: id, Text: output}}},
	}
}

type history []*chat.Message

func indexOf(messages ...*chat.Message) history { return messages }

func (h history) Search(query search.Query) []search.Hit { return search.In(h, query) }

func numbers(index history, query search.Query) (found []int) {
	query.Limit = 10
	for _, hit := range index.Search(query) {
		found = append(found, hit.Number)
	}
	return found
}

func log(lines int) string {
	var out strings.Builder
	for line := range lines {
		fmt.Fprintf(&out, "worker %d served request %d from the warm pool\n", line%7, line)
	}
	return out.String()
}

func TestEachKindOfQueryFindsItsMessageFirst(t *testing.T) {
	index := indexOf(slices.Concat([]*chat.Message{
		said(chat.Human, "We are migrating the invoices on Friday."),
		said(chat.Model, "I made nextDelayFor pure, and parseHTTPHeader strict."),
		said(chat.Human, "データベースの接続がタイムアウトします"),
		said(chat.Model, "The net effect on src is that we go without backoff."),
		said(chat.Model, "A refused connection is retried."),
	}, exchange("bash", "command: make", log(40)+"src/net/backoff.go:12: connection refused\nif a !== b\nat 7d10f14c9e2b\n猫が好き\n"+log(40)))...)
	for query, want := range map[string]int{
		"when do we migrate an invoice?": 1,
		"next_delay_for":                 2,
		"http header":                    2,
		"接続タイムアウト":                       3,
		"猫":                              7,
		"src/net/backoff.go":             7,
		"/home/me/src/net/backoff.go":    7,
		`"connection refused"`:           7,
		"!==":                            7,
		"7d10f14":                        7,
		"who makes it strict?":           2,
		"voice":                          1,
	} {
		if found := numbers(index, search.Query{Text: query}); len(found) == 0 || found[0] != want {
			t.Errorf("%s found %v, want %d first", query, found, want)
		}
	}
	for _, unwritten := range []string{"zeppelin", "zeppelinHeader"} {
		if found := numbers(index, search.Query{Text: unwritten}); found != nil {
			t.Errorf("%s found %v", unwritten, found)
		}
	}
}

func TestAHitIsWholeLinesAroundTheMatch(t *testing.T) {
	const fact = "the naïve lease lasts 45 seconds"
	hit := indexOf(exchange("read", "path: a.log", "é\n"+log(500)+fact+"\n"+log(500))...).Search(search.Query{Text: "how long does a lease last?", Limit: 1})[0]
	text := []rune(hit.Message)
	if !strings.Contains(hit.Excerpt, "pool\n"+fact+"\nworker") || text[hit.Offset-1] != '\n' || text[hit.End] != '\n' {
		t.Errorf("the excerpt is %q", hit.Excerpt)
	}
	if match := string(text[hit.Match:][:hit.MatchLength]); match != "lease" || hit.Tool != "read" {
		t.Errorf("the match is %q, by %q", match, hit.Tool)
	}
}

func TestWhatWasSaidComesBeforeDumpsAndCopiesFold(t *testing.T) {
	file := "# The cache is flushed on deploy\nflush(cache)\n" + log(10)
	index := indexOf(slices.Concat(
		[]*chat.Message{said(chat.Human, "Flush the cache before you deploy anything to the staging cluster.")},
		exchange("read", "path: a", file), exchange("cat", "path: a", file),
		exchange("mcp__condenser__condenser_search", "query: cache flush deploy", "m1: cache flush deploy"),
	)...)
	hits := index.Search(search.Query{Text: "cache flush deploy", Limit: 2})
	if hits[0].Number != 1 || hits[1].Number != 5 || !slices.Equal(hits[1].Copies, []search.Place{{Number: 3}}) {
		t.Errorf("got %+v", hits)
	}
}

func TestAnAnswerIsFoundByWhatLedUpToIt(t *testing.T) {
	index := indexOf(slices.Concat(
		[]*chat.Message{said(chat.Human, "Why does the nightly export stall?")},
		exchange("read", "path: a", log(3)), exchange("read", "path: b", log(4)),
		[]*chat.Message{said(chat.Model, "It waits for a lock that the backup holds."), said(chat.Human, "Tidy the readme.")},
		exchange("read", "path: c", log(5)),
		[]*chat.Message{said(chat.Model, "I mentioned the lock.")},
	)...)
	if found := numbers(index, search.Query{Text: "Which lock made the nightly export stall?"}); slices.Index(found, 6) > slices.Index(found, 10) || len(found) != 3 {
		t.Errorf("found %v, want 6 before 10", found)
	}
}

func TestOutputThatTellsOfAFailureComesBeforeOtherOutput(t *testing.T) {
	index := indexOf(slices.Concat(exchange("bash", "a", "migration failed"), exchange("bash", "b", log(2)),
		[]*chat.Message{said(chat.Human, "Again.")}, exchange("bash", "c", "migration listed"))...)
	if found := numbers(index, search.Query{Text: "migration"}); !slices.Equal(found, []int{2, 7}) {
		t.Errorf("found %v, want the failure first", found)
	}
}

func TestSentencesThatDifferInOneWordStayApart(t *testing.T) {
	index := indexOf(said(chat.Human, "From now on the admin port is 8080."), said(chat.Human, "From now on the admin port is 9090."))
	if found := numbers(index, search.Query{Text: "admin port"}); !slices.Equal(found, []int{2, 1}) {
		t.Errorf("found %v, want both and the newer first", found)
	}
}

func TestAQuestionMayNameOnlyWhoAndWhen(t *testing.T) {
	index := indexOf(said(chat.Human, "Port the parser."), said(chat.Model, "Done."), said(chat.Human, "Add a benchmark."), said(chat.Model, "Added."))
	for query, want := range map[string]int{"What did the user ask for last?": 3, "What did I ask for at the very start?": 1} {
		if found := numbers(index, search.Query{Text: query}); len(found) == 0 || found[0] != want {
			t.Errorf("%s found %v, want %d first", query, found, want)
		}
	}
}

func TestFilters(t *testing.T) {
	index := indexOf(slices.Concat([]*chat.Message{said(chat.Human, "Check the shard.")}, exchange("Bash", "ls", "shard one"), exchange("Read", "a", "shard two"))...)
	for want, query := range map[int]search.Query{
		1: {Author: chat.Human}, 3: {Tool: "bash"},
	} {
		query.Text = "shard"
		if found := numbers(index, query); !slices.Equal(found, []int{want}) {
			t.Errorf("found %v, want only %d", found, want)
		}
	}
}

func TestAnIndexThatHasGrownAndBeenStoredFindsWhatAFreshOneDoes(t *testing.T) {
	word := rapid.SampledFrom([]string{"heron", "herons", "nextDelay", "delay", "a", "zebra", "接続", "7d10f14c9e", "\n", log(12)})
	text := rapid.Map(rapid.SliceOfN(word, 0, 12), func(words []string) string { return strings.Join(words, " ") })
	rapid.Check(t, func(t *rapid.T) {
		var messages []*chat.Message
		for _, one := range rapid.SliceOfN(text, 1, 5).Draw(t, "texts") {
			messages = append(append(messages, said(chat.Human, one)), exchange("bash", one, one)...)
		}
		query := search.Query{Text: text.Draw(t, "query"), Limit: 5}
		s := search.New(query)
		s.Add(grown(messages...))
		if got, want := s.Hits(), search.In(messages, query); !reflect.DeepEqual(got, want) {
			t.Fatalf("got %+v, want %+v", got, want)
		}
	})
}

func TestOffsetsNameTheExcerptInAnyText(t *testing.T) {
	piece := rapid.SampledFrom([]string{"İK", "ſ", "接続", "。", " ", "\n", "\r\n", ". ", "_", "aB", "7", "\xff", "🎉", `"`, strings.Repeat("é", 200), strings.Repeat("語", 150)})
	text := rapid.Map(rapid.SliceOfN(piece, 0, 40), func(pieces []string) string { return strings.Join(pieces, "") })
	rapid.Check(t, func(t *rapid.T) {
		index := indexOf(said(chat.Human, text.Draw(t, "text")))
		for _, hit := range index.Search(search.Query{Text: text.Draw(t, "query"), Limit: 5}) {
			whole := []rune(hit.Message)
			if len(whole) != hit.Total || string(whole[hit.Offset:hit.End]) != string([]rune(hit.Excerpt)) || hit.Match+hit.MatchLength > hit.Total {
				t.Fatalf("got %+v", hit)
			}
		}
	})
}

func TestAnIndexWithoutItsLastMessageIsTheEarlierOne(t *testing.T) {
	with := func(x *search.Index, texts ...string) *search.Index {
		b := x.Extend()
		for _, text := range texts {
			b.Add(&chat.Message{Parts: []chat.Part{{Author: chat.Model, Text: text}}})
		}
		return b.Index()
	}
	earlier := with(&search.Index{}, "the pump leaks", strings.Repeat("a new seal for the pump. ", 80))
	for _, last := range []string{"", "pump", strings.Repeat("the osprey valve and its seal. ", 60)} {
		if string(with(earlier, last).WithoutLast().Append(nil)) != string(earlier.Append(nil)) {
			t.Errorf("something is left of %.20q", last)
		}
	}
}
