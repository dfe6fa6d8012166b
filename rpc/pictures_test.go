package rpc_test

import (
	"strings"
	"testing"

	"condenser/internal/wire"
	"condenser/rpc/rpctest"
	"condenser/session/recall"
)

// pictured returns a PNG in base64, and a call whose result holds it. Chat Completions has the user show it after the result.
func (d dialect) pictured(side int) (data string, messages []raw) {
	block := picture(side, 64)
	data = block["source"].(object)["data"].(string)
	url := "data:image/png;base64," + data
	if wire.Format(d) == wire.OpenAIChat {
		messages = d.results("It is attached.", "shot")
	}
	return data, append(append(d.call("shot"), messages...), encode(map[wire.Format]object{
		wire.Anthropic:  {"role": "user", "content": []object{{"type": "tool_result", "tool_use_id": "shot", "content": []object{block}}}},
		wire.OpenAIChat: {"role": "user", "content": []object{{"type": "image_url", "image_url": object{"url": url}}}},
		wire.Responses:  {"type": "function_call_output", "call_id": "shot", "output": []object{{"type": "input_image", "image_url": url}}},
		wire.Pi:         {"role": "toolResult", "toolCallId": "shot", "toolName": "bash", "content": []object{{"type": "image", "mimeType": "image/png", "data": data}}},
	}[wire.Format(d)]))
}

func TestAPictureIsReadAndPinnedAsAPicture(t *testing.T) {
	inEveryFormat(t, on, 40_000, func(t *testing.T, a *agent) {
		data, messages := a.pictured(1000)
		a.add(a.user("Take a screenshot."))
		handle := "m" + string(rune('0'+a.add(messages...).Length))
		a.add(a.say("Seen."), a.user("Now the build."))
		shown := func() int { return strings.Count(a.context(), data) }
		fold := func() {
			a.grow(a.status().Tokens+12_000, 600)
			within(t, "tokens", a.condense().TokensAfter, 1, 8000)
		}
		fold()
		equal(t, "pictures once it is folded", shown(), 0)
		equal(t, "picture", ask[recall.Page](a, "task/read", object{"handle": handle}).Pictures[0], recall.Picture{MediaType: "image/png", Data: data})
		contains(t, ask[recall.Page](a, "task/read", object{"handle": "m1-m6"}).Text, "read it alone to see its pictures")

		within(t, "the pin's tokens", a.do("task/pin", object{"handle": handle}).Pins[0].Tokens, 700, 2000)
		for range 3 {
			equal(t, "pictures while it is pinned", shown(), 1)
			fold()
		}
		a = a.importText("copy", a.export("json")).moved(rpctest.Options{Settings: on})
		equal(t, "pictures in a restored task", shown(), 1)
		a.do("task/unpin", object{"handle": handle})
		equal(t, "pictures once it is unpinned", shown(), 0)

		a.do("task/open", object{"model": object{"contextWindow": 4000}})
		a.refused("task/pin", object{"handle": handle}, "the pins would have")
		a.do("task/open", object{"model": object{"contextWindow": 40_000}})
		a.drop(handle, "")
		equal(t, "pictures of a dropped message", len(ask[recall.Page](a, "task/read", object{"handle": handle}).Pictures), 0)
		a.erase(handle)
		equal(t, "files with the picture", a.filesWith(data), "")
	})
}

func TestAnAgentThatTakesOnlyTextIsToldHowToSeeAPinnedPicture(t *testing.T) {
	h := newHosted(t, on)
	h.runs(500)
	h.write(object{"type": "user", "message": object{"content": []object{picture(100, 64), {"type": "text", "text": "Match this design."}}}})
	h.worksUntil(reaches(40_000))
	contains(t, h.command("pin m4"), "takes only text")
	contains(t, h.compacts("user").Summary, "Match this design.", "To see them, read m4 with condenser_read.")
}

func TestAPictureThatNoModelTakesIsNamedAndNotSent(t *testing.T) {
	a := open(t, start(t, nil), wire.Anthropic, 40_000)
	a.add(encode(object{"role": "user", "content": []object{
		{"type": "image", "source": object{"type": "url", "url": "https://pictures.example/a.png"}},
		{"type": "image", "source": object{"type": "base64", "media_type": "image/heic", "data": strings.Repeat("AAAA", 100)}},
	}}))
	equal(t, "pictures for the user", len(ask[recall.Page](a, "task/read", object{"handle": "m1"}).Pictures), 2)
	read := ask[struct {
		Text string
		Data recall.Page
	}](a, "task/callTool", object{"name": recall.ReadTool, "arguments": object{"handle": "m1"}})
	contains(t, read.Text, "https://pictures.example/a.png", `"image/heic"`)
	equal(t, "pictures for the model", len(read.Data.Pictures), 0)
}
