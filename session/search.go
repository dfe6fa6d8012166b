package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"condenser/internal/chat"
	"condenser/session/search"
)

const (
	defaultHits = 10
	mostHits    = 100
)

// SearchParams asks for the passages that answer a query.
type SearchParams struct {
	TaskID string `json:"taskId"`
	Query  string `json:"query"`
	Limit  int    `json:"limit,omitempty"`
	// Author, Tool and Range, such as "m3-m90", each narrow the search.
	Author chat.Author `json:"author,omitempty"`
	Tool   string      `json:"tool,omitempty"`
	Range  string      `json:"range,omitempty"`
	// Abandoned and AllTasks widen it. They are for the user, and never for an agent.
	Abandoned bool `json:"abandoned,omitempty"`
	AllTasks  bool `json:"allTasks,omitempty"`
}

// Hit is a passage that a search found. Its positions count characters in the text that Read gives.
type Hit struct {
	TaskID  string      `json:"taskId"`
	Handle  string      `json:"handle"`
	Author  chat.Author `json:"author"`
	Tool    string      `json:"tool,omitempty"`
	Excerpt string      `json:"excerpt"`
	// The excerpt runs from Offset to End.
	Offset      int `json:"offset"`
	End         int `json:"end"`
	Total       int `json:"total"`
	Match       int `json:"match"`
	MatchLength int `json:"matchLength"`
	// Copies are the handles of messages that say nearly the same.
	Copies    []string `json:"copies,omitempty"`
	Abandoned bool     `json:"abandoned,omitempty"`

	score float64
}

// Found is a search's hits, best first, and why any task could not be searched.
type Found struct {
	Hits     []Hit    `json:"hits"`
	Problems []string `json:"problems,omitempty"`
}

// Search ranks the passages of a task's originals, or of all tasks'.
func (m *Manager) Search(ctx context.Context, params SearchParams) (Found, error) {
	authors := []chat.Author{"", chat.Human, chat.Model, chat.Tool, chat.Host}
	switch {
	case strings.TrimSpace(params.Query) == "":
		return Found{}, errors.New("the query is empty: give a question, words, a path or an identifier")
	case !slices.Contains(authors, params.Author):
		return Found{}, fmt.Errorf("there is no author %q: choose human, model, tool or host", params.Author)
	case params.AllTasks && params.Range != "":
		return Found{}, errors.New("a range belongs to one task: name the task, or leave the range out")
	}
	params.Limit = min(cmp.Or(max(params.Limit, 0), defaultHits), mostHits)
	if params.AllTasks {
		return m.searchAll(ctx, params)
	}
	hits, err := viewing(ctx, m, params.TaskID, func(t *task) ([]Hit, error) { return t.search(ctx, params) })
	return Found{Hits: hits}, err
}

func (m *Manager) searchAll(ctx context.Context, params SearchParams) (Found, error) {
	Slow(ctx)
	listing, err := m.List()
	found := Found{Hits: []Hit{}, Problems: listing.Problems}
	for _, listed := range listing.Tasks {
		hits, err := viewing(ctx, m, listed.TaskID, func(t *task) ([]Hit, error) { return t.search(ctx, params) })
		if ctx.Err() != nil {
			return Found{}, ctx.Err()
		}
		if err != nil && !errors.Is(err, ErrNotFound) {
			found.Problems = append(found.Problems, err.Error())
		}
		found.Hits = append(found.Hits, hits...)
		slices.SortStableFunc(found.Hits, func(a, b Hit) int { return cmp.Compare(b.score, a.score) })
		found.Hits = found.Hits[:min(len(found.Hits), params.Limit)]
	}
	return found, err
}

func (t *task) search(ctx context.Context, params SearchParams) ([]Hit, error) {
	first, last := 1, len(t.nodes)
	if params.Range != "" {
		from, to, ok := parseRange(params.Range)
		if !ok {
			return nil, fmt.Errorf("%q is no range of messages: write one as m10-m80", params.Range)
		}
		first, last = from, min(to, last)
	}
	inPast := among(t.past())
	query := search.Query{
		Text: params.Query, Limit: params.Limit, Author: params.Author, Tool: params.Tool,
		Within: func(number int) bool {
			return first <= number && number <= last && (params.Abandoned || inPast(number))
		},
		// The copy that still counts stands for the others.
		Superseded: func(number int) bool { return !inPast(number) },
	}
	hits := []Hit{}
	err := t.withIndex(ctx, func(index *search.Index) {
		for _, found := range index.Search(query) {
			hit := Hit{
				TaskID: t.id, Handle: messageHandle(found.Number), Author: found.Author, Tool: found.Tool,
				// The copy lets go of the index.
				Excerpt: strings.Clone(found.Excerpt), Offset: found.Offset, End: found.End, Total: found.Total,
				Match: found.Match, MatchLength: found.MatchLength, Abandoned: !inPast(found.Number), score: found.Score,
			}
			hit.Copies = messageHandles(found.Copies)
			hits = append(hits, hit)
		}
	})
	return hits, err
}

// among tests for the numbers of a rising list.
func among(numbers []int) func(int) bool {
	return func(number int) bool {
		_, found := slices.BinarySearch(numbers, number)
		return found
	}
}

func messageHandles(numbers []int) (handles []string) {
	for _, number := range numbers {
		handles = append(handles, messageHandle(number))
	}
	return handles
}
