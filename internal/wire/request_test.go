package wire_test

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"

	"condenser/internal/wire"
)

// A body that is given its own history back must mean what it did, however it was spelt.
func FuzzReplacingTheHistory(f *testing.F) {
	for _, seed := range []string{
		`{"messages":[]}`,
		"\uFEFF\r\n{ \"model\": \"m\",\r\n \"messages\" : [ {\"role\":\"system\",\"content\":\"é\"} ,\r\n{\"role\":\"user\",\"content\":\"\\ud83d\"} ] }\r\n",
		`{"messages":[{"role":"user"}],"metadata":{"messages":[2]},"m\u0065ssages":[1,"two",null,[true],{"role":"developer"}]}`,
		`{"messages":[{"role":"user","content":"cut`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, body string) {
		r, err := wire.Route{Format: wire.OpenAIChat}.ReadRequest([]byte(body))
		var want, got any
		if err != nil || json.Unmarshal([]byte(strings.TrimPrefix(body, "\uFEFF")), &want) != nil {
			return
		}
		rebuilt := slices.Concat(r.WithHistory(r.History)...)
		if err := json.Unmarshal(rebuilt, &got); err != nil || !reflect.DeepEqual(want, got) {
			t.Errorf("%q became %q (%v)", body, rebuilt, err)
		}
	})
}

func TestARepeatedFieldOutlastsItsBodyAndVouchesForNoOther(t *testing.T) {
	route, system := wire.Route{Format: wire.Anthropic}, `"`+strings.Repeat("Mind the pumps. ", 200)+`"`
	for range 2 {
		body := []byte(`{"model":"m","system":` + system + `,"messages":[]}`)
		r, err := route.ReadRequest(body)
		if err != nil {
			t.Fatal(err)
		}
		if clear(body); string(r.System) != system || r.Model != "m" {
			t.Errorf("the request is for %q, with %.40q", r.Model, r.System)
		}
	}
	broken := strings.Replace(system, "th", `\x`, 1)
	for range 2 {
		if _, err := route.ReadRequest([]byte(`{"system":` + broken + `,"messages":[]}`)); err == nil {
			t.Error("a field that is no JSON was taken")
		}
	}
}
