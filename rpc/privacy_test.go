package rpc_test

import (
	"slices"
	"testing"

	"condenser/internal/wire"
)

func TestWhatDerivesFromAPrivateTaskIsPrivate(t *testing.T) {
	derivations := map[string]func(source *agent, shop string) *agent{
		"fork": func(source *agent, shop string) *agent {
			fork := source.another("derived", object{"project": shop})
			fork.do("task/sync", object{"messages": slices.Concat(source.history()[:2], []raw{source.user("Another way.")})})
			return fork
		},
		"fork's log": func(source *agent, _ string) *agent {
			source.importAs("derived", saved(t, string(encode(append(source.history()[:2], source.user("Another way."))))))
			return source.another("derived", object{})
		},
		"sub-agent": func(source *agent, shop string) *agent {
			return source.another("derived", object{"project": shop, "parent": source.id})
		},
		"hand-over": func(source *agent, shop string) *agent {
			return source.another("derived", object{"project": shop, "from": source.id})
		},
		"copy of its export": func(source *agent, _ string) *agent {
			source.importAs("derived", saved(t, source.export("json")))
			return source.another("derived", object{})
		},
	}
	for name, derive := range derivations {
		for _, when := range []string{"before", "after"} {
			t.Run(name+" made "+when, func(t *testing.T) {
				a, shop := open(t, start(t, briefed), wire.Anthropic, 40_000), newRepository(t)
				source := a.finishes("source", shop, "Buy Plover.", "Bought.")
				var derived *agent
				if when == "before" {
					derived = derive(source, shop)
				}
				source.do("task/setPrivate", object{"private": true})
				if when == "after" {
					derived = derive(source, shop)
				}
				equal(t, "private", derived.status().Private, true)
				equal(t, "its own sub-agent", a.another("errand", object{"parent": "derived"}).status().Private, true)
				lacks(t, a.briefingIn(shop), "Plover")
				equal(t, "a task that only opens alike", a.finishes("stranger", shop, "Buy Plover.", "No.").status().Private, false)

				derived.do("task/setPrivate", object{"private": false})
				equal(t, "once the user has shared it", derived.add(a.user("Go on."), a.say("Done.")).Private, false)
			})
		}
	}
}

func TestATaskStaysSharedWhenItsForkIsMadePrivate(t *testing.T) {
	a := open(t, start(t, briefed), wire.Anthropic, 40_000)
	history := []raw{a.user("Round the totals."), a.say("Rounded."), a.user("And the taxes.")}
	a.do("task/sync", object{"messages": history[:1]})
	a.do("task/sync", object{"messages": history})
	fork := a.another("fork", object{})
	fork.do("task/sync", object{"messages": append(history[:2], a.user("Buy Plover."))})
	fork.do("task/setPrivate", object{"private": true})
	equal(t, "private", a.status().Private, false)
}

func TestAnExportFromBeforeATaskWasMadePrivateGivesAPrivateCopy(t *testing.T) {
	a := open(t, start(t, briefed), wire.Anthropic, 40_000)
	a.add(a.user("Buy Plover."), a.say("Bought."))
	path := saved(t, a.export("json"))
	a.do("task/setPrivate", object{"private": true})
	equal(t, "private", a.importAs("copy", path).Private, true)
}

func TestAPluginsForkOfAPrivateSessionIsPrivate(t *testing.T) {
	h := newHosted(t, on)
	h.worksUntil(reaches(70_000))
	h.compacts("user")
	h.do("task/setPrivate", object{"private": true})
	h.forks("fork")
	h.types("Go on in the fork.")
	equal(t, "private", h.follow().Private, true)
}

func TestAStockExchangeWithAPrivateTaskMakesNoOtherPrivate(t *testing.T) {
	a := open(t, start(t, briefed), wire.Anthropic, 40_000)
	stock := []raw{a.user("Continue from where you left off."), a.say("No response requested.")}
	a.add(append([]raw{a.user("Buy Plover."), a.say("Bought.")}, stock...)...)
	resume := func(id string) *agent {
		other := a.another(id, object{})
		other.do("task/sync", object{"messages": append([]raw{a.user("Round the totals."), a.say("Rounded.")}, stock...)})
		return other
	}
	earlier := resume("earlier")
	a.do("task/setPrivate", object{"private": true})
	equal(t, "an earlier task is private", earlier.status().Private, false)
	equal(t, "a later task is private", resume("later").status().Private, false)
}

func TestATaskAndItsOtherHeirsStaySharedWhenOneHeirIsMadePrivate(t *testing.T) {
	a, shop := open(t, start(t, briefed), wire.Anthropic, 40_000), newRepository(t)
	source := a.finishes("source", shop, "Round the totals.", "Rounded.")
	heir := func(id string) *agent { return source.another(id, object{"project": shop, "from": source.id}) }
	earlier := heir("earlier")
	heir("private").do("task/setPrivate", object{"private": true})
	equal(t, "the source is private", source.status().Private, false)
	equal(t, "an earlier heir is private", earlier.status().Private, false)
	equal(t, "a later heir is private", heir("later").status().Private, false)
}

func TestTheUserIsToldWhichOtherTasksWereMadePrivate(t *testing.T) {
	h := newHosted(t, on)
	h.types("Buy Plover.")
	h.follow()
	h.dialect = dialect(wire.Anthropic)
	h.another("errand", object{"parent": h.id})
	contains(t, h.command("project private"), "The same goes for what derives from it: errand.")
	lacks(t, h.command("project private"), "errand")
	contains(t, h.command("project share"), "The same goes for what derives from it: errand.")
}
