package recall

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"condenser/condense"
	"condenser/condense/excerpt"
	"condenser/internal/chat"
	"condenser/session/archive"
	"condenser/session/recall/search"
)

const (
	// defaultPage is about 2,000 tokens, so that a read doesn't fill the window again.
	defaultPage = 8000
	// leastShown is what each message of a range shows, though the range then takes several pages.
	leastShown = 200
)

// ReadParams asks for a page of what a handle names: a message (m12), a range (m3-m9), a note (p1), a chapter (ch4) or a condensed message (c2).
type ReadParams struct {
	// TaskID may be empty if the handle names the task.
	TaskID string `json:"taskId"`
	Handle string `json:"handle"`
	Offset int    `json:"offset,omitempty"`
	Limit  int    `json:"limit,omitempty"`
	// Query starts the page at the best match, unless there is an Offset.
	Query string `json:"query,omitempty"`
	// Abandoned lets the handle be on any branch. It is for the user, and never for an agent.
	Abandoned bool `json:"abandoned,omitempty"`
	// Dropped reads what the user has dropped too, and is likewise only for them.
	Dropped bool `json:"dropped,omitempty"`
}

// Page is part of an original. Offsets count characters.
type Page struct {
	Handle     string `json:"handle"`
	Text       string `json:"text"`
	Offset     int    `json:"offset"`
	Total      int    `json:"total"`
	NextOffset int    `json:"nextOffset,omitempty"`
	Abandoned  bool   `json:"abandoned,omitempty"`
	// Date is set for a page that an agent has from another task, and is when that was written.
	Date time.Time `json:"date,omitzero"`
	// Pictures holds those of one message, on its first page.
	Pictures []Picture `json:"pictures,omitempty"`
	// Marks is set for one message that is read with what was dropped.
	archive.Marks
}

// SplitHandle parts "task/m12" into its task and handle. A bare handle belongs to taskID.
func SplitHandle(taskID, handle string) (string, string) {
	handle = strings.Trim(handle, " []")
	if at := strings.LastIndexByte(handle, '/'); at >= 0 {
		return handle[:at], handle[at+1:]
	}
	return taskID, handle
}

// parseRange reads "m3-m9" in either order, or "m3".
func parseRange(handle string) (first, last int, ok bool) {
	from, to, _ := strings.Cut(strings.NewReplacer("–", "-", "..", "-", " ", "").Replace(handle), "-")
	first, last = archive.HandleNumber(from, "m"), archive.HandleNumber(cmp.Or(to, from), "m")
	return min(first, last), max(first, last), first > 0 && last > 0
}

// reading is one read of a task. Its handle is a bare one.
type reading struct {
	ReadParams
	// isShared is set for the agent of another task.
	isShared bool
}

// readShared gives a page to the agent of another task.
func readShared(ctx context.Context, s *archive.Snapshot, params ReadParams) (Page, error) {
	// These may hold what the task was handed, or told of a third.
	if archive.HandleNumber(params.Handle, "p")+archive.HandleNumber(params.Handle, "c") > 0 {
		return Page{}, fmt.Errorf("task %q shares its messages and chapters, and no pins or condensed messages: a search gives the handles that can be read", s.ID())
	}
	page, err := reading{params, true}.page(ctx, s)
	for at, picture := range page.Pictures {
		page.Pictures[at].Link = excerpt.Redact(picture.Link)
	}
	if page.Date = s.Summary().Date(); err == nil {
		if _, last, isMessages := parseRange(params.Handle); isMessages && last <= s.NodeCount() {
			page.Date = s.DateOf(last)
		}
	}
	return page, err
}

func (r reading) page(ctx context.Context, s *archive.Snapshot) (Page, error) {
	r.Limit = cmp.Or(max(r.Limit, 0), defaultPage)
	marksOf := func(int) archive.Marks { return archive.Marks{} }
	if r.Dropped {
		s, marksOf = s.WithDropped(), s.Marks()
	}
	text, abandoned, err := r.wholeText(ctx, s, marksOf)
	if err != nil {
		return Page{}, err
	}
	if r.isShared {
		text = excerpt.Redact(text)
	}
	runes, offset := []rune(text), r.Offset
	if offset == 0 {
		offset = startOfMatch(text, r.Query, r.Limit)
	}
	if offset < 0 || offset > len(runes) {
		return Page{}, fmt.Errorf("%s has %d characters: give an offset from 0 to that", r.Handle, len(runes))
	}
	end := offset + min(r.Limit, len(runes)-offset)
	page := Page{Handle: r.Handle, Text: string(runes[offset:end]), Offset: offset, Total: len(runes), Abandoned: abandoned}
	if number := archive.HandleNumber(r.Handle, "m"); number > 0 && number <= s.NodeCount() {
		page.Marks = marksOf(number)
		// A picture that the task had recalled is not its own to share.
		if r.Offset == 0 && (!r.isShared || !strings.Contains(text, search.EchoNote)) {
			page.Pictures, err = picturesOf(ctx, s, number)
		}
	}
	if end < len(runes) {
		page.NextOffset = end
	}
	return page, err
}

