package wire_test

import (
	"bytes"
	"compress/zlib"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"testing"

	"condenser/internal/chat"
	"condenser/internal/llm/llmtest"
	"condenser/internal/wire"
)

func TestStateOutlivesItsMessages(t *testing.T) {
	for _, c := range []struct {
		name        string
		format      wire.Format
		folded      string
		keeps, lets []string
	}{
		{"tools that were loaded, added and withdrawn", wire.Anthropic, `
			{"role":"user","content":"go"}
			{"role":"assistant","content":[{"type":"tool_use","id":"a","name":"ToolSearch","input":{}},{"type":"tool_use","id":"b","name":"read","input":{}}]}
			{"role":"user","content":[{"type":"tool_result","tool_use_id":"a","content":[{"type":"tool_reference","tool_name":"ship"}],"cache_control":{"type":"ephemeral"}},{"type":"tool_result","tool_use_id":"b","content":"a file"}]}
			{"role":"system","content":[{"type":"text","text":"Chatter."},{"type":"tool_removal","tool":{"type":"tool_reference","name":"erase"}}]}
			{"role":"assistant","content":[{"type":"server_tool_use","id":"s","name":"tool_search","input":{}},{"type":"tool_search_tool_result","tool_use_id":"s","content":{"tool_references":[{"type":"tool_reference","tool_name":"mail"}]}}]}`,
			[]string{`"tool_name":"ship"`, `"tool_name":"mail"`, `"name":"erase"`}, []string{"a file", "Chatter", "ephemeral"}},
		{"the newest effort, but no instruction that has expired", wire.Anthropic, `
			{"role":"system","content":[],"output_config":{"effort":"low"}}
			{"role":"system","content":[{"type":"novel","text":"Only now."}],"clear_at":"next_user_message"}`,
			[]string{`{"role":"system","content":[],"output_config":{"effort":"low"}}`}, []string{"Only now."}},
		{"the provider's last compaction, first of all", wire.Anthropic, `
			{"role":"assistant","content":[{"type":"compaction","content":"older"}]}
			{"role":"assistant","content":[{"type":"compaction","content":"newer"},{"type":"text","text":"Chatter."}]}
			{"role":"assistant","content":[{"type":"compaction","content":null}]}`,
			[]string{`{"messages":[{"role":"assistant","content":[{"type":"compaction","content":"newer"}]}`}, []string{"older", "Chatter", "null"}},
		{"state items, and no record of an event", wire.Responses, `
			{"type":"additional_tools","role":"developer","tools":[{"name":"ship"}]}
			{"type":"compaction","encrypted_content":"sealed"}
			{"type":"tool_search_call","call_id":"t","arguments":{}}
			{"type":"tool_search_output","call_id":"t","tools":[{"name":"mail"}]}
			{"type":"web_search_call","id":"w"}
			{"type":"compaction_trigger"}
			{"type":"configuration_update","reasoning":{"effort":"low"}}`,
			[]string{`{"input":[{"type":"compaction"`, "ship", "mail", `"low"`}, []string{"web_search", "trigger"}},
		{"the newest few of an unknown kind, if they are small", wire.Responses, `
			{"type":"novel","n":"one"}
			{"type":"novel","n":"two"}
			{"type":"novel","n":"three"}
			{"type":"novel","n":"four"}
			{"type":"novel","n":"five"}
			{"type":"novel_reference","n":"six"}
			{"type":"bulky","n":"` + strings.Repeat("word ", 1000) + `"}`,
			[]string{"two", "five", "six"}, []string{"one", "bulky"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			context := c.format.State(lines(t, c.format, c.folded))
			context = c.format.Mend(append(context, c.format.UserText(chat.CondensedTag), c.format.UserText("Go on.")))
			mustBeValid(t, c.format, context)
			body := string(requestBody(c.format, context))
			for _, text := range slices.Concat(c.keeps, c.lets) {
				if strings.Contains(body, text) != slices.Contains(c.keeps, text) {
					t.Errorf("%s is wrongly there or gone in %s", text, body)
				}
			}
		})
	}
}

// Each history has one pair that spans all of it from its second message on.
var pairs = map[string]struct {
	format  wire.Format
	history string
}{
	"a server's call and its late result": {wire.Anthropic, `
		{"role":"user","content":"go"}
		{"role":"assistant","content":[{"type":"mcp_tool_use","id":"s","name":"x","input":{}},{"type":"tool_use","id":"a","name":"x","input":{}}]}
		{"role":"user","content":[{"type":"tool_result","tool_use_id":"a","content":"A"}]}
		{"role":"assistant","content":[{"type":"mcp_tool_result","tool_use_id":"s","content":"S"}]}`},
	"a call and its program": {wire.Anthropic, `
		{"role":"user","content":"go"}
		{"role":"assistant","content":[{"type":"server_tool_use","id":"s","name":"x","input":{}},{"type":"tool_use","id":"a","name":"x","input":{},"caller":{"tool_id":"s"}}]}
		{"role":"user","content":[{"type":"tool_result","tool_use_id":"a","content":"A"}]}
		{"role":"assistant","content":[{"type":"tool_use","id":"b","name":"x","input":{},"caller":{"tool_id":"s"}}]}
		{"role":"user","content":[{"type":"tool_result","tool_use_id":"b","content":"B"}]}`},
	"a running call and its further result": {wire.Anthropic, `
		{"role":"user","content":"go"}
		{"role":"assistant","content":[{"type":"tool_use","id":"a","name":"x","input":{}}]}
		{"role":"user","content":[{"type":"tool_result","tool_use_id":"a","content":"started","status":"running"}]}
		{"role":"assistant","content":[{"type":"tool_use","id":"b","name":"x","input":{}}]}
		{"role":"user","content":[{"type":"tool_result","tool_use_id":"b","content":"B"},{"type":"tool_result","tool_use_id":"a","content":"A"}]}`},
	"a Responses call and its program": {wire.Responses, `
		{"role":"user","content":"go"}
		{"type":"program","call_id":"p","code":"run()"}
		{"type":"function_call","call_id":"a","name":"x","arguments":"{}","caller":{"type":"program","caller_id":"p"}}
		{"type":"function_call_output","call_id":"a","output":"A"}
		{"type":"function_call","call_id":"b","name":"x","arguments":"{}","caller":{"type":"program","caller_id":"p"}}
		{"type":"function_call_output","call_id":"b","output":"B"}
		{"type":"program_output","call_id":"p","result":"P"}`},
	"a call of an unknown kind and its output": {wire.Responses, `
		{"role":"user","content":"go"}
		{"type":"novel_call","call_id":"n"}
		{"type":"novel_call_output","call_id":"n","output":"N"}`},
}

