package excerpt

import (
	"strings"
	"testing"
	"unicode/utf8"

	"condenser/internal/fuzzing"
	"condenser/internal/tokens"
)

func FuzzRedaction(f *testing.F) {
	seeds := []fuzzing.Pattern{
		{Middle: "token "}, {Middle: "password is "}, {Middle: `key="`}, {Middle: "password=a;"}, {Start: "secret", Middle: ": "}, {Middle: "'token' value "},
		{Middle: "-----BEGIN PRIVATE KEY-----"}, {Middle: "a://b:c"}, {Middle: "curl -u "}, {Middle: "echo "}, {Middle: "\x1b]"}, {Middle: `\n`},
		{Middle: "keys: ["}, {Start: "keys: [", Middle: "keys, "}, {Start: "keys:", Middle: "\n- keys"}, {Middle: "keys:\n- "},
		{Middle: "a,password\n"}, {Start: "a,token\n", Middle: `",`}, {Start: "a  key\n", Middle: "b  "}, {Start: "a|pass\n", Middle: "b|c\n"},
	}
	for _, form := range namedForms {
		seeds = append(seeds, fuzzing.Pattern{Start: strings.Replace(form, "%s", "q7Rw2LxZ0pVt9KbN", 1)})
	}
	fuzzing.Texts(f, seeds, func(t *testing.T, text string) {
		if got := Redact(text); !strings.Contains(got, Redacted) && got != Plain(text) {
			t.Errorf("text was lost without a mark: %.200q", got)
		}
	})
}

func FuzzExcerpts(f *testing.F) {
	seeds := []fuzzing.Pattern{{Middle: "error: §\n"}, {Middle: "§ FAIL "}, {Middle: "User: "}, {Start: "<", Middle: " "}, {Middle: "</ pinned"}, {Middle: "*]"}}
	fuzzing.Texts(f, seeds, func(t *testing.T, text string) {
		const limit = 100
		if escaped := Escape(text); strings.Contains(escaped, TagHistory.Close()) {
			t.Errorf("a tag is left in %.200q", escaped)
		}
		for _, line := range []string{Verdict(text, true), Tally(text), FirstError(text)} {
			if got := Line(line, limit); strings.Contains(got, "\n") {
				t.Errorf("%q is several lines", got)
			}
		}
		if got := Shrink(text, limit, "m1"); tokens.Count(got) > limit || !utf8.ValidString(got) {
			t.Errorf("shrunk to %q", got)
		}
	})
}
