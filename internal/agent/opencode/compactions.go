package opencode

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"condenser/internal/agent/transcript"
)

// opencode stores a compaction as a marker, which is a user's message that names the first message kept, and a reply to that with the summary.

// compactions follows an export message by message, to know which summary opencode works from.
type compactions struct {
	// lengths holds how many messages of the history stood before each of the export's, and markers each marker's part.
	lengths map[string]int
	markers map[string]gjson.Result
	// prompt is the text of the last one. After an overflow opencode may store it again, as the next message.
	prompt    string
	mayRepeat bool
}

func newCompactions() *compactions {
	return &compactions{lengths: map[string]int{}, markers: map[string]gjson.Result{}}
}

// note takes the next message, and reports whether a compaction wrote it.
func (c *compactions) note(t *transcript.Transcript, m message) bool {
	mayRepeat := c.mayRepeat
	c.lengths[m.id], c.mayRepeat = len(t.Messages), false
	if at := slices.IndexFunc(m.parts, func(part gjson.Result) bool { return part.Get("type").Str == "compaction" }); at >= 0 {
		c.markers[m.id] = m.parts[at]
		return true
	}
	if m.info.Get("summary").Type == gjson.True {
		c.noteSummary(t, m)
		return true
	}
	if m.isReply() {
		return false
	}
	isRepeat := mayRepeat && c.prompt != "" && strings.HasPrefix(textOf(m), c.prompt)
	c.prompt = textOf(m)
	return isRepeat
}

func (c *compactions) noteSummary(t *transcript.Transcript, summary message) {
	markerID := summary.info.Get("parentID").Str
	marker, isMarked := c.markers[markerID]
	if !isMarked || !summary.info.Get("finish").Exists() || summary.info.Get("error").Exists() {
		return
	}
	length := c.lengths[markerID]
	t.Compacted, t.Compaction = true, &transcript.Compaction{Summary: textOf(summary), Cut: length, Length: length}
	if firstKept := marker.Get("tail_start_id"); firstKept.Exists() {
		t.Compaction.Cut = c.lengths[firstKept.Str]
	}
	c.mayRepeat = marker.Get("overflow").Bool()
}

func textOf(m message) string {
	var texts []string
	for _, part := range m.parts {
		if part.Get("type").Str == "text" && !part.Get("synthetic").Bool() {
			texts = append(texts, part.Get("text").Str)
		}
	}
	return strings.TrimSpace(strings.Join(texts, "\n\n"))
}
