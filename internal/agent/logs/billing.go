package logs

import (
	"cmp"
	"hash/maphash"
	"maps"
	"path/filepath"
	"strings"
	"unique"

	"condenser/internal/agent"
	"condenser/internal/agent/transcript"
	"condenser/internal/chat"
	"condenser/internal/textfile"
	"condenser/internal/tokens"
	"condenser/internal/wire"
)

var idSeed = maphash.MakeSeed()

func hashOf(id string) uint64 {
	if id == "" {
		return 0
	}
	return maphash.String(idSeed, id)
}

// billing makes a Bill of what an agent's reader tells it. It clones each text that it keeps, since a substring would keep its whole record in memory.
type billing struct {
	bill    *Bill
	stream  *stream
	format  wire.Format
	profile *agent.Reader

	threads     map[string]*Thread
	calls       map[uint64]*Call
	compactions map[uint64]bool
	dialogue
}

func newBilling(reader transcript.Reader, s *stream) *billing {
	return &billing{
		bill:   &Bill{Path: s.file.Name(), Agent: reader.Agent, Used: map[string]bool{}},
		stream: s, format: wire.Format(reader.Format), profile: agent.ReaderFor(reader.Agent),
		threads: map[string]*Thread{}, calls: map[uint64]*Call{}, compactions: map[uint64]bool{},
		dialogue: dialogue{places: map[uint64]turnsAround{}},
	}
}

func (b *billing) NoteFolder(folder string) {
	if b.bill.Folder == "" {
		b.bill.Folder = strings.Clone(folder)
	}
}

func (b *billing) NoteWindow(tokens int) { b.bill.Window = cmp.Or(max(tokens, 0), b.bill.Window) }

func (b *billing) NoteFamily(session, origin string) {
	b.bill.session, b.bill.origin = strings.Clone(session), strings.Clone(origin)
}

func (b *billing) thread(name string) *Thread {
	if b.threads[name] == nil {
		thread := &Thread{}
		b.threads[strings.Clone(name)], b.bill.Threads = thread, append(b.bill.Threads, thread)
	}
	return b.threads[name]
}

// awaitingCall is the last compaction, if no call has followed it.
func (t *Thread) awaitingCall() *Compaction {
	if count := len(t.Compactions); count > 0 && t.Compactions[count-1].After == 0 {
		return t.Compactions[count-1]
	}
	return nil
}

func (b *billing) AddCall(told transcript.Call) {
	usage, id := wire.BilledUsage([]byte(told.Usage)), hashOf(told.ID)
	if usage.Input+usage.Output == 0 {
		return
	}
	if first := b.calls[id]; first != nil && id != 0 {
		first.Output = max(first.Output, usage.Output)
		return
	}
	call := &Call{id: id, At: told.At, Model: unique.Make(told.Model).Value(), Usage: usage, Count: max(told.Sums, 1), IsTotal: told.Sums > 0}
	last, _ := wire.ParseUsage([]byte(told.Usage))
	b.calls[id], call.Context = call, cmp.Or(last.Input, usage.Input)/call.Count
	if told.IsAside || call.IsTotal || usage.Input == 0 {
		b.bill.Asides = append(b.bill.Asides, call)
		return
	}
	thread := b.thread(told.Thread)
	if made := thread.awaitingCall(); made != nil {
		made.After, call.AfterCompaction = call.Context, true
	}
	if told.Thread == "" {
		b.closeCompaction()
		call.AfterHuman, b.hasSpoken = b.hasSpoken, false
	}
	thread.Calls = append(thread.Calls, call)
}

func (b *billing) AddCompaction(told transcript.BilledCompaction) {
	id := hashOf(told.ID)
	if b.compactions[id] {
		return
	}
	b.compactions[id] = id != 0
	thread := b.thread(told.Thread)
	made := &Compaction{id: id, At: told.At, Before: max(told.Before, 0), Records: b.stream.given, Bytes: b.stream.bytes}
	// Where a plugin compacts, the agent may state the size of a stand-in for the history.
	if count := len(thread.Calls); count > 0 && made.Before < thread.Calls[count-1].Context/2 {
		made.Before = thread.Calls[count-1].Context + thread.Calls[count-1].Output
	}
	if thread.Compactions = append(thread.Compactions, made); told.Thread == "" {
		b.compact(made, told.FirstKept, told.LastKept)
	}
}

// typedIn is the human's words in a message, if any.
func (b *billing) typedIn(raw string) string {
	message, err := b.format.Parse([]byte(raw))
	if err != nil {
		return ""
	}
	return strings.Clone(b.profile.Read(message).Typed())
}

func (b *billing) noteOpening(text string) {
	if thread := b.thread(""); len(thread.Calls) == 0 {
		thread.Opening += tokens.Count(text)
	}
}

func (b *billing) AddUserMessage(raw string) {
	if typed := b.typedIn(raw); typed != "" {
		b.noteOpening(typed)
		b.say(Words(typed))
	}
}

func (b *billing) KeepMessage(raw string) {
	typed := b.typedIn(raw)
	b.noteOpening(typed)
	b.keep(typed)
}

func (b *billing) KeepSummary(thread, text string) {
	made := b.thread(thread).awaitingCall()
	if made == nil || transcript.IsBlank(text) {
		return
	}
	made.HasSummary, made.ByCondenser = true, made.ByCondenser || strings.HasPrefix(strings.TrimSpace(text), chat.CondensedTag)
	if thread == "" {
		b.noteOpening(text)
		b.keep(text)
	}
}

func (b *billing) OfferTools(raw string) {
	if b.bill.Tools == nil {
		b.bill.Tools = map[string]int{}
	}
	maps.Copy(b.bill.Tools, ToolSizes(raw))
}

// ToolSizes counts the tokens of each definition in a request's list of tools.
func ToolSizes(tools string) map[string]int {
	sizes := map[string]int{}
	for name, definition := range wire.Definitions(tools) {
		sizes[strings.Clone(name)] = tokens.Count(wire.Flatten(definition))
	}
	return sizes
}

func (b *billing) UseTool(name string) {
	if !b.bill.Used[name] {
		b.bill.Used[strings.Clone(name)] = true
	}
}

func (b *billing) ReadBeside(path string) string {
	data, _ := Load(filepath.Join(filepath.Dir(b.bill.Path), path)) // most logs have no such file
	return string(textfile.Decode(data))
}
