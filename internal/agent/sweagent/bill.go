package sweagent

import (
	"cmp"
	"time"

	"condenser/internal/agent/transcript"
)

// readBill has only the run's total, which says nothing of a cache.
func readBill(bill transcript.Bill, trajectories transcript.Records) {
	for trajectory := range trajectories {
		total := trajectory.Get("info.model_stats")
		usage := transcript.Usage(total.Get("tokens_sent").Int(), total.Get("tokens_received").Int(), 0, 0)
		bill.AddCall(transcript.Call{ID: total.Raw, Model: modelOf(trajectory), Usage: usage, Sums: max(int(total.Get("api_calls").Int()), 1)})
	}
}

func readMiniBill(bill transcript.Bill, trajectories transcript.Records) {
	for trajectory := range trajectories {
		model := trajectory.Get("info.config.model.model_name").Str
		for _, message := range trajectory.Get("messages").ForEach {
			response := message.Get("extra.response")
			call := transcript.Call{ID: response.Get("id").Str, Model: cmp.Or(model, response.Get("model").Str), Usage: response.Get("usage").Raw}
			if seconds := response.Get("created").Int(); seconds > 0 {
				call.At = time.Unix(seconds, 0)
			}
			bill.AddCall(call)
		}
	}
}
