package llm_test

import (
	"net/http"
	"strings"
	"testing"

	"condenser/internal/fuzzing"
	"condenser/internal/llm"
)

func FuzzProvidersError(f *testing.F) {
	seeds := []fuzzing.Pattern{
		{Start: `{"error":`, Middle: "["}, {Middle: `{"error":{"message":"`}, {Middle: `\`}, {Middle: "tokens § "},
		{Start: "prompt is too long: ", Middle: "9", End: " tokens > 200000 maximum"}, {Start: "messages.3.content: at most 20 images", Middle: " "},
	}
	fuzzing.Texts(f, seeds, func(t *testing.T, body string) {
		if overflow, _ := llm.ParseOverflow(body); overflow.Limit < 0 || overflow.Tokens < 0 {
			t.Errorf("read %+v", overflow)
		}
		llm.MayBeAboutSize(http.StatusBadGateway, body)
		llm.RejectsThinking(body)
		if gist := llm.Gist(body); strings.Contains(gist, "\n") || len(gist) > 2000 {
			t.Errorf("the gist is %q", gist)
		}
	})
}
