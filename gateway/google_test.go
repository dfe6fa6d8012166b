package gateway_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"condenser/internal/llm"
	"condenser/internal/llm/llmtest"
)

// geminiBody has that many steps of about 500 tokens each, with no ids.
func geminiBody(steps int) string {
	contents := []object{{"role": "user", "parts": []object{{"text": instruction}}}}
	for step := range steps {
		call := object{"functionCall": object{"name": "read", "args": object{"path": fmt.Sprint(step, ".go")}}, "thoughtSignature": "c2ln"}
		output := strings.Repeat(fmt.Sprintf("step %d found nothing wrong here\n", step), 60)
		response := object{"functionResponse": object{"name": "read", "response": object{"output": output}}}
		contents = append(contents, object{"role": "model", "parts": []object{call}}, object{"role": "user", "parts": []object{response}})
	}
	return encode(object{"contents": contents, "tools": []object{{"functionDeclarations": []object{{"name": "read"}}}}})
}

func vertexBody(steps int) string {
	c := converse(llm.Anthropic, instruction).workMany("a", steps)
	return strings.Replace(c.body(), `"model" : "test-model"`, `"anthropic_version":"vertex-2023-10-16"`, 1)
}

func TestGooglesRoutesAreCondensedSummarizedAndRecoverFromAnOverflow(t *testing.T) {
	t.Parallel()
	for path, body := range map[string]func(steps int) string{
		"/models/gemini-3-flash:generateContent":                                             geminiBody,
		"/models/gemini-3-flash:streamGenerateContent?alt=sse":                               geminiBody,
		"/projects/p/locations/l/publishers/anthropic/models/claude-opus-5:streamRawPredict": vertexBody,
	} {
		t.Run(path, func(t *testing.T) {
			r := newRig(t, modelOn, 0, llmtest.Config{Window: 12_000})
			for _, steps := range []int{2, 30, 31} {
				if got := post(r.url+path, body(steps)); got.status != http.StatusOK {
					t.Fatalf("status %d: %s", got.status, got.body)
				}
			}
			for _, reason := range r.provider.Rejections() {
				if !strings.HasPrefix(reason, "overflow") {
					t.Error(reason)
				}
			}
			status := r.call("context/status", r.onlyTask())
			got := fmt.Sprint(status.Get("window"), status.Get("reportedTokens"), status.Get("condensation.method"))
			if want := fmt.Sprint(12_000, r.last().Tokens, " model"); got != want || !strings.Contains(r.last().Text, llmtest.DefaultText) {
				t.Errorf("the window, usage and method are %s, not %s", got, want)
			}
		})
	}
}

func TestARequestWrappedForGooglesSignInIsCondensedWithNoCallOfOurs(t *testing.T) {
	r := newRig(t, modelOn, 8000, llmtest.Config{})
	post(r.url+"/v1internal:generateContent", `{"model":"gemini-3-flash","project":"p","request":`+geminiBody(20)+`}`)
	sent := gjson.ParseBytes(r.last().Body)
	if len(r.provider.Requests()) != 1 || sent.Get("project").Str != "p" || !strings.Contains(sent.Get("request.contents.0").Raw, "condensed_history") {
		t.Errorf("after %d requests: %.300s", len(r.provider.Requests()), sent.Raw)
	}
	r.wantNoRejections()
}

func TestAQuestionAboutTheLastTurnsIsNoPartOfTheTask(t *testing.T) {
	r := newRig(t, builtinOn, 8000, llmtest.Config{})
	const route = "/models/gemini-3-flash:generateContent"
	post(r.url+route, geminiBody(20))
	turns := gjson.Get(geminiBody(20), "contents").Array()
	question := fmt.Sprintf(`{"generationConfig":{"responseJsonSchema":{}},"contents":[%s,%s,%s,{"role":"user","parts":[{"text":"Is it a loop?"}]}]}`,
		turns[0].Raw, turns[39].Raw, turns[40].Raw)
	post(r.url+route, question)
	if string(r.last().Body) != question {
		t.Errorf("it went up as %.300s", r.last().Body)
	}
	r.wantLengths(41)
}
