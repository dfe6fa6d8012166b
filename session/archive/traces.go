package archive

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"condenser/condense/excerpt"
	"condenser/internal/chat"
	"condenser/session/archive/internal/store"
)

// An erased message is known again by digests: of its identity, and of each of its texts, as a client may join those to others.
// A task keeps the digests of what was erased from it. The data folder keeps marks, so that a fork or an import doesn't bring it
// into another task. A mark also names the message before, unless the text has a secret: plain words may be said again by chance.

// Trace is what a message that is to be erased can be found by.
type Trace struct {
	// Secrets lists its words that look like keys or passwords, and the data of its pictures.
	Secrets []string
	// Places lists where it is known to be stored, as "task/m12". What other tasks were told of those goes too.
	Places []string

	taskID   string
	node     int
	identity []byte
	// origin is where the message was first stored.
	origin         place
	digests, marks []string
	// pinned holds the lines of the project's pins that were made from it.
	pinned []string
	// needle is a word that the bytes of every copy hold. It may be empty.
	needle string
}

// A fingerprint names a whole message, or one text of it.
type fingerprint struct {
	// text is empty for the whole message.
	text string
	// anywhere is the digest of it alone, and inPlace that of it after its parent.
	anywhere, inPlace string
	// isDistinctive says that it is unlikely to be said again by chance.
	isDistinctive bool
}

func (s *Snapshot) fingerprintsOf(n *Node, message *chat.Message) []fingerprint {
	of := func(text, content string, isDistinctive bool) fingerprint {
		return fingerprint{text, digestOf(content), digestOf(fmt.Sprintf("%x %s", s.identityOf(n.Parent), digestOf(content))), isDistinctive}
	}
	hasData := slices.ContainsFunc(message.Blocks, func(block chat.Part) bool { return block.Digest != "" })
	prints := []fingerprint{of("", fmt.Sprintf("%x", n.Identity), hasData || message.OnlyReasoning())}
	for _, part := range ownTexts(message) {
		prints = append(prints, of(part.Text, part.Text, excerpt.IsTelling(part.Text)))
		prints[0].isDistinctive = prints[0].isDistinctive || excerpt.IsTelling(part.Text)
	}
	return prints
}

// ownTexts returns the parts of whoever wrote a message. What the host adds to it is in many others too.
func ownTexts(message *chat.Message) []chat.Part {
	author := message.Author()
	return slices.DeleteFunc(slices.Clone(message.Parts), func(part chat.Part) bool {
		return part.Author != author || part.Kind == chat.Reasoning || strings.TrimSpace(part.Text) == "" || part.Text == erasedNote
	})
}

// TraceOf reads the message that a handle names, on any branch. One that is erased already has left no trace but its place.
func (s *Snapshot) TraceOf(handle string) (Trace, error) {
	trace := Trace{taskID: s.ID(), node: HandleNumber(handle, "m")}
	if trace.node == 0 {
		return trace, fmt.Errorf("%q is not one message: give a handle such as m12. Its erasure takes along what was written from it", handle)
	} else if trace.node > len(s.nodes) {
		return trace, s.UnknownHandle(handle, true)
	}
	first := cmp.Or(s.Node(trace.node).Revises, trace.node)
	trace.identity, trace.origin = s.Node(first).Identity, s.originOf(first)
	var versions []int
	for number := range s.nodes {
		if s.isVersion(number+1, trace.node) && s.nodes[number].Erased != ErasedWhole {
			versions = append(versions, number+1)
		}
	}
	return trace, s.scanNumbered(context.Background(), versions, func(number int, message *chat.Message) {
		trace.Secrets = append(trace.Secrets, excerpt.Secrets(message.Plain())...)
		for _, part := range message.Parts {
			if part.Image != nil && part.Image.Data != "" {
				trace.Secrets = append(trace.Secrets, part.Image.Data)
			}
		}
		for _, print := range s.fingerprintsOf(s.Node(number), message) {
			if trace.digests = append(trace.digests, print.inPlace); print.isDistinctive {
				trace.digests, trace.marks = append(trace.digests, print.anywhere), append(trace.marks, print.inPlace)
			}
			if trace.isQuotedIn(print.text) {
				trace.marks = append(trace.marks, print.anywhere)
			}
			if trace.needle == "" {
				trace.needle = excerpt.LongestWord(print.text)
			}
		}
	})
}

