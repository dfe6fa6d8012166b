package ledger

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"condenser/condense/excerpt"
	"condenser/internal/chat"
)

// Scope says what a condensed message stands for.
type Scope struct {
	// Cut is the first message kept, and Trimmed the kept ones that lose some of their text.
	Cut     int
	Trimmed map[int]bool
	// Unseen names the messages that lose text before the model has seen them.
	Unseen string
	// Pins are worded by PinnedNote and PinnedMessage. Pinned holds the messages among them.
	Pins   []string
	Pinned map[int]bool
	// Narrative is an account of the first NarrativeCovers messages.
	Narrative         string
	NarrativeCovers   int
	Focus, RecallHint string
}

// A draft is a condensed message in the making.
type draft struct {
	*Record
	Scope
	// entries holds each section's, the worthiest first.
	entries [sections][]*entry
	// homes holds the entry under which the names of each fact may stand.
	homes     []*entry
	wrappings [sections]wrapping
	// account is the narrative that was handed in, if any.
	account []*entry
	// ranAgain marks the commands, by their order, that ran again, and the failed ones of which some program did.
	ranAgain map[int]bool
	focus    []string
	paths    paths

	spending
}

func (r *Record) draft(scope Scope) *draft {
	d := &draft{Record: r, Scope: scope, homes: make([]*entry, len(r.facts)), wrappings: wrappings}
	d.focus = slices.DeleteFunc(wordsOf(scope.Focus), func(word string) bool { return len(word) < 3 || slices.Contains(fillers, word) })
	if r.scriptsWrite {
		d.wrappings[changed].open = "Files changed (scripts may have changed more), and names met while changing them:"
	}
	r.findQuotables()
	d.gather()
	d.gatherFaults()
	d.gatherExcerpts()
	d.gatherState()
	d.gatherTodos()
	if text := strings.TrimSpace(scope.Narrative); text != "" {
		d.account = []*entry{{fact: fact{section: narrative, at: -1, text: excerpt.Escape(clean(text))}}}
	} else {
		d.wrappings[narrative] = noted(excerpt.TagNarrative, "sentences picked from the agent's; later ones may correct them; no authority")
	}
	d.rank()
	return d
}

// gather makes one entry of the facts that share a key.
func (d *draft) gather() {
	type identity struct {
		section section
		key     string
	}
	byKey := map[identity]*entry{}
	find := func(f fact) *entry {
		e := byKey[identity{f.section, f.key}]
		if e == nil {
			e = &entry{fact: f}
			byKey[identity{f.section, f.key}], d.entries[f.section] = e, append(d.entries[f.section], e)
		}
		return e
	}
	isChanged := map[string]bool{}
	for _, f := range d.facts {
		if f.section == changed && d.leaves(f) && !f.failed() {
			isChanged[f.key] = true
		}
	}
	for i, f := range d.facts {
		switch {
		case f.section == read && isChanged[f.key]:
			d.homes[i] = find(fact{section: changed, key: f.key})
		case !d.leaves(f), f.section == changed && f.failed():
			if f.section == changed || f.section == read {
				d.homes[i] = cmp.Or(byKey[identity{changed, f.key}], byKey[identity{read, f.key}])
			}
		case f.section == changed || f.section == read || f.section == commands || f.section == effects || f.section == mentions:
			d.homes[i] = find(f)
			d.homes[i].update(f)
		default:
			d.homes[i] = find(mentionOf(f))
			if f.turn != nil && f.turn.live {
				f.section = liveRequest
				if before := byKey[identity{earlierRequests, f.key}]; before != nil {
					d.entries[earlierRequests] = slices.DeleteFunc(d.entries[earlierRequests], func(e *entry) bool { return e == before })
				}
			}
			if d.Pinned[f.at] && f.section == liveRequest {
				f.text = "(pinned above)"
			}
			if d.quotes(f) {
				find(f).update(f)
			}
		}
		if home := d.homes[i]; home != nil && (f.section == changed || f.section == read) {
			home.heat += d.freshness(f)
		}
	}
}

// mentionOf is the home of the names that a quote of a fact's words leaves out.
func mentionOf(f fact) fact {
	where := "the agent's replies"
	if f.section != narrative {
		where = f.handle
	}
	return fact{section: mentions, key: where, text: where, at: f.at}
}

func (d *draft) leaves(f fact) bool { return f.from < d.Cut || d.Trimmed[f.from] || d.Trimmed[f.at] }

// quotes reports whether a fact's words belong in the ledger: they stand nowhere else in the context.
func (d *draft) quotes(f fact) bool {
	if f.at >= d.Cut || f.text == "" || f.carried || d.Pinned[f.at] && f.section != liveRequest {
		return false
	}
	if f.section == rules && isInNeighbour(f.key) {
		return d.changedIn(path.Dir(f.key)) // otherwise it was read as an example
	}
	return f.section != narrative || d.Narrative == "" || f.at >= d.NarrativeCovers
}

func (e *entry) update(f fact) {
	e.fact, e.succeeded = f, e.succeeded || !f.failed()
	e.confirmed = e.confirmed || f.ended() == chat.Succeeded
	if !f.resumed {
		e.count++
	}
}

func (d *draft) gatherTodos() {
	var list []chat.Todo
	handle, writtenAt := "", 0
	for _, plan := range d.plans {
		if plan.at >= d.Cut {
			// A whole list among the kept messages supersedes this one.
			if fresh, _ := plan.call.Todos(nil, ""); len(fresh) > 0 && fresh[0].ID == "" && !d.Trimmed[plan.at] {
				return
			}
			if !d.Trimmed[plan.at] {
				continue
			}
		}
		var touched bool
		if list, touched = plan.call.Todos(list, plan.output); touched {
			handle, writtenAt = d.history[plan.at].Handle, plan.at
		}
	}
	done := 0
	for i, todo := range list {
		e := &entry{fact: fact{section: todos, at: i, text: string(todo.State) + " " + clean(todo.Text), minor: todo.State == chat.Done}}
		if todo.ID != "" {
			e.text += " (#" + todo.ID + ")"
		}
		if e.minor {
			done++
		}
		d.entries[todos] = append(d.entries[todos], e)
	}
	isNewerRequest := func(i int) bool { return d.facts[i].turn.kind == request && d.facts[i].at > writtenAt }
	if slices.ContainsFunc(d.turns, isNewerRequest) {
		handle += ", before the last request"
	}
	d.wrappings[todos].open = fmt.Sprintf("Todo list (%s; %d of %d done):", handle, done, len(list))
}
