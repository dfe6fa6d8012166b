package bill

import (
	"path"
	"time"

	"condenser/condense"
	"condenser/condense/action"
	"condenser/internal/chat"
	"condenser/internal/llm"
)

const (
	cacheLifetime = 5 * time.Minute
	// What a context holds is sampled at the same requests under every policy, once the history is large.
	sampleEvery = 25
	sampleFrom  = 100_000
)

// bill adds up what a provider with an expiring prefix cache receives.
type bill struct {
	window int
	// sampled says whether to measure what survives, which is slow.
	sampled bool

	input, rereading, summaries llm.Usage
	requests, cold, tooLarge    int
	rebuilds, rereads           int
	asks, files                 condense.Share
}

// account is one task's part of a bill.
type account struct {
	*bill
	task *task
	last []*chat.Message
	// reread holds the files that the agent has had to read again since its context was last rebuilt, by size.
	reread map[string]int
	// known holds the last result that showed each file.
	known  map[string]chat.Part
	walked int
}

func (b *bill) open(t *task) *account {
	return &account{bill: b, task: t, reread: map[string]int{}, known: map[string]chat.Part{}}
}

// send bills the nth request, which went up with the given history.
func (a *account) send(n int, context []*chat.Message) {
	shared := 0
	for shared < min(len(context), len(a.last)) && same(context[shared], a.last[shared]) {
		shared++
	}
	if shared < len(a.last) {
		a.rebuilds++
	}
	size, read := a.task.fixed+chat.Tokens(context), a.task.fixed+chat.Tokens(context[:shared])
	warm := n > 0 && a.task.requests[n].pause <= cacheLifetime
	if !warm {
		a.cold, read = a.cold+1, 0
	}
	add(&a.input, size, read)
	a.requests++
	if size > a.window {
		a.tooLarge++
	}
	a.billRereading(n, context, size, warm, shared < len(a.last))
	a.last = context
	if a.sampled && n%sampleEvery == 0 {
		a.sample(n, context)
	}
}

// same disregards how a proxy spells the JSON.
func same(a, b *chat.Message) bool { return a == b || a.Identity() == b.Identity() }

func add(usage *llm.Usage, size, read int) {
	usage.Input += size
	usage.CacheRead += read
	usage.CacheWrite += size - read
}

// billRereading has the agent read a file again before it changes one whose text is no longer in its context.
// That takes one more request, and the file is then resent until the context is next rebuilt.
func (a *account) billRereading(n int, context []*chat.Message, size int, warm, rebuilt bool) {
	if rebuilt {
		clear(a.reread)
	}
	carried := 0
	for _, tokens := range a.reread {
		carried += tokens
	}
	if warm {
		add(&a.rereading, carried, carried)
	} else {
		add(&a.rereading, carried, 0)
	}
	length, added := a.task.requests[n].length, 0
	a.noteReads(length)
	for _, file := range changedBy(a.task.history[length:]) {
		shown, wasRead := a.known[file]
		if wasRead && a.reread[file] == 0 && !holds(context, shown) {
			a.reread[file] = a.task.log.Format.UserText(shown.Text).Tokens()
			added += a.reread[file]
			a.rereads++
		}
	}
	if added > 0 {
		add(&a.rereading, size+carried+added, size+carried)
	}
}

func (a *account) noteReads(length int) {
	reading := map[string][]string{}
	for _, message := range a.task.history[a.walked:length] {
		for _, part := range message.Parts {
			if part.Kind == chat.Call {
				reading[part.ID] = action.Of(part).Reads
			}
			if part.Kind == chat.Result {
				for _, file := range reading[part.ID] {
					a.known[path.Base(file)] = part
				}
			}
		}
	}
	a.walked = length
}

// changedBy lists the files that the reply at the start of some messages changes.
func changedBy(messages []*chat.Message) (files []string) {
	for _, message := range messages {
		if message.Role != chat.Assistant {
			break
		}
		for _, part := range message.Parts {
			if part.Kind != chat.Call {
				continue
			}
			for _, change := range action.Of(part).Changes {
				files = append(files, path.Base(change.Path))
			}
		}
	}
	return files
}

func holds(context []*chat.Message, result chat.Part) bool {
	for _, message := range context {
		for _, part := range message.Parts {
			if part.Kind == chat.Result && part.Text == result.Text {
				return true
			}
		}
	}
	return false
}

func (a *account) sample(n int, context []*chat.Message) {
	length := a.task.requests[n].length
	if chat.Tokens(a.task.history[:length]) < sampleFrom {
		return
	}
	entries := make([]condense.Entry, len(a.task.history))
	for at, message := range a.task.history {
		entries[at].Message = message
	}
	kept := condense.Retain(entries[:length], context)
	for total, more := range map[*condense.Share]condense.Share{&a.asks: kept.Asks, &a.files: kept.Files} {
		total.Kept, total.Of = total.Kept+more.Kept, total.Of+more.Of
	}
}