func TestNoCutPartsAPairAndWhatOutlastsItsStartIsFreed(t *testing.T) {
	for name, c := range pairs {
		t.Run(name, func(t *testing.T) {
			history := lines(t, c.format, c.history)
			if cuts := chat.Cuts(history); !slices.Equal(cuts, []int{0, 1}) || !slices.Equal(c.format.Mend(history), history) {
				t.Errorf("the cuts are %v, and it is mended to %s", cuts, requestBody(c.format, c.format.Mend(history)))
			}
			mustBeValid(t, c.format, history)
			orphaned := slices.Delete(history, 1, 2)
			if llmtest.Faults(string(c.format), requestBody(c.format, orphaned)) == nil {
				t.Error("the stand-in takes it without its start")
			}
			mustBeValid(t, c.format, c.format.Mend(orphaned))
		})
	}
}

func TestACallWithAnIDStaysWithItsReasoning(t *testing.T) {
	history := lines(t, wire.Responses, `
		{"role":"user","content":"go"}
		{"type":"reasoning","id":"rs_1","summary":[]}
		{"type":"function_call","id":"fc_a_after_rs_1","call_id":"a","name":"x","arguments":"{}"}
		{"type":"function_call_output","call_id":"a","output":"A"}
		{"type":"function_call","id":"fc_b_after_rs_1","call_id":"b","name":"x","arguments":"{}"}
		{"type":"function_call_output","call_id":"b","output":"B"}
		{"type":"function_call","call_id":"c","name":"x","arguments":"{}"}`)
	if cuts := chat.Cuts(history); !slices.Equal(cuts, []int{0, 1, 6}) {
		t.Errorf("the cuts are %v", cuts)
	}
}

func TestACitationDoesNotOutliveItsDocument(t *testing.T) {
	history := lines(t, wire.Anthropic, `
		{"role":"user","content":[{"type":"document","source":{"type":"text","data":"Snow is white."}}]}
		{"role":"assistant","content":[{"type":"text","text":"White.","citations":[{"type":"char_location","document_index":0}]}]}`)
	mended := wire.Anthropic.Mend(history[1:])
	mustBeValid(t, wire.Anthropic, mended)
	if !slices.Equal(wire.Anthropic.Mend(history), history) || !strings.HasSuffix(plain(mended), "White.") {
		t.Errorf("it became %s", requestBody(wire.Anthropic, mended))
	}
}

func TestChatRolesAlternateAroundACondensedMessage(t *testing.T) {
	format := wire.OpenAIChat
	context := []*chat.Message{format.UserText("The project's rules."), format.UserText(chat.CondensedTag), format.UserText("Go on.")}
	if llmtest.Alternates(requestBody(format, context)) || !llmtest.Alternates(requestBody(format, format.Mend(context))) {
		t.Errorf("it became %s", requestBody(format, format.Mend(context)))
	}
}

func TestBase64InAnyBlockIsPricedAsWhatItHolds(t *testing.T) {
	var pages bytes.Buffer
	packer := zlib.NewWriter(&pages)
	_, _ = packer.Write(bytes.Repeat([]byte("<</Type/Page>>"), 12))
	_ = packer.Close()
	noise := bytes.Repeat([]byte{1, 200, 37, 90, 11}, 20_000)
	encode := func(data ...[]byte) string { return base64.StdEncoding.EncodeToString(slices.Concat(data...)) }
	png, _ := base64.StdEncoding.DecodeString(pixel)

	for _, c := range []struct {
		name, block string
		least, most int
	}{
		{"a fetched PDF with its pages in an object stream", `{"type":"web_fetch_tool_result","tool_use_id":"s","content":{"content":{"source":{"data":"` +
			encode([]byte("%PDF-1.7 <</Type/ObjStm>>stream\r\n"), pages.Bytes(), noise) + `"}}}}`, 12 * 1500, 12 * 3000},
		{"an MCP server's picture", `{"type":"mcp_tool_result","tool_use_id":"s","content":[{"data":"` + encode(png, noise) + `"}]}`, 1, 400},
		{"an encrypted search result", `{"type":"web_search_tool_result","tool_use_id":"s","content":[{"encrypted_content":"` + encode(noise[:3000]) + `"}]}`, 500, 1000},
		{"a recording", `{"type":"novel","clip":"` + encode(noise) + `"}`, 100, 400},
		{"thinking that is omitted", `{"type":"thinking","thinking":"","signature":"` + encode(noise[:8000]) + `"}`, 1500, 2500},
	} {
		message := lines(t, wire.Anthropic, fmt.Sprintf(`{"role":"assistant","content":[%s]}`, c.block))[0]
		if size := message.Tokens(); size < c.least || size > c.most {
			t.Errorf("%s has %d tokens", c.name, size)
		}
	}
}