// startOfMatch is where a page of the given length starts, to show what best matches the query. Without a match it is 0.
func startOfMatch(text, query string, length int) int {
	if strings.TrimSpace(query) == "" {
		return 0
	}
	for _, hit := range search.In([]*chat.Message{{Parts: []chat.Part{{Text: text}}}}, search.Query{Text: query, Limit: 1}) {
		return max(hit.Offset, hit.Match-length/2)
	}
	return 0
}

// wholeText is all that the handle names.
func (r reading) wholeText(ctx context.Context, s *archive.Snapshot, marksOf func(int) archive.Marks) (text string, abandoned bool, err error) {
	if reply := s.LastReply(); reply.Message != nil && reply.Handle == r.Handle {
		return reply.Plain(), false, nil
	}
	for _, pinned := range s.AllPins() {
		if pinned.Handle == r.Handle && pinned.Note != "" {
			return pinned.Note, false, nil
		}
	}
	isPast := s.InPast()
	inPast := func(number int) bool { return isPast(number) && (!r.isShared || !s.IsInherited(number)) }
	if number := archive.HandleNumber(r.Handle, "c"); number > 0 && number <= len(s.Condensations()) {
		covers := s.Condensation(number).Covers
		abandoned = covers != 0 && !inPast(covers)
		if abandoned && !r.Abandoned {
			return "", false, s.UnknownHandle(r.Handle, false)
		}
		text, err = s.CondensedText(number)
		return text, abandoned, err
	}
	if number := archive.HandleNumber(r.Handle, archive.ChapterPrefix); number > 0 && number <= len(s.Chapters()) {
		chapter := s.Chapters()[number-1]
		if abandoned = !inPast(chapter.First) || !inPast(chapter.Last); !abandoned || r.Abandoned {
			return chapter.Text, abandoned, nil
		}
	}

	first, last, ok := parseRange(r.Handle)
	abandoned = !inPast(last)
	if !ok || last > s.NodeCount() || (abandoned && !r.Abandoned) {
		return "", false, s.UnknownHandle(r.Handle, r.Abandoned)
	}
	if abandoned {
		s = s.EndingIn(last)
	}
	numbers := slices.DeleteFunc(slices.Clone(s.Past()), func(number int) bool { return number < first || number > last || (!abandoned && !inPast(number)) })
	textOf := (*chat.Message).Plain
	if r.isShared {
		if textOf, err = sharedText(ctx, s, first); err != nil {
			return "", false, err
		}
	}
	var entries []rangeEntry
	err = s.Scan(ctx, numbers, func(entry condense.Entry) {
		marks := marksOf(archive.HandleNumber(entry.Handle, "m")).Words()
		if entry.Has(chat.Picture) {
			marks = append(marks, "read it alone to see its pictures")
		}
		entries = append(entries, rangeEntry{entry.Handle, append([]string{string(entry.Author())}, marks...), textOf(entry.Message)})
	})
	if err != nil {
		return "", false, err
	}
	if r.Handle == archive.Handle(first) {
		return entries[0].text, abandoned, nil
	}
	chapters := chapterList(s, first, last)
	return chapters + rangeText(entries, r.Limit-len(chapters)), abandoned, nil
}

type rangeEntry struct {
	handle string
	// about has the author, and any marks.
	about []string
	text  string
}

// rangeText shares a page among messages, so that one long result doesn't hide all that follow it.
func rangeText(entries []rangeEntry, page int) string {
	// What a heading takes, and the line that tells where to read on.
	const heading, rereadNote = 30, 70
	lengths := make([]int, len(entries))
	for i, entry := range entries {
		lengths[i] = utf8.RuneCountInString(entry.text)
	}
	share := max(leastShown, fairShare(lengths, page-(heading+rereadNote)*len(entries)))
	var lines []string
	for i, entry := range entries {
		lines = append(lines, fmt.Sprintf("── %s, %s ──", entry.handle, strings.Join(entry.about, ", ")))
		if lengths[i] <= share+rereadNote {
			lines = append(lines, entry.text)
			continue
		}
		rest := fmt.Sprintf("[%d more characters: read %s from offset %d]", lengths[i]-share, entry.handle, share)
		lines = append(lines, string([]rune(entry.text)[:share]), rest)
	}
	return strings.Join(lines, "\n")
}

// fairShare is the length to cut the longest to, so that all fit the room.
func fairShare(lengths []int, room int) (share int) {
	for i, length := range slices.Sorted(slices.Values(lengths)) {
		share = room / (len(lengths) - i)
		if length > share {
			break
		}
		room -= length
	}
	return share
}
