package recall

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"condenser/internal/chat"
	"condenser/session/archive"
	"condenser/session/recall/search"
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
	// Chapter is set for a hit in a chapter, and is the range of messages that it tells of.
	Chapter string `json:"chapter,omitempty"`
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

// Check refuses what no task could be searched for.
func (p SearchParams) Check() error {
	authors := []chat.Author{"", chat.Human, chat.Model, chat.Tool, chat.Host}
	switch {
	case strings.TrimSpace(p.Query) == "":
		return errors.New("the query is empty: give a question, words, a path or an identifier")
	case !slices.Contains(authors, p.Author):
		return fmt.Errorf("there is no author %q: choose human, model, tool or host", p.Author)
	case p.AllTasks && p.Range != "":
		return errors.New("a range belongs to one task: name the task, or leave the range out")
	}
	return nil
}

func (p SearchParams) limit() int { return min(cmp.Or(max(p.Limit, 0), defaultHits), mostHits) }

// Best keeps the best of the hits of several searches.
func (p SearchParams) Best(hits []Hit) []Hit {
	slices.SortStableFunc(hits, func(a, b Hit) int { return cmp.Compare(b.score, a.score) })
	return hits[:min(len(hits), p.limit())]
}

// Search ranks the passages of a task's originals and chapters.
func (r *Searcher) Search(ctx context.Context, s *archive.Snapshot, params SearchParams) ([]Hit, error) {
	first, last := 1, s.NodeCount()
	if params.Range != "" {
		from, to, ok := parseRange(params.Range)
		if !ok {
			return nil, fmt.Errorf("%q is no range of messages: write one as m10-m80", params.Range)
		}
		first, last = from, min(to, last)
	}
	inPast := s.InPast()
	query := search.Query{
		Text: params.Query, Limit: params.limit(), Author: params.Author, Tool: params.Tool,
		Within: func(number int) bool {
			return first <= number && number <= last && (params.Abandoned || inPast(number))
		},
		// The copy that still counts stands for the others.
		Superseded: func(number int) bool { return !inPast(number) },
	}
	hits := []Hit{}
	err := r.withIndex(ctx, s, func(index *search.Index) {
		for _, found := range index.Search(query) {
			hit := hitOf(s, found)
			hit.Handle, hit.Copies, hit.Abandoned = archive.Handle(found.Number), archive.Handles(found.Copies), !inPast(found.Number)
			hits = append(hits, hit)
		}
	})
	return params.Best(append(hits, searchChapters(s, query)...)), err
}

// hitOf is a hit without its handle.
func hitOf(s *archive.Snapshot, found search.Hit) Hit {
	return Hit{
		TaskID: s.ID(), Author: found.Author, Tool: found.Tool,
		// The copy lets go of the index.
		Excerpt: strings.Clone(found.Excerpt), Offset: found.Offset, End: found.End, Total: found.Total,
		Match: found.Match, MatchLength: found.MatchLength, score: found.Score,
	}
}