// Holders is where a task holds a traced message.
type Holders struct {
	// Copies hold the message itself. Quotes are other messages with one of its secrets, or with one of its texts.
	Copies, Quotes []int
	// WasTold says that Condenser has written something for the task, in which it may have quoted another.
	WasTold bool
	// searched is how many nodes the task had.
	searched int
}

// FindTrace searches every branch. It parses only the messages whose bytes hold a word of the trace.
func (s *Snapshot) FindTrace(ctx context.Context, trace Trace, among Holders) (Holders, error) {
	found := Holders{Copies: slices.Clone(among.Copies), Quotes: among.Quotes, searched: len(s.nodes)}
	found.WasTold = s.head.Briefing != "" || len(s.additions) > 0 || (len(s.condensations) > 0 && s.head.Summary.Project != "")
	var candidates []int
	err := s.read(func(tx *store.Tx) {
		for number := among.searched + 1; number <= len(s.nodes); number++ {
			raw := tx.Get(store.Originals, number)
			holds := func(word string) bool { return word != "" && bytes.Contains(raw, []byte(word)) }
			isAlike := bytes.Equal(s.Node(number).Identity, trace.identity) || s.isTraced(number, trace)
			if s.ID() == trace.taskID || isAlike || holds(trace.needle) || slices.ContainsFunc(trace.Secrets, holds) {
				candidates = append(candidates, number)
			}
		}
	})
	return found, errors.Join(err, s.scanNumbered(ctx, candidates, func(number int, message *chat.Message) {
		prints := s.fingerprintsOf(s.Node(number), message)
		isSame := slices.ContainsFunc(prints, func(p fingerprint) bool { return p.isIn(trace.digests) })
		isQuoted := trace.isQuotedIn(string(message.Raw))
		known := trace.marks
		if s.ID() == trace.taskID {
			known = trace.digests
		}
		// What comes twice on one branch was said twice. Only a secret makes the second a copy.
		isRepeat := func() bool {
			isBefore := s.ID() == trace.taskID && s.descends(trace.node, number)
			return isBefore || slices.ContainsFunc(found.Copies, func(first int) bool { return s.descends(number, first) })
		}
		isInPlace := slices.ContainsFunc(prints, func(p fingerprint) bool { return slices.Contains(known, p.inPlace) })
		switch {
		case s.isTraced(number, trace), isInPlace && !isRepeat(), isSame && isQuoted:
			found.Copies = append(found.Copies, number)
		case isQuoted || slices.ContainsFunc(prints, func(p fingerprint) bool { return slices.Contains(trace.digests, p.anywhere) }):
			found.Quotes = append(found.Quotes, number)
		}
	}))
}

// isTraced reports whether a node holds the message by its place: in its own task, or in one that it was handed to or came from.
func (s *Snapshot) isTraced(number int, trace Trace) bool {
	// A deleted task's id may have been used again.
	first := cmp.Or(s.Node(number).Revises, number)
	isHanded := s.originOf(first) == trace.origin && bytes.Equal(s.Node(first).Identity, trace.identity)
	return isHanded || (s.ID() == trace.taskID && s.isCopy(number, trace.node))
}

func (p fingerprint) isIn(digests []string) bool {
	return slices.Contains(digests, p.anywhere) || slices.Contains(digests, p.inPlace)
}

func (t Trace) isQuotedIn(text string) bool { return holdsAny(text, t.Secrets) }

