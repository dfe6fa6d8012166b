package wire_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"condenser/internal/chat"
	"condenser/internal/llm"
	"condenser/internal/llm/llmtest"
	"condenser/internal/wire"
)

// pixel is a PNG of 1×1.
const pixel = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="

// A specimen is one conversation in a format: a request with a picture, a reply that calls read twice,
// the results "first" and "second", and the words "Done.". A format that is served has a route and a request too.
type specimen struct {
	history       string
	path, request string
	// streamPath is set where the path asks for a stream.
	streamPath string
}

var specimens = map[wire.Format]specimen{
	wire.Anthropic: {`
		{"role":"user","content":[{"type":"text","text":"Look."},{"type":"image","source":{"type":"base64","media_type":"image/png","data":"PIXEL"}}],"mine":1}
		{"role":"assistant","content":[{"type":"tool_use","id":"a","name":"read","input":{"id":1234567890123456789}},{"type":"tool_use","id":"b","name":"read","input":{"path":"b.go"}}]}
		{"role":"user","content":[{"type":"tool_result","tool_use_id":"a","content":"first"},{"type":"tool_result","tool_use_id":"b","content":"second"}]}
		{"role":"assistant","content":"Done."}`,
		"/v1/messages", `{"model":"m", "max_tokens":50,"stream":STREAM,"system":"Be brief.","tools":[{"name":"read"}],"messages":HISTORY}`, ""},
	wire.OpenAIChat: {`
		{"role":"user","content":[{"type":"text","text":"Look."},{"type":"image_url","image_url":{"url":"data:image/png;base64,PIXEL"}}],"mine":1}
		{"role":"assistant","tool_calls":[{"id":"a","type":"function","function":{"name":"read","arguments":"{\"id\":1234567890123456789}"}},{"id":"b","type":"function","function":{"name":"read","arguments":"{\"path\":\"b.go\"}"}}]}
		{"role":"tool","tool_call_id":"a","content":"first"}
		{"role":"tool","tool_call_id":"b","content":"second"}
		{"role":"assistant","content":"Done."}`,
		"/v1/chat/completions", `{"model":"m", "max_tokens":50,"stream":STREAM,"system":"Be brief.","tools":[{"function":{"name":"read"}}],"messages":HISTORY}`, ""},
	wire.Responses: {`
		{"role":"user","content":[{"type":"input_text","text":"Look."},{"type":"input_image","image_url":"data:image/png;base64,PIXEL"}],"mine":1}
		{"type":"function_call","call_id":"a","name":"read","arguments":"{\"id\":1234567890123456789}"}
		{"type":"function_call","call_id":"b","name":"read","arguments":"{\"path\":\"b.go\"}"}
		{"type":"function_call_output","call_id":"a","output":"first"}
		{"type":"function_call_output","call_id":"b","output":"second"}
		{"role":"assistant","content":[{"type":"output_text","text":"Done."}]}`,
		"/v1/responses", `{"model":"m", "max_output_tokens":50,"stream":STREAM,"instructions":"Be brief.","tools":[{"name":"read"}],"input":HISTORY}`, ""},
	wire.Gemini: {`
		{"role":"user","parts":[{"text":"Look."},{"inlineData":{"mimeType":"image/png","data":"PIXEL"}}],"mine":1}
		{"role":"model","parts":[{"functionCall":{"name":"read","args":{"id":1234567890123456789}},"thoughtSignature":"c2ln"},{"functionCall":{"name":"read","args":{"path":"b.go"}}}]}
		{"role":"user","parts":[{"functionResponse":{"id":"x","name":"read","response":{"output":"first"}}},{"functionResponse":{"id":"y","name":"read","response":{"output":"second"}}}]}
		{"role":"model","parts":[{"text":"Done."}]}`,
		"/v1beta/models/m:generateContent",
		`{"generationConfig": {"maxOutputTokens":50},"systemInstruction":{"parts":[{"text":"Be brief."}]},"tools":[{"functionDeclarations":[{"name":"read"}]}],"contents":HISTORY}`,
		"/v1beta/models/m:streamGenerateContent"},
	wire.Pi: {history: `
		{"role":"user","content":[{"type":"text","text":"Look."},{"type":"image","mimeType":"image/png","data":"PIXEL"}],"mine":1}
		{"role":"assistant","content":[{"type":"toolCall","id":"a","name":"read","arguments":{"id":1234567890123456789}},{"type":"toolCall","id":"b","name":"read","arguments":{"path":"b.go"}}]}
		{"role":"toolResult","toolCallId":"a","toolName":"read","content":[{"type":"text","text":"first"}]}
		{"role":"toolResult","toolCallId":"b","toolName":"read","content":[{"type":"text","text":"second"}]}
		{"role":"assistant","content":[{"type":"text","text":"Done."}]}`},
}

