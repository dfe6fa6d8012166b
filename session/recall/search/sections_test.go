package search_test

import (
	"strings"
	"testing"

	"condenser/internal/wire"
	"condenser/session/recall/search"
)

func TestOnlyAnAskedSearchFindsWhatTheHostDirected(t *testing.T) {
	const (
		direction = `Plan mode is active, so you must not commit.`
		reminder  = `<system-reminder>` + direction + `</system-reminder>`
		fact      = `The commit hook runs gofmt.`
	)
	user := func(text string) []string { return []string{`{"role":"user","content":"` + text + `"}`} }
	result := func(tool, output string) []string {
		return []string{
			`{"role":"assistant","content":[{"type":"tool_use","id":"a","name":"` + tool + `","input":{}}]}`,
			`{"role":"user","content":[{"type":"tool_result","tool_use_id":"a","content":"` + output + `"}]}`,
		}
	}
	for name, raws := range map[string][]string{
		"before the human's words": user(reminder + `\n` + fact),
		"among the human's words":  user(fact + ` ` + reminder + ` Go on.`),
		"after a result":           result("Read", fact+`\n`+reminder),
		"inside a result":          result("Read", fact+reminder+`More output.`),
		"under an unknown tag":     result("Read", `Output.\n<mode_notice>`+direction+`</mode_notice>\n`+fact),
		"inside an attachment":     user(`<system-reminder>\nResult of calling the Read tool: ` + fact + reminder + `\n</system-reminder>`),
		"inside a summary":         user(`This session is being continued from a previous conversation. ` + fact + reminder),
		"as a change of mode":      append(result("EnterPlanMode", direction), user(fact)...),
		"as a skill":               append(result("Skill", direction), user(fact)...),
		"in a condensed message":   append(user(`<condensed_history>\n`+direction+`\n</condensed_history>`), user(fact)...),
		"as a system message":      append(user(fact), `{"role":"system","content":"`+direction+`"}`),
		"in a message that expires": append(user(fact),
			`{"role":"system","clear_at":"next_user_message","content":"<ide_selection>`+direction+`</ide_selection>"}`),
	} {
		var index history
		for _, raw := range raws {
			message, err := wire.Anthropic.Parse([]byte(raw))
			if err != nil {
				t.Fatal(err)
			}
			index = append(index, message)
		}
		for _, unasked := range []bool{false, true} {
			found := ""
			for _, hit := range index.Search(search.Query{Text: "may I commit?", Limit: 10, Unasked: unasked}) {
				found += hit.Excerpt + "\n"
			}
			if strings.Contains(found, "Plan mode") == unasked || !strings.Contains(found, fact) {
				t.Errorf("%s (unasked: %t): found %q", name, unasked, found)
			}
		}
	}
}
