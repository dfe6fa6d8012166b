package recall

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"condenser/internal/chat"
	"condenser/internal/slow"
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
	// These widen it, and are for the user alone. Project is any folder in one. It and AllTasks take the place of TaskID.
	Abandoned bool   `json:"abandoned,omitempty"`
	Project   string `json:"project,omitempty"`
	AllTasks  bool   `json:"allTasks,omitempty"`
}

// Hit is a passage that a search found. Its positions count characters in the text that Read gives.
type Hit struct {
	TaskID  string      `json:"taskId"`
	Handle  string      `json:"handle"`
	Author  chat.Author `json:"author"`
	Tool    string      `json:"tool,omitempty"`
	Excerpt string      `json:"excerpt"`
	// Date is when the message was written. Project, Agent and Title are its task's.
	Date    time.Time `json:"date,omitzero"`
	Project string    `json:"project,omitempty"`
	Agent   string    `json:"agent,omitempty"`
	Title   string    `json:"title,omitempty"`
	// Shared marks a hit that an agent has from another task. It is redacted, and has no Title.
	Shared bool `json:"shared,omitempty"`
	// Chapter is set for a hit in a chapter, and is the range of messages that it tells of.
	Chapter string `json:"chapter,omitempty"`
	search.Position
	// Copies are the handles of messages that say nearly the same. One in another task names that, as in "task/m12".
	Copies    []string `json:"copies,omitempty"`
	Abandoned bool     `json:"abandoned,omitempty"`
}

// Found is a search's hits, best first, and why any task could not be searched.
type Found struct {
	Hits     []Hit    `json:"hits"`
	Problems []string `json:"problems,omitempty"`
}

// check refuses what no task could be searched for.
func (p SearchParams) check() error {
	authors := []chat.Author{"", chat.Human, chat.Model, chat.Tool, chat.Host}
	switch {
	case strings.TrimSpace(p.Query) == "":
		return errors.New("the query is empty: give a question, words, a path or an identifier")
	case !slices.Contains(authors, p.Author):
		return fmt.Errorf("there is no author %q: choose human, model, tool or host", p.Author)
	case (p.AllTasks || p.Project != "") && p.Range != "":
		return errors.New("a range belongs to one task: name the task, or leave the range out")
	}
	return nil
}

// search ranks the passages of the originals and chapters in a scope.
func (x Indexes) search(ctx context.Context, within scope, params SearchParams) (Found, error) {
	slow.Begin(ctx)
	if err := params.check(); err != nil {
		return Found{}, err
	}
	first, last, ok := parseRange(params.Range)
	if params.Range == "" {
		first, last = 1, math.MaxInt
	} else if !ok {
		return Found{}, fmt.Errorf("%q is no range of messages: write one as m10-m80", params.Range)
	}
	w := searchRun{
		scope: within, abandoned: params.Abandoned, within: func(_ *searchedTask, number int) bool { return first <= number && number <= last },
		query: search.Query{Text: params.Query, Limit: min(cmp.Or(max(params.Limit, 0), defaultHits), mostHits), Author: params.Author, Tool: params.Tool},
	}
	hits, err := w.run(ctx, x)
	found := Found{Hits: []Hit{}, Problems: w.problems}
	for _, hit := range hits {
		found.Hits = append(found.Hits, w.describe(hit))
	}
	return found, err
}

func (w *searchRun) describe(found search.Hit) Hit {
	task := w.tasks[found.History]
	title := task.Summary.Title
	if task.isShared {
		// A title may be from a request that was abandoned or handed over.
		found, title = asShared(found), ""
	}
	hit := Hit{
		TaskID: task.Summary.TaskID, Handle: w.handleOf(found.Place, task), Author: found.Author, Tool: found.Tool, Excerpt: found.Excerpt,
		Date: found.Date, Project: task.Summary.Project, Agent: task.Summary.Agent, Title: title, Shared: task.isShared,
		Position: found.Position, Abandoned: task.isAbandoned(found.Number),
	}
	if found.IsChapter {
		covers := task.Covers[found.Number-1]
		hit.Chapter, hit.Abandoned = archive.Chapter{First: covers[0], Last: covers[1]}.Range(), task.isAbandoned(covers[1])
	}
	for _, copied := range found.Copies {
		hit.Copies = append(hit.Copies, w.handleOf(copied, task))
	}
	return hit
}
