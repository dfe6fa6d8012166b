package wire_test

import (
	"testing"

	"condenser/internal/wire"
)

func TestGeminisOutputBeginsWithAPartOrAnEnd(t *testing.T) {
	for chunk, want := range map[string]bool{
		`{"usageMetadata":{"promptTokenCount":9}}`:                              false,
		`{"candidates":[{"content":{"role":"model","parts":[{"text":""}]}}]}`:   false,
		`{"response":{"candidates":[{"content":{"parts":[{"text":"Yes"}]}}]}}`:  true,
		`{"candidates":[{"content":{"parts":[{"inlineData":{"data":"AA"}}]}}]}`: true,
		`{"candidates":[{"finishReason":"STOP"}]}`:                              true,
	} {
		reply := wire.Gemini.NewReply()
		if reply.Read([]byte(chunk)); reply.Begun != want {
			t.Errorf("%s: begun is %t", chunk, reply.Begun)
		}
	}
}
