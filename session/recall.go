package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"condenser/condense"
	"condenser/internal/chat"
	"condenser/session/search"
	"condenser/session/store"
)

const (
	defaultHits = 10
	mostHits    = 100
	// defaultPage is about 2,000 tokens, so that a read doesn't fill the window again.
	defaultPage = 8000
)

// Hit is a message that a search found.
type Hit struct {
	Handle  string      `json:"handle"`
	Author  chat.Author `json:"author"`
	Excerpt string      `json:"excerpt"`
}

// Search ranks the current branch's originals against a query.
func (m *Manager) Search(ctx context.Context, taskID, query string, limit int) ([]Hit, error) {
	ranking := search.New(query)
	if ranking == nil {
		return nil, errors.New("the query is empty: give words, a path or an identifier")
	}
	return reading(m, taskID, func(t *task) ([]Hit, error) {
		if err := t.scanBranch(ctx, func(entry condense.Entry) { ranking.Add(entry.Plain()) }); err != nil {
			return nil, err
		}
		var numbers []int
		for _, at := range ranking.Best(min(cmp.Or(max(limit, 0), defaultHits), mostHits)) {
			numbers = append(numbers, t.branch[at])
		}
		hits := []Hit{}
		err := t.scan(numbers, func(entry condense.Entry) {
			hits = append(hits, Hit{entry.Handle, entry.Author(), excerpt(ranking.Passage(entry.Plain()), previewLength)})
		})
		return hits, err
	})
}

// Page is part of an original. Offsets count characters.
type Page struct {
	Handle     string `json:"handle"`
	Text       string `json:"text"`
	Offset     int    `json:"offset"`
	Total      int    `json:"total"`
	NextOffset int    `json:"nextOffset,omitempty"`
}

// SplitHandle parts "task/m12" into its task and handle. A bare handle belongs to taskID.
func SplitHandle(taskID, handle string) (string, string) {
	handle = strings.Trim(handle, " []")
	if at := strings.LastIndexByte(handle, '/'); at >= 0 {
		return handle[:at], handle[at+1:]
	}
	return taskID, handle
}

// Read returns a page of what a handle names: a message (m12), a range of them (m3-m9), a note (p1) or a condensed message (c2).
func (m *Manager) Read(taskID, handle string, offset, limit int) (Page, error) {
	named, handle := SplitHandle(taskID, handle)
	if taskID != "" && named != taskID {
		return Page{}, fmt.Errorf("the handle belongs to task %q, not to %q: name one task only", named, taskID)
	}
	return reading(m, named, func(t *task) (Page, error) {
		text, err := t.resolve(handle)
		if err != nil {
			return Page{}, err
		}
		runes := []rune(text)
		if offset < 0 || offset > len(runes) {
			return Page{}, fmt.Errorf("%s has %d characters: give an offset from 0 to that", handle, len(runes))
		}
		end := offset + min(cmp.Or(max(limit, 0), defaultPage), len(runes)-offset)
		page := Page{Handle: handle, Text: string(runes[offset:end]), Offset: offset, Total: len(runes)}
		if end < len(runes) {
			page.NextOffset = end
		}
		return page, nil
	})
}

func (t *task) resolve(handle string) (string, error) {
	for _, pinned := range t.pins() {
		if pinned.Handle == handle && pinned.Note != "" {
			return pinned.Note, nil
		}
	}
	if number := handleNumber(handle, "c"); number > 0 && number <= len(t.records) && t.holds(t.record(number).Covers) {
		var stored layer
		err := t.read(func(tx *store.Tx) error {
			tx.Decode(store.Layers, number, &stored)
			return nil
		})
		return stored.Text, err
	}
	first, last, isRange := strings.Cut(strings.NewReplacer("–", "-", "..", "-").Replace(handle), "-")
	from, err := t.messageNumber(first)
	if err != nil {
		return "", err
	}
	to, err := t.messageNumber(cmp.Or(last, first))
	if err != nil {
		return "", err
	}
	start, _ := t.lengthAt(min(from, to))
	end, _ := t.lengthAt(max(from, to))
	var texts []string
	err = t.scan(t.branch[start-1:end], func(entry condense.Entry) {
		if isRange {
			texts = append(texts, fmt.Sprintf("── %s, %s ──", entry.Handle, entry.Author()))
		}
		texts = append(texts, entry.Plain())
	})
	return strings.Join(texts, "\n"), err
}

func (t *task) messageNumber(handle string) (int, error) {
	if number := handleNumber(handle, "m"); number > 0 && t.holds(number) {
		return number, nil
	}
	return 0, fmt.Errorf("task %q has no %q on its current branch: a search gives handles, such as m12", t.id, handle)
}

// OutlineEntry is one message, in short.
type OutlineEntry struct {
	Handle        string      `json:"handle"`
	Author        chat.Author `json:"author"`
	Preview       string      `json:"preview"`
	Tokens        int         `json:"tokens"`
	ContextTokens int         `json:"contextTokens"`
	Pinned        bool        `json:"pinned"`
}

// Outline is a whole task, in short.
type Outline struct {
	Entries       []OutlineEntry `json:"entries"`
	Condensations []Condensation `json:"condensations"`
}

// Outline lists the current branch's messages and condensations.
func (m *Manager) Outline(ctx context.Context, taskID string) (Outline, error) {
	return reading(m, taskID, func(t *task) (Outline, error) {
		outline := Outline{Entries: []OutlineEntry{}, Condensations: t.condensations()}
		err := t.scanBranch(ctx, func(entry condense.Entry) {
			outline.Entries = append(outline.Entries, OutlineEntry{
				entry.Handle, entry.Author(), excerpt(cmp.Or(entry.Said(chat.Human), entry.Plain()), previewLength), entry.Tokens(),
				t.node(t.branch[len(outline.Entries)]).Level,
				slices.ContainsFunc(t.head.Pins, func(p pin) bool { return p.Handle == entry.Handle }),
			})
		})
		return outline, err
	})
}