func eachFormat(t *testing.T, check func(t *testing.T, format wire.Format, history []*chat.Message)) {
	for _, format := range wire.Formats() {
		t.Run(string(format), func(t *testing.T) {
			if specimens[format].history == "" {
				t.Fatal("a new format needs a specimen")
			}
			check(t, format, lines(t, format, strings.ReplaceAll(specimens[format].history, "PIXEL", pixel)))
		})
	}
}

func plain(messages []*chat.Message) string {
	var texts []string
	for _, message := range messages {
		texts = append(texts, message.Plain())
	}
	return strings.Join(texts, "\n")
}

func mustBeValid(t *testing.T, format wire.Format, messages []*chat.Message) {
	t.Helper()
	body := requestBody(format, messages)
	if faults := llmtest.Faults(string(format), body); faults != nil {
		t.Errorf("%v in %s", faults, body)
	}
}

func TestEveryFormatReadsIntoTheSameView(t *testing.T) {
	eachFormat(t, func(t *testing.T, format wire.Format, history []*chat.Message) {
		want := "Look.\n[picture]\n[call read]\nid: 1234567890123456789\n[call read]\npath: b.go\nfirst\nsecond\nDone."
		if got := plain(history); got != want {
			t.Errorf("it reads as %q", got)
		}
		var calls, results []string
		var values []gjson.Result
		for _, message := range history {
			for _, call := range message.Paired(chat.Call) {
				calls = append(calls, call.ID)
			}
			for _, result := range message.Paired(chat.Result) {
				results = append(results, result.ID)
			}
			values = append(values, gjson.ParseBytes(message.Raw))
		}
		if !slices.Equal(calls, results) || calls[0] == calls[1] {
			t.Errorf("the calls %v pair with the results %v", calls, results)
		}
		if detected := wire.Detect(values); detected != format {
			t.Errorf("it is taken for %s", detected)
		}
	})
}

func TestEveryFormatMendsAnyPartOfAHistoryAndLeavesASoundOneAlone(t *testing.T) {
	eachFormat(t, func(t *testing.T, format wire.Format, history []*chat.Message) {
		if !slices.Equal(format.Mend(history), history) {
			t.Error("a sound history was changed")
		}
		for chosen := range 1 << len(history) {
			messages := []*chat.Message{format.UserText("Start.")}
			for at, message := range history {
				if chosen>>at&1 == 1 {
					messages = append(messages, message)
				}
			}
			mustBeValid(t, format, format.Mend(append(messages, format.UserText("Go on."))))
		}
	})
}

func TestEveryFormatNeedsNoMendingAtACut(t *testing.T) {
	eachFormat(t, func(t *testing.T, format wire.Format, history []*chat.Message) {
		cuts := chat.Cuts(history)
		if !slices.Equal(cuts, []int{0, 1, len(history) - 1}) {
			t.Errorf("the cuts are %v", cuts)
		}
		for _, cut := range cuts {
			mustBeValid(t, format, append([]*chat.Message{format.UserText("Start.")}, history[cut:]...))
		}
	})
}

func TestEveryFormatRewritesWordsAndAttachmentsAndNothingElse(t *testing.T) {
	eachFormat(t, func(t *testing.T, format wire.Format, history []*chat.Message) {
		how := chat.Rewrite{Attachment: "gone", Text: func(_ chat.Kind, author chat.Author, _ string) string { return string(author) }}
		var edited []*chat.Message
		for _, message := range history {
			edited = append(edited, format.Rewrite(message, how))
		}
		edited[0] = format.WithText(edited[0], "More.")
		want := "human\ngone\nMore.\n[call read]\nid: 1234567890123456789\n[call read]\npath: model\ntool\ntool\nmodel"
		if got := plain(edited); got != want || !bytes.Contains(edited[0].Raw, []byte(`"mine":1`)) {
			t.Errorf("it became %q, starting with %s", got, edited[0].Raw)
		}
		mustBeValid(t, format, edited)
	})
}

func TestEveryFormatsIdentityGoesByContentAlone(t *testing.T) {
	eachFormat(t, func(t *testing.T, format wire.Format, history []*chat.Message) {
		for _, message := range history {
			var respelled bytes.Buffer
			_ = json.Indent(&respelled, message.Raw, "", " ")
			same, _ := format.Parse(respelled.Bytes())
			same.Parts = []chat.Part{{Author: chat.Host, Text: "what a new profile makes of it"}}
			if same.Identity() != message.Identity() {
				t.Errorf("%s has two identities", message.Raw)
			}
		}
		other, _ := format.Parse(bytes.Replace(history[1].Raw, []byte("6789"), []byte("6788"), 1))
		if other.Identity() == history[1].Identity() {
			t.Error("a large number's last digit makes no difference")
		}
	})
}

