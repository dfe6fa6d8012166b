package cline

import "condenser/internal/agent/transcript"

func readBill(bill transcript.Bill, sessions transcript.Records) {
	for session := range sessions {
		for _, message := range session.Get("messages").ForEach {
			if message.Get("role").Str == "user" {
				bill.AddUserMessage(message.Raw)
			}
			usage := transcript.UsageInTokens(message.Get("metrics"))
			id := message.Get("id").Str + message.Get("ts").Raw + usage
			bill.AddCall(transcript.Call{ID: id, At: transcript.TimeOf(message.Get("ts")), Model: message.Get("modelInfo.id").Str, Usage: usage})
		}
	}
}
