package agent

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"condenser/internal/agent/profile"
	"condenser/internal/chat"
)

// A Reader reads messages with one agent's profile and those that it borrows, or with all profiles. It is a chat.Interpreter.
type Reader struct {
	profiles []*profile.Profile
	// isKnown says that the profiles are one agent's.
	isKnown bool

	tags                map[string]profile.Meaning
	humanTags           []string
	openings, reminders openings
	quotes              func() search
	appendices          []profile.Appendix

	purposes map[string]chat.Purpose
	// These are the tools that the profiles' fields of the same names list.
	flagsFailures, framedByHost, formedAnswers []string
	results                                    map[*profile.Wording]func() search
}

// anyAgent reads for an agent that is not known.
var anyAgent = newReader(profiles, false)

var readersByName = sync.OnceValue(func() map[string]*Reader {
	readers := map[string]*Reader{}
	for _, p := range profiles {
		own := []*profile.Profile{p}
		for _, name := range p.Borrows {
			own = append(own, profileNamed(name))
		}
		readers[p.Name] = newReader(append(own, &commonProfile), true)
	}
	return readers
})

// ReaderFor returns the reader for the agent of that name. For any other name, all profiles apply.
func ReaderFor(name string) *Reader {
	if p := profileNamed(name); p != nil {
		return readersByName()[p.Name]
	}
	return anyAgent
}

// newReader joins profiles. Where two disagree, the earlier one counts.
func newReader(profiles []*profile.Profile, isKnown bool) *Reader {
	r := &Reader{profiles: profiles, isKnown: isKnown, tags: map[string]profile.Meaning{}, purposes: map[string]chat.Purpose{}}
	starts, reminders := map[string]profile.Meaning{}, map[string]profile.Meaning{}
	var quotes []string
	results := profile.Results{}
	for _, p := range slices.Backward(profiles) {
		maps.Copy(r.tags, p.Tags)
		maps.Copy(starts, p.Openings)
		maps.Copy(reminders, p.Reminders)
		r.humanTags, r.appendices = append(r.humanTags, p.HumanTags...), append(r.appendices, p.Appendices...)
		quotes = slices.Concat(p.Quotes, quotes)
		for kind, patterns := range p.Results {
			results[kind] = slices.Concat(patterns, results[kind])
		}
		for purpose, tools := range p.Tools {
			for _, tool := range tools {
				r.purposes[tool] = purpose
			}
		}
	}
	r.openings, r.reminders, r.quotes = newOpenings(starts), newOpenings(reminders), newSearch(`(?s)^`, quotes, ``)
	r.flagsFailures = r.toolsThat(func(p *profile.Profile) []string { return p.FlagsFailures })
	r.framedByHost = r.toolsThat(func(p *profile.Profile) []string { return p.FramedByHost })
	r.formedAnswers = r.toolsThat(func(p *profile.Profile) []string { return p.FormedAnswers })
	r.results = map[*profile.Wording]func() search{}
	for kind, patterns := range results {
		r.results[kind] = newSearch(kind.Before, patterns, kind.After)
	}
	return r
}

// toolsThat lists the tools with a trait. While the agent is unknown, a name counts only if all that have such a tool agree.
func (r *Reader) toolsThat(trait func(*profile.Profile) []string) (tools []string) {
	for _, p := range r.profiles {
		tools = append(tools, trait(p)...)
	}
	for _, p := range r.profiles {
		for _, named := range p.Tools {
			tools = slices.DeleteFunc(tools, func(tool string) bool {
				return !r.isKnown && slices.Contains(named, tool) && !slices.Contains(trait(p), tool)
			})
		}
	}
	return tools
}

// Read returns a message as this reader reads it, which is m itself if it has done so already.
func (r *Reader) Read(m *chat.Message) *chat.Message {
	if m == nil || len(m.Parts) == 0 || m.Parts[0].Interpreter == r {
		return m
	}
	return m.WithParts(r.attribute(m.Blocks))
}

// openings holds texts by how they start, the longest start first.
type openings struct {
	starts   []string
	meanings map[string]profile.Meaning
}

func newOpenings(meanings map[string]profile.Meaning) openings {
	return openings{slices.SortedFunc(maps.Keys(meanings), func(a, b string) int { return len(b) - len(a) }), meanings}
}

func (o openings) find(text string) (profile.Meaning, bool) {
	for _, start := range o.starts {
		if rest, ok := strings.CutPrefix(text, start); ok && (o.meanings[start].If == nil || o.meanings[start].If(rest)) {
			return o.meanings[start], true
		}
	}
	return profile.Meaning{}, false
}
