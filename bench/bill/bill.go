package bill

import (
	"time"

	"condenser/condense"
	"condenser/internal/chat"
	"condenser/internal/llm"
	"condenser/session/budget"
)

const (
	// What a context holds is sampled at the same requests under every policy, once the history is large.
	sampleEvery = 25
	sampleFrom  = 100_000
)

// bill adds up what a provider with an expiring prefix cache is paid, in dollars.
type bill struct {
	setting
	// sampled says whether to measure what survives, which is slow.
	sampled bool

	input, rereading, summaries           float64
	requests, cold, tooLarge, compactions int
	// byModel counts the condensations whose narrative a model wrote.
	byModel     int
	asks, files condense.Share
}

// setting is a window, and the size at which the agent compacts in it by itself.
type setting struct{ window, agentLimit int }

func (b *bill) total() float64 { return b.input + b.rereading + b.summaries }

// account is one task's part of a bill.
type account struct {
	*bill
	task *task
	last []*chat.Message
	// reread is what the agent has read again since the last compaction, and toReread what it has yet to.
	reread, toReread int
}

func (b *bill) open(t *task) *account { return &account{bill: b, task: t} }

// send bills the nth request, which went up with the given history, and returns what the provider would report.
func (a *account) send(n int, context []*chat.Message) llm.Usage {
	usage := a.usageOf(n, context)
	a.input += dollars(usage)
	a.requests++
	if !a.isWarm(n) {
		a.cold++
	}
	if usage.Input > a.window {
		a.tooLarge++
	}
	a.billRereading(n, context)
	a.last = context
	if a.sampled && n%sampleEvery == 0 {
		a.sample(n, context)
	}
	return usage
}

// usageOf reads the messages with which the last request began from the cache, and writes the rest.
func (a *account) usageOf(n int, context []*chat.Message) llm.Usage {
	read := 0
	if a.isWarm(n) {
		read = a.task.fixed + chat.Tokens(context[:a.shared(context)])
	}
	return a.usage(a.task.fixed+chat.Tokens(context), read)
}

func (a *account) usage(size, read int) llm.Usage {
	usage := llm.Usage{Input: size, CacheRead: read, CacheWrite: size - read}
	if a.task.cachesAnHour {
		usage.HourWrite = usage.CacheWrite
	}
	return usage
}

func (a *account) isWarm(n int) bool {
	lifetime := 5 * time.Minute
	if a.task.cachesAnHour {
		lifetime = time.Hour
	}
	return n > 0 && a.task.requests[n].pause <= lifetime
}

// shared counts the messages with which both a context and the last one begin. It disregards how a proxy spells the JSON.
func (a *account) shared(context []*chat.Message) int {
	for at, message := range a.last {
		if at == len(context) || (message != context[at] && message.Identity() != context[at].Identity()) {
			return at
		}
	}
	return len(a.last)
}

// billRereading has the agent read a little more in each request after a compaction, and send all that until the next.
// A change to the context that takes out less than would be read again is no compaction.
func (a *account) billRereading(n int, context []*chat.Message) {
	if chat.Tokens(context) < chat.Tokens(a.last)-budget.Reread {
		a.compactions++
		a.reread, a.toReread = 0, budget.Reread
	}
	read := 0
	if a.isWarm(n) && a.shared(context) == len(a.last) {
		read = a.reread
	}
	more := min(a.toReread, budget.RereadStep)
	a.reread, a.toReread = a.reread+more, a.toReread-more
	a.rereading += dollars(a.usage(a.reread, read))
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