// isCitedIn reports whether a text that Condenser wrote for one task names one of the Places in another, or holds a secret.
func (t Trace) isCitedIn(text string) bool {
	isCited := func(place string) bool {
		return strings.Contains(text, place) && regexp.MustCompile(regexp.QuoteMeta(place)+`\b`).MatchString(text)
	}
	return t.isQuotedIn(text) || slices.ContainsFunc(t.Places, isCited)
}

// WasToldOf reports whether a task has been given words from a traced message of another: by autoRecall, in its briefing, or as a project's pin.
func (s *Snapshot) WasToldOf(trace Trace) bool {
	isPinned := false
	if trace.pinned != nil {
		_ = s.read(func(tx *store.Tx) { isPinned = s.firstLayerWith(tx, trace.pinned) != 0 }) // a task that is gone holds nothing
	}
	return isPinned || trace.withoutTasksIn(s.head.Briefing) != s.head.Briefing || slices.ContainsFunc(s.additions, func(a Addition) bool { return trace.isCitedIn(a.Text) })
}

// firstLayerWith is the number of the first condensation whose message holds any of some lines, or 0.
func (s *Snapshot) firstLayerWith(tx *store.Tx, lines []string) int {
	for number := 1; number <= len(s.condensations) && lines != nil; number++ {
		if holdsAny(loadLayer(tx, number).Text, lines) {
			return number
		}
	}
	return 0
}

// withoutTasksIn takes a briefing's lines on the tasks of the Places out of it. Those after a task's heading are indented.
func (t Trace) withoutTasksIn(briefing string) (left string) {
	isOut := false
	for line := range strings.Lines(briefing) {
		isHeading := func(place string) bool {
			return strings.HasPrefix(line, "- "+place[:strings.LastIndexByte(place, '/')]+" (")
		}
		if isOut = slices.ContainsFunc(t.Places, isHeading) || (isOut && strings.HasPrefix(line, " ")); !isOut && !t.isQuotedIn(line) && !holdsAny(line, t.pinned) {
			left += line
		}
	}
	return left
}

// NotesQuoting lists the handles of the pinned notes that hold one of a trace's secrets.
func (s *Snapshot) NotesQuoting(trace Trace) []string {
	return handlesOf(slices.DeleteFunc(slices.Clone(s.head.Pins), func(pin Pin) bool { return !trace.isQuotedIn(pin.Note) }))
}

func (f Folder) marksPath() string { return filepath.Join(string(f), "erased") }

// Mark keeps a traced message out of the folder's tasks from now on.
func (f Folder) Mark(trace Trace) error {
	file, err := os.OpenFile(f.marksPath(), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString("\n" + strings.Join(trace.marks, "\n"))
	return errors.Join(err, file.Sync(), file.Close())
}

func (f Folder) marks() ([]string, error) {
	text, err := os.ReadFile(f.marksPath())
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return strings.Fields(string(text)), err
}

// Marked lists the nodes that hold a message which has been erased from another task, as those of an older export may.
func (f Folder) Marked(ctx context.Context, s *Snapshot) (numbers []int, err error) {
	marks, err := f.marks()
	if err != nil || len(marks) == 0 {
		return nil, err
	}
	err = s.scanNumbered(ctx, NumbersBetween(1, len(s.nodes)), func(number int, message *chat.Message) {
		isMarked := func(p fingerprint) bool { return p.isIn(marks) }
		if s.Node(number).Erased == "" && slices.ContainsFunc(s.fingerprintsOf(s.Node(number), message), isMarked) {
			numbers = append(numbers, number)
		}
	})
	return numbers, err
}

// RecordsQuoting lists the folder's JSON files, such as a run's record with a provider's error, that hold one of a trace's secrets.
func (f Folder) RecordsQuoting(trace Trace) (paths []string) {
	names, _ := fs.Glob(os.DirFS(string(f)), "*/*.json") // the pattern is well formed
	for _, name := range names {
		path := filepath.Join(string(f), name)
		if text, err := os.ReadFile(path); err == nil && trace.isQuotedIn(string(text)) {
			paths = append(paths, path)
		}
	}
	return paths
}
