package search_test

import (
	"strings"
	"testing"

	"condenser/internal/chat"
	"condenser/internal/fuzzing"
	"condenser/session/recall/search"
)

func FuzzSearchingATextForItself(f *testing.F) {
	seeds := []fuzzing.Pattern{
		{Middle: "loadPart§ "}, {Middle: "a"}, {Middle: "\n"}, {Middle: "接続"}, {Middle: `"a/b.go" `}, {Middle: "İȺ. "}, {Middle: "_\xff"},
	}
	fuzzing.Texts(f, seeds, func(t *testing.T, text string) {
		index := indexOf(append(exchange("Bash", text, text), said(chat.Human, text))...)
		for _, query := range []string{text, text[:min(len(text), 12)]} {
			for _, hit := range index.Search(search.Query{Text: query, Limit: 10}) {
				if !strings.Contains(hit.Message, hit.Excerpt) || hit.Offset > hit.End || hit.End > hit.Total {
					t.Errorf("%q is not at %d to %d of %d", hit.Excerpt, hit.Offset, hit.End, hit.Total)
				}
			}
		}
	})
}
