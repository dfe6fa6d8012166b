package roo

import (
	"cmp"

	"github.com/tidwall/gjson"

	"condenser/internal/agent/transcript"
	"condenser/internal/chat"
)

// readBill joins a history, which names the model, with the file of what was shown, which has each request's usage.
func readBill(bill transcript.Bill, records transcript.Records) {
	requests := gjson.Get(bill.ReadBeside("ui_messages.json"), `#(say=="api_req_started")#`).Array()
	model := ""
	for record := range records {
		model = cmp.Or(modelOf(record), model)
		at, content := transcript.TimeOf(record.Get("ts")), record.Get("content")
		switch {
		case record.Get("isSummary").Bool():
			bill.AddCompaction(transcript.BilledCompaction{ID: record.Get("ts").Raw, At: at})
			bill.KeepSummary("", cmp.Or(content.Str, content.Get("0.text").Str))
		case record.Get("role").Str == "user":
			bill.AddUserMessage(`{"role":"user","content":` + content.Raw + `}`)
		default:
			for ; len(requests) > 0 && !transcript.TimeOf(requests[0].Get("ts")).After(at); requests = requests[1:] {
				billRequest(bill, requests[0], model)
			}
		}
	}
	for _, request := range requests {
		billRequest(bill, request, model)
	}
}

func modelOf(record gjson.Result) string {
	for _, text := range record.Get("content.#.text").Array() {
		if model := modelIn(text.Str); model != "" {
			return model
		}
	}
	return chat.First(record, "modelInfo.modelId", "modelInfo.id").Str
}

func billRequest(bill transcript.Bill, request gjson.Result, model string) {
	used := gjson.Parse(request.Get("text").Str)
	input, read, written := used.Get("tokensIn").Int(), used.Get("cacheReads").Int(), used.Get("cacheWrites").Int()
	// Whether the input includes the cache depends on the version and the provider. One that is smaller can't.
	if input < read+written {
		input += read + written
	}
	usage := transcript.Usage(input, used.Get("tokensOut").Int(), read, written)
	bill.AddCall(transcript.Call{ID: request.Get("ts").Raw + usage, At: transcript.TimeOf(request.Get("ts")), Model: cmp.Or(modelOf(request), model), Usage: usage})
}
