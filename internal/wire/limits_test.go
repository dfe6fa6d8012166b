package wire_test

import (
	"strings"
	"testing"

	"condenser/internal/chat"
	"condenser/internal/wire"
)

func TestARequestPastALimitIsRefusedWithThatLimit(t *testing.T) {
	nested := strings.Repeat("[", chat.MaxNesting+1) + strings.Repeat("]", chat.MaxNesting+1)
	for body, want := range map[string]string{
		`{"tools":` + nested + `,"messages":[]}`:                                                       "deeper than 200 levels",
		`{"messages":[{"role":"user","content":` + nested + `}]}`:                                      "deeper than 200 levels",
		`{"messages":[{"role":"user","content":[` + strings.Repeat(`"a",`, wire.MaxBlocks) + `"a"]}]}`: "5001 blocks and the limit is 5000",
	} {
		request, err := wire.Route{Format: wire.Anthropic}.ReadRequest([]byte(body))
		if err == nil {
			_, err = wire.Anthropic.ParseAll(request.History)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.50s gives %v, want %q", body, err, want)
		}
	}
}
