package condense_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"condenser/condense"
	"condenser/internal/chat"
	"condenser/internal/wire"
)

// A step is some messages, a line each. N stands for its number and TEXT for drawn text.
// If it holds state, every later context must still hold the mark.
type step struct{ lines, mark string }

const (
	anthropicCall   = `{"role":"assistant","content":[{"type":"tool_use","id":"tN","name":"read","input":{}}]}` + "\n"
	anthropicResult = `{"role":"user","content":[{"type":"tool_result","tool_use_id":"tN","content":TEXT}]}` + "\n"
	responsesWork   = `{"type":"function_call","call_id":"cN","name":"read","arguments":"{}"}
		{"type":"function_call_output","call_id":"cN","output":TEXT}` + "\n"
	chatReply   = `{"role":"assistant","content":"Seen."}` + "\n"
	geminiReply = `{"role":"model","parts":[{"text":"Seen."}]}` + "\n"
)

var steps = map[wire.Format][]step{
	wire.Anthropic: {
		{lines: anthropicCall + anthropicResult},
		{lines: chatReply + `{"role":"user","content":TEXT}`},
		{anthropicCall + anthropicResult + `{"role":"system","content":[{"type":"tool_removal","tool":{"type":"tool_reference","name":"gone_N_"}}]}`, "gone_N_"},
		{anthropicCall + anthropicResult + `{"role":"system","content":[],"output_config":{"effort":"level_N_"}}`, "level_N_"},
		{lines: anthropicCall + anthropicResult + `{"role":"system","content":"For this turn only.","clear_at":"next_user_message"}`},
		{anthropicCall + `{"role":"user","content":[{"type":"tool_result","tool_use_id":"tN","content":[{"type":"tool_reference","tool_name":"loaded_N_"}]}]}`, `"tool_name":"loaded_N_"`},
		{chatReply + `{"role":"user","content":[{"type":"novel_N_"},{"type":"text","text":TEXT}]}`, `"type":"novel_N_"`},
		{lines: `{"role":"assistant","content":[{"type":"server_tool_use","id":"sN","name":"code","input":{}},{"type":"tool_use","id":"uN","name":"read","input":{},"caller":{"tool_id":"sN"}}]}
			{"role":"user","content":[{"type":"tool_result","tool_use_id":"uN","content":TEXT}]}
			{"role":"assistant","content":[{"type":"code_execution_tool_result","tool_use_id":"sN","content":{"stdout":TEXT}},{"type":"tool_use","id":"tN","name":"read","input":{}}]}
			` + anthropicResult},
		{lines: chatReply + `{"role":"user","content":[{"type":"document","source":{"type":"text","data":TEXT}}]}
			{"role":"assistant","content":[{"type":"text","text":"So.","citations":[{"document_index":0}]}]}
			{"role":"user","content":"Go on."}`},
	},
	wire.Responses: {
		{lines: responsesWork},
		{lines: chatReply + `{"role":"user","content":TEXT}`},
		{`{"type":"additional_tools","role":"developer","tools":[{"name":"added_N_"}]}` + "\n" + responsesWork, "added_N_"},
		{`{"type":"configuration_update","reasoning":{"effort":"level_N_"}}` + "\n" + responsesWork, "level_N_"},
		{`{"type":"novel_N_"}` + "\n" + responsesWork, `"type":"novel_N_"`},
		{`{"type":"tool_search_call","call_id":"sN","arguments":{}}
			{"type":"tool_search_output","call_id":"sN","tools":[{"name":"loaded_N_"}]}`, `"name":"loaded_N_"`},
		{lines: `{"type":"reasoning","id":"rs_N","summary":[]}
			` + responsesWork + `{"type":"function_call","id":"fc_N_after_rs_N","call_id":"dN","name":"read","arguments":"{}"}
			{"type":"function_call_output","call_id":"dN","output":TEXT}`},
		{lines: `{"type":"reasoning","id":"rs_N","summary":[]}` + reasonedCalls(20)},
		{lines: `{"type":"program","call_id":"pN","code":"run()"}
			{"type":"function_call","call_id":"cN","name":"read","arguments":"{}","caller":{"caller_id":"pN"}}
			{"type":"function_call_output","call_id":"cN","output":TEXT}
			{"type":"program_output","call_id":"pN","result":TEXT}`},
	},
	wire.OpenAIChat: {
		{lines: chatReply + `{"role":"user","content":TEXT}`},
		{chatReply + `{"role":"user","content":[{"type":"novel_N_"},{"type":"text","text":TEXT}]}`, `"type":"novel_N_"`},
	},
	wire.Gemini: {
		{lines: geminiReply + `{"role":"user","parts":[{"text":TEXT}]}`},
		{geminiReply + `{"role":"user","parts":[{"novel_N_":1},{"text":TEXT}]}`, `"novel_N_"`},
		{lines: `{"role":"model","parts":[{"functionCall":{"name":"read","args":{"path":"N.go"}},"thoughtSignature":"c2ln"},{"functionCall":{"name":"read","args":{}}}]}
			{"role":"user","parts":[{"functionResponse":{"name":"read","response":{"output":TEXT}}},{"functionResponse":{"name":"read","response":{"error":TEXT}}}]}`},
	},
}

