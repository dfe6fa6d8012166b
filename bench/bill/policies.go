package bill

import (
	"slices"
	"strconv"

	"condenser/internal/chat"
	"condenser/internal/llm"
	"condenser/internal/llm/llmtest"
	"condenser/internal/tokens"
	"condenser/session/budget"
)

// model names the prices and the cache's lifetime.
const model = "claude-sonnet-4-6"

// dollars is the price of one call.
func dollars(usage llm.Usage) float64 {
	listed, _ := llm.Lookup(model)
	return listed.Prices.Dollars(usage)
}

// A policy sends each of a task's requests to an account.
type policy func(a *account) error

func untouched(a *account) error {
	for n, r := range a.task.requests {
		a.send(n, a.task.history[:r.length])
	}
	return nil
}

// floor pays for the fixed prompt in each request, and for each new token once.
func floor(a *account) error {
	length := 0
	for n, r := range a.task.requests {
		read := 0
		if a.isWarm(n) {
			read = a.task.fixed
		}
		a.input += dollars(a.usage(a.task.fixed+chat.Tokens(a.task.history[length:r.length]), read))
		length = r.length
	}
	return nil
}

// ownCompaction is the agent alone. At its limit it has its model summarize the context from the prompt cache,
// and goes on from that summary and the newest exchanges.
func ownCompaction(limit int) policy {
	return func(a *account) error {
		history := a.task.history
		opening := history[:chat.LeadingSystem(history)]
		kept, start := opening, len(opening)
		for n, r := range a.task.requests {
			context := slices.Concat(kept, history[start:r.length])
			if a.task.fixed+chat.Tokens(context) >= limit {
				call := a.usageOf(n, context)
				// Nothing will read this request again, so it writes nothing to the cache.
				call.Input, call.CacheWrite, call.HourWrite, call.Output = call.Input+a.reread, 0, 0, budget.OwnSummary
				if a.isWarm(n) {
					call.CacheRead += a.reread
				}
				a.summaries += dollars(call)
				start = newestWithin(history[:r.length], budget.OwnKept-budget.OwnSummary)
				// What the newest exchanges leave of the room stands for the files that an agent puts back.
				size := budget.OwnKept - chat.Tokens(history[start:r.length])
				kept = append(slices.Clone(opening), a.task.log.Format.UserText(filler(n, size)))
				context = slices.Concat(kept, history[start:r.length])
			}
			a.send(n, context)
		}
		return nil
	}
}

// newestWithin is where the newest whole exchanges start that fit in some tokens.
func newestWithin(history []*chat.Message, room int) int {
	start := len(history)
	for _, cut := range slices.Backward(chat.Cuts(history)) {
		if chat.Tokens(history[cut:]) > room {
			break
		}
		start = cut
	}
	return start
}

// filler is a text of some tokens that says nothing, and differs from that of any other request.
func filler(request, size int) string {
	return tokens.Head(strconv.Itoa(request)+" "+llmtest.Filler(size), size)
}
