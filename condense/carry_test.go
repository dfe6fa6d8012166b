package condense_test

import (
	"fmt"
	"strings"
	"testing"

	"condenser/condense"
	"condenser/internal/chat"
	"condenser/internal/wire"
)

var reducers = map[string]func(condense.Request) (condense.Layer, error){"condense": condense.Condense, "truncate": condense.Truncate}

// eachReduction condenses and truncates, and checks each context against a limit.
func eachReduction(t *testing.T, request condense.Request, limit int, check func(t *testing.T, layer condense.Layer, context string)) {
	t.Helper()
	for name, reduce := range reducers {
		t.Run(name, func(t *testing.T) {
			layer, err := reduce(request)
			if err != nil {
				t.Fatal(err)
			}
			checkContext(t, request, layer, limit)
			check(t, layer, plainContext(request, layer))
		})
	}
}

func reminder(text string) string { return "<system-reminder>\n" + text + "\n</system-reminder>" }

func handbook(rules int) string {
	var out strings.Builder
	for rule := range rules {
		fmt.Fprintf(&out, "Rule %d: the folder area%d belongs to another team.\n", rule, rule)
	}
	return reminder("A wording that no release has used:\n" + out.String())
}

func TestWhatTheHostPutFirstStaysAsItCame(t *testing.T) {
	for _, format := range formats {
		s := &script{format: format}
		s.human(handbook(100) + "\nRename the loader.")
		s.work(60, 300)
		eachReduction(t, s.request(condense.Layer{}, 4000), 4000, func(t *testing.T, layer condense.Layer, context string) {
			before, _, _ := strings.Cut(context, chat.CondensedTag)
			wantTimes(t, before, 1, handbook(100))
			if layer.Instructions < 1000 {
				t.Errorf("%s: the instructions are counted as %d tokens", format, layer.Instructions)
			}
		})
	}
}

func TestLargeInstructionsRaiseTheBudgetAndAreCutOnlyAtTheCeiling(t *testing.T) {
	s := newScript()
	s.human(handbook(300) + "\nRename the loader.")
	s.work(60, 300)
	request := s.request(condense.Layer{}, 2000)
	eachReduction(t, request, request.Ceiling, func(t *testing.T, _ condense.Layer, context string) {
		wantTimes(t, context, 1, handbook(300), "Rename the loader.")
	})
	request.Ceiling = request.Budget
	eachReduction(t, request, request.Budget, func(t *testing.T, _ condense.Layer, context string) {
		wantTimes(t, context, 1, "Rule 0:", "the whole is m1]", "Rename the loader.")
	})
}

func TestALaterSystemMessageKeepsItsRoleUnlessItExpired(t *testing.T) {
	s := &script{format: wire.Responses}
	s.human("Rename the loader.")
	s.work(3, 300)
	s.system("The sandbox is read-only.")
	s.work(3, 300)
	s.system("Answer in French for this turn.")
	s.history[len(s.history)-1].Expires = true
	s.work(60, 300)
	request := s.request(condense.Layer{}, 3000)
	eachReduction(t, request, 3000, func(t *testing.T, layer condense.Layer, context string) {
		wantTimes(t, context, 0, "French")
		if first := contextOf(request, layer)[0]; first.Role != chat.System || first.Plain() != "The sandbox is read-only." {
			t.Errorf("the context starts with %s", first.Raw)
		}
	})
}

func TestLaterInstructionsCannotCrowdOutTheConversation(t *testing.T) {
	s := &script{format: wire.Responses}
	s.human("Rename the loader.")
	for i := range 200 {
		s.work(1, 20)
		s.system(fmt.Sprintf("Notice %c%c: %s", 'a'+i/26, 'a'+i%26, strings.Repeat("mind the gap ", 20)))
	}
	s.work(30, 300)
	eachReduction(t, s.request(condense.Layer{}, 4000), 4000, func(t *testing.T, _ condense.Layer, context string) {
		wantTimes(t, context, 1, "Notice hr:", "Rename the loader.")
	})
}

func TestAReminderInAResultIsMarkedAndARefrainIsNotCarried(t *testing.T) {
	s := newScript()
	s.human("Rename the loader.")
	s.run(readFile("web/index.ts", "export {};\n\n"+reminder("Exported names are frozen.")))
	for i := range 4 {
		s.run(readFile(fmt.Sprint("vendor/lib", i, ".js"), "void 0;\n\n"+reminder("Consider whether this file is generated.")))
	}
	s.work(60, 300)
	eachReduction(t, s.request(condense.Layer{}, 3000), 3000, func(t *testing.T, _ condense.Layer, context string) {
		wantTimes(t, context, 1, "Exported names are frozen.", "came inside a tool's result, m3")
		wantTimes(t, context, 0, "is generated")
	})
}

func TestShrinkingAKeptResultSparesItsInstruction(t *testing.T) {
	s := newScript()
	s.human("Rename the loader.")
	s.work(30, 300)
	handle := s.run(readFile("web/index.ts", source(1, 9000)+"\n"+handbook(30)))
	request := s.request(condense.Layer{}, 2000)
	layer := mustCondense(t, request)
	wantTimes(t, string(layer.Trims[handle]), 1, "the whole is "+handle)
	wantTimes(t, plainContext(request, layer), 1, handbook(30))
}