// reasonedCalls are one reply's calls, which alternate with their results.
func reasonedCalls(count int) (lines string) {
	for call := range count {
		lines += fmt.Sprintf(`
			{"type":"function_call","id":"fc_N_%[1]d_after_rs_N","call_id":"eN_%[1]d","name":"read","arguments":"{}"}
			{"type":"function_call_output","call_id":"eN_%[1]d","output":TEXT}`, call)
	}
	return lines
}

func TestEveryKindOfItemLeavesAValidContextThatHoldsItsState(t *testing.T) {
	for format, kinds := range steps {
		t.Run(string(format), rapid.MakeCheck(func(t *rapid.T) {
			history := []condense.Entry{{Message: format.UserText("Fix the build."), Handle: "m1"}}
			var marks []string
			var previous condense.Layer
			for range 2 {
				for _, drawn := range rapid.SliceOfN(rapid.SampledFrom(kinds), 1, 8).Draw(t, "steps") {
					text := strings.Repeat("some plain words ", rapid.SampledFrom([]int{1, 40, 400}).Draw(t, "words"))
					fill := strings.NewReplacer("TEXT", chat.Quote(text), "N", fmt.Sprint(len(history))).Replace
					marks = append(marks, fill(drawn.mark))
					for line := range strings.Lines(strings.TrimSpace(fill(drawn.lines))) {
						message, err := format.Parse([]byte(strings.TrimSpace(line)))
						if err != nil {
							t.Fatal(err)
						}
						history = append(history, condense.Entry{Message: message, Handle: fmt.Sprint("m", len(history)+1)})
					}
				}
				request := condense.Request{Format: format, History: history, Previous: previous, CompressTools: true}
				request.Budget = rapid.SampledFrom([]int{900, 2500}).Draw(t, "budget")
				request.PreserveRecent = rapid.IntRange(0, 8).Draw(t, "preserve")
				request.Current = chat.Tokens(contextOf(request, previous))
				reduce := rapid.SampledFrom([]func(condense.Request) (condense.Layer, error){condense.Condense, condense.Truncate}).Draw(t, "reduce")
				layer, err := reduce(request)
				if errors.Is(err, condense.ErrNothingToGain) {
					continue
				}
				if err != nil {
					t.Fatal(err)
				}
				checkContext(t, request, layer, request.Budget)
				sent := string(format.SetHistory([]byte("{}"), chat.Raws(contextOf(request, layer))))
				for _, mark := range marks {
					if !strings.Contains(sent, mark) {
						t.Fatalf("%s is gone from %s", mark, sent)
					}
				}
				wantTimes(t, layer.Text+string(format.SetHistory([]byte("{}"), layer.Carried)), 0, "For this turn only.")
				previous = layer
			}
		}))
	}
}
