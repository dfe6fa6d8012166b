package claudecode

import (
	"cmp"
	"slices"

	"github.com/tidwall/gjson"

	"condenser/internal/agent/transcript"
)

// Claude Code's own compaction names the records that it keeps. After a plugin's, it writes them again under new ids.

// summary is one compaction's, with the id of its record and of the first one that it kept.
type summary struct{ id, text, firstKept string }

// compactions follows a log line by line, to know which summary the agent works from.
type compactions struct {
	inForce *summary
	// firstKept is what the last boundary named, and isOpen says that no new reply has come since that.
	firstKept string
	isOpen    bool
	// isSummary holds the ids of the records that compactions wrote.
	isSummary map[string]bool
	// order lists the ids so far, and under holds the summary that was in force at each.
	order []string
	under map[string]*summary
	// originals maps the id of each copy to that of the record which first had its content.
	originals map[string]string
}

func newCompactions() compactions {
	return compactions{isSummary: map[string]bool{}, under: map[string]*summary{}, originals: map[string]string{}}
}

func isFromPlugin(record gjson.Result) bool {
	return record.Get("type").Str == "user" && record.Get("rowSource").Str == "hook"
}

// note takes the next line, and reports whether it is a copy of an earlier one.
func (c *compactions) note(record gjson.Result) (isCopy bool) {
	id, copied := record.Get("uuid").Str, record.Get("copyOf").Str
	if id == "" {
		return false
	}
	_, isCopy = c.under[copied]
	switch {
	case isCopy:
		c.originals[id] = cmp.Or(c.originals[copied], copied)
		if c.inForce != nil && isMessageRecord(record) {
			c.inForce.firstKept = cmp.Or(c.inForce.firstKept, c.originals[id])
		}
	case isCompactBoundary(record):
		c.firstKept, c.isOpen = record.Get("compactMetadata.preservedSegment.headUuid").Str, true
	case record.Get("isCompactSummary").Bool(), c.isOpen && isFromPlugin(record):
		c.isSummary[id] = true
		c.begin(record)
	case record.Get("type").Str == "assistant":
		c.isOpen = false
	case startsTurn(record):
		// A rewind may go back past a compaction.
		if earlier, isKnown := c.under[record.Get("parentUuid").Str]; isKnown || record.Get("parentUuid").Raw == "null" {
			c.inForce = earlier
		}
	}
	c.order, c.under[id] = append(c.order, id), c.inForce
	return isCopy
}

func summaryText(record gjson.Result) string {
	content := record.Get("message.content")
	return cmp.Or(content.Str, content.Get("0.text").Str)
}

func (c *compactions) begin(record gjson.Result) {
	c.inForce = &summary{record.Get("uuid").Str, summaryText(record), cmp.Or(c.originals[c.firstKept], c.firstKept)}
	if from := slices.Index(c.order, c.firstKept); from >= 0 {
		for _, kept := range c.order[from:] {
			c.under[kept] = c.inForce
		}
	}
}

// describe adds the compaction in force, and the ids of the copies, to a transcript that has its messages.
func (c *compactions) describe(t *transcript.Transcript, places map[string]int) {
	indexes := map[string]int{}
	for at, ids := range t.IDs {
		for _, id := range ids {
			indexes[id] = at
		}
	}
	for _, id := range c.order {
		if at, isCopied := indexes[c.originals[id]]; isCopied && c.originals[id] != "" {
			t.IDs[at] = append(t.IDs[at], id)
		}
	}
	// A log that begins with a summary has it as a message.
	if c.inForce == nil || t.IndexOf(c.inForce.id) >= 0 {
		return
	}
	length := len(t.Messages)
	for length > 0 && places[t.IDs[length-1][0]] > places[c.inForce.id] {
		length--
	}
	t.Compaction = &transcript.Compaction{Summary: c.inForce.text, Cut: length, Length: length}
	if at, isKept := indexes[c.inForce.firstKept]; isKept && c.inForce.firstKept != "" {
		t.Compaction.Cut = at
	}
}