func TestTheProvidersStateGoesBeforeTheCondensedMessage(t *testing.T) {
	s := &script{format: wire.Responses}
	s.human("Deploy it.")
	s.work(3, 300)
	s.add(object{"type": "configuration_update", "reasoning": object{"effort": "high"}})
	s.work(60, 300)
	request := s.request(condense.Layer{}, 2000)
	eachReduction(t, request, 2000, func(t *testing.T, layer condense.Layer, _ string) {
		wantTimes(t, string(contextOf(request, layer)[0].Raw), 1, "configuration_update")
	})
}

func TestOnlyTheLiveRequestKeepsItsPicture(t *testing.T) {
	s := newScript()
	for _, page := range []string{"login", "checkout"} {
		picture := object{"type": "image", "source": object{"type": "url", "url": "https://example.com/" + page + ".png"}}
		s.add(object{"role": "user", "content": []any{picture, textBlock("Make the " + page + " page look like this.")}})
		s.work(30, 600)
		s.agent("Done.")
	}
	s.work(3, 100)
	request := s.request(condense.Layer{}, 6000)
	eachReduction(t, request, 6000, func(t *testing.T, layer condense.Layer, _ string) {
		sent := fmt.Sprintf("%s", chat.Raws(contextOf(request, layer)))
		wantTimes(t, sent, 1, "checkout.png", "Make the checkout page")
		wantTimes(t, sent, 0, "login.png")
	})
	request.Budget, request.Ceiling = 1000, 1000
	eachReduction(t, request, 1000, func(t *testing.T, _ condense.Layer, context string) {
		wantTimes(t, context, 1, "attached to the request m63 no longer fits")
	})
}

func TestWhatHasJustArrivedIsSeenWholeOnce(t *testing.T) {
	for _, format := range formats {
		s := &script{format: format}
		s.human("Read the dump.")
		s.work(30, 500)
		dump := source(99, 9000)
		s.run(readFile("dump.sql", dump))
		request := s.request(condense.Layer{}, 2000)
		request.Limit = 12_000
		eachReduction(t, request, request.Limit, func(t *testing.T, layer condense.Layer, context string) {
			wantTimes(t, context, 1, dump, "Read the dump.")
			wantTimes(t, context, 0, "before you saw it")

			later := &script{format: format, history: s.history[:len(s.history):len(s.history)], calls: s.calls}
			later.run(bash("ls", "dump.sql"))
			next := later.request(layer, 2000)
			next.Limit = request.Limit
			mustCondense(t, next)
		})
	}
}

func TestWhatIsCutBeforeItWasSeenIsAnnounced(t *testing.T) {
	s := newScript()
	s.human("Read the dump.")
	handle := s.run(readFile("dump.sql", source(99, 20_000)))
	request := s.request(condense.Layer{}, 2000)
	request.Limit = 12_000
	eachReduction(t, request, request.Budget, func(t *testing.T, layer condense.Layer, context string) {
		wantTimes(t, context, 1, handle+" did not fit the window, and was cut before you saw it.")
		if layer.Unseen != handle {
			t.Errorf("the layer names %q as unseen", layer.Unseen)
		}
	})
}

func TestALongProgramHasItsEarlierResultsShrunk(t *testing.T) {
	s := newScript()
	s.human("Total the invoices.")
	const program = "srvtoolu_1"
	newest := ""
	for i := range 30 {
		id := fmt.Sprint("toolu_", i)
		blocks := []any{object{"type": "tool_use", "id": id, "name": "invoice", "input": object{"number": i},
			"caller": object{"type": "code_execution_20250825", "tool_id": program}}}
		if i == 0 {
			blocks = append([]any{object{"type": "server_tool_use", "id": program, "name": "code_execution", "input": object{"code": "total()"}}}, blocks...)
		}
		newest = source(i, 800)
		s.add(object{"role": "assistant", "content": blocks})
		s.add(object{"role": "user", "content": []any{object{"type": "tool_result", "tool_use_id": id, "content": newest}}})
	}
	request := s.request(condense.Layer{}, 6000)
	request.Ceiling, request.Limit = 8000, 12_000
	eachReduction(t, request, request.Budget, func(t *testing.T, layer condense.Layer, context string) {
		wantTimes(t, context, 1, newest)
		if layer.Cut > 1 || len(layer.Trims) != 29 {
			t.Errorf("the cut is %d, and %d messages are shrunk", layer.Cut, len(layer.Trims))
		}
	})
}

func TestASkillIsCarriedUntilItsRequestIsLongPast(t *testing.T) {
	s := newScript()
	s.blocks("Audit the loaves.", "<skill>\n<name>audit</name>\nWeigh each loaf twice.\n</skill>")
	for request := range 6 {
		layer := condensed(t, s)
		carried, _, _ := strings.Cut(plainContext(s.request(layer, 4000), layer), chat.CondensedTag)
		if isPast := request > 4; isPast {
			wantTimes(t, carried, 0, "Weigh each loaf")
			wantIn(t, between(layer.Text, "being_followed"), "for an earlier request", "Weigh each loaf")
		} else {
			wantTimes(t, carried+layer.Text, 1, "Weigh each loaf")
			wantIn(t, carried, "Weigh each loaf")
		}
		s.agent("Done.")
		s.human(fmt.Sprintf("Now paint the wall number %d.", request))
	}
}