func TestEveryFormatCarriesASmallItemThatItDoesNotKnow(t *testing.T) {
	eachFormat(t, func(t *testing.T, format wire.Format, history []*chat.Message) {
		if carried := format.State(history); len(carried) > 0 {
			t.Errorf("plain messages leave %s", carried[0].Raw)
		}
		const novel = `{"type":"novel","level":7}`
		first := string(history[0].Raw)
		folded := lines(t, format, strings.Replace(first, "[", "["+novel+",", 1))
		context := format.Mend(append(format.State(folded), format.UserText(chat.CondensedTag), history[len(history)-1]))
		if body := string(requestBody(format, context)); !strings.Contains(body, novel) || strings.Contains(body, pixel) {
			t.Errorf("the context is %s", body)
		}
		mustBeValid(t, format, context)
	})
}

func TestEveryServedFormatReadsARequestAndItsReply(t *testing.T) {
	eachFormat(t, func(t *testing.T, format wire.Format, history []*chat.Message) {
		served := specimens[format]
		if served.path == "" {
			return
		}
		list, _ := json.Marshal(chat.Raws(history[:1]))
		for _, streams := range []bool{false, true} {
			path := served.path
			if streams && served.streamPath != "" {
				path = served.streamPath
			}
			body := strings.NewReplacer("HISTORY", string(list), "STREAM", fmt.Sprint(streams)).Replace(served.request)
			route, _ := wire.RouteOf("/prefix" + path)
			request, err := route.ReadRequest([]byte(body))
			if err != nil {
				t.Fatal(err)
			}
			got := fmt.Sprintln(request.Format, request.Model, request.MaxOutput, request.Streams, len(request.History), wire.ToolNames(request.Tools))
			if got != fmt.Sprintln(format, "m", 50, streams, 1, []string{"read"}) || !bytes.Contains(request.System, []byte("Be brief.")) {
				t.Errorf("it reads as %s with %s", got, request.System)
			}
			if emptied := string(slices.Concat(request.WithHistory(nil)...)); emptied != strings.Replace(body, string(list), "[]", 1) {
				t.Errorf("without its history it is %s", emptied)
			}
			checkReply(t, format, path, body, streams)
		}
	})
}

func checkReply(t *testing.T, format wire.Format, path, body string, streams bool) {
	server := llmtest.New(t, llmtest.Config{})
	server.Script(llmtest.Reply{Text: "Hello there.", Thinking: "Hm.", Usage: &llm.Usage{Input: 90, Output: 9, CacheRead: 60}})
	if streams {
		body = strings.Replace(body, "{", `{"stream_options":{"include_usage":true},`, 1)
	}
	request, _ := http.NewRequest(http.MethodPost, server.URL+path, strings.NewReader(body))
	request.Header.Set("Anthropic-Version", "2023-06-01")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	reply := format.NewReply()
	for line := range bytes.Lines(text) {
		if data, isData := bytes.CutPrefix(line, []byte("data:")); isData || !streams {
			reply.Read(data)
		}
	}
	usage, _ := wire.ParseUsage(reply.Usage())
	got := fmt.Sprintln(reply.Text(), reply.Reasoned, reply.Ended, usage.Input, usage.Output, usage.CacheRead)
	if got != fmt.Sprintln("Hello there.", true, true, 90, 9, 60) {
		t.Errorf("it reads as %s from %s", got, text)
	}
}

func TestAStandInKeepsNothingButTheRoleAndThePairs(t *testing.T) {
	eachFormat(t, func(t *testing.T, format wire.Format, history []*chat.Message) {
		var standIns []*chat.Message
		for _, message := range history {
			standIns = append(standIns, format.StandIn(message, "Gone."))
		}
		mustBeValid(t, format, standIns)
		if !slices.Equal(format.Mend(standIns), standIns) {
			t.Error("they had to be mended")
		}
		for _, word := range []string{"Look", pixel, "mine", "12345", "b.go", "first", "Done", "c2ln"} {
			if body := requestBody(format, standIns); strings.Contains(string(body), word) {
				t.Errorf("%q is left in %s", word, body)
			}
		}
	})
}

func TestEveryFormatGivesItsPicturesAndWritesThemAgain(t *testing.T) {
	eachFormat(t, func(t *testing.T, format wire.Format, history []*chat.Message) {
		want := []chat.Image{{MediaType: "image/png", Data: pixel}}
		again := format.UserImages("Again.", history[0].Images())
		mustBeValid(t, format, []*chat.Message{again})
		if got := again.Images(); !slices.Equal(got, want) {
			t.Errorf("it has %v", got)
		}
	})
}
