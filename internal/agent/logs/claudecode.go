package logs

import (
	"slices"

	"github.com/tidwall/gjson"

	"condenser/internal/agent"
	"condenser/internal/chat"
	"condenser/internal/wire"
)

func isClaudeCodeRecord(record gjson.Result) bool {
	kind := record.Get("type").Str
	return (kind == "user" || kind == "assistant") && record.Get("message.content").Exists()
}

// claudeTurn is a user message, or a reply with the results of its calls.
// Claude Code writes a line for each block, and results may stand between the lines of one reply.
type claudeTurn struct {
	role, id        string
	blocks, results []string
	usage           string
}

type claudeReader struct {
	*Log
	turns     []*claudeTurn
	lastReply *claudeTurn
	callers   map[string]*claudeTurn
	queue     []gjson.Result
}

func (l *Log) readClaudeCode(records []gjson.Result) {
	l.Agent, l.Format = "Claude Code", wire.Anthropic
	tree := newClaudeTree(records)
	for _, record := range tree.records {
		if kind := record.Get("type").Str; kind == "custom-title" || kind == "ai-title" && l.Title == "" {
			l.Title = chat.First(record, "customTitle", "aiTitle").Str
		}
	}
	attachesQueued := slices.ContainsFunc(records, isQueuedCommand)
	l.readTree(tree.records, tree.parents, func(l *Log, branch []gjson.Result) { l.readClaudeBranch(branch, attachesQueued) })
}

func (l *Log) readClaudeBranch(records []gjson.Result, attachesQueued bool) {
	reader := claudeReader{Log: l, callers: map[string]*claudeTurn{}}
	for _, record := range records {
		switch kind := record.Get("type").Str; {
		case kind == "assistant":
			reader.reply(record.Get("message"))
		case kind == "user":
			reader.user(record)
		case isQueuedCommand(record):
			reader.say(record.Get("attachment.prompt"), isClaudeHost(record.Get("attachment")))
		case kind == "queue-operation" && !attachesQueued:
			reader.queued(record)
		case isCompactBoundary(record), record.Get("subtype").Str == "microcompact_boundary":
			l.compacted = true
		case kind == "api-request-blob": // a copy of what a request held
		case record.Get("message.content").Exists():
			l.warn("a message of the unknown type %.40q was left out", kind)
		}
	}
	l.compacted = false // each turn's usage was settled as it was read
	for _, turn := range reader.turns {
		if l.add(message(turn.role, turn.blocks)) {
			l.noteUsage(len(l.Messages)-1, turn.usage)
		}
		if len(turn.results) > 0 {
			l.add(message("user", turn.results))
		}
	}
}

func isQueuedCommand(record gjson.Result) bool {
	return record.Get("type").Str == "attachment" && record.Get("attachment.type").Str == "queued_command"
}

func isClaudeHost(record gjson.Result) bool {
	origin := record.Get("origin.kind").Str
	return record.Get("isMeta").Bool() || record.Get("isCompactSummary").Bool() || origin != "" && origin != "human"
}

func (r *claudeReader) reply(reply gjson.Result) {
	model, id := reply.Get("model").Str, reply.Get("id").Str
	if model == "<synthetic>" { // an error notice, which no model wrote or read
		return
	}
	if r.lastReply == nil || id == "" || id != r.lastReply.id {
		r.lastReply = &claudeTurn{role: "assistant", id: id}
		r.turns = append(r.turns, r.lastReply)
	}
	for _, block := range blocksOf(reply.Get("content")) {
		r.lastReply.blocks = append(r.lastReply.blocks, block.Raw)
		if block.Get("type").Str == "tool_use" {
			r.callers[block.Get("id").Str] = r.lastReply
		}
	}
	if r.Model = model; !r.compacted {
		r.lastReply.usage = reply.Get("usage").Raw
	}
}

func (r *claudeReader) user(record gjson.Result) {
	if record.Get("isCompactSummary").Bool() {
		if r.compacted = true; r.lastReply != nil {
			return
		}
	}
	r.say(record.Get("message.content"), isClaudeHost(record))
}

func (r *claudeReader) say(content gjson.Result, byHost bool) {
	var blocks []string
	for _, block := range blocksOf(content) {
		id := block.Get("tool_use_id").Str
		switch caller := r.callers[id]; {
		case caller != nil && id != "":
			caller.results = append(caller.results, block.Raw)
			delete(r.callers, id)
		case byHost && block.Get("type").Str == "text":
			blocks = append(blocks, textBlock(agent.AsHost(block.Get("text").Str)))
		default:
			blocks = append(blocks, block.Raw)
		}
	}
	if len(blocks) > 0 {
		r.turns = append(r.turns, &claudeTurn{role: "user", blocks: blocks})
	}
}

// queued follows what the human typed while the agent worked. In versions that write no attachment for it,
// text that is removed from the queue went to the model in mid-turn, and stands nowhere else in the log.
func (r *claudeReader) queued(record gjson.Result) {
	switch operation := record.Get("operation").Str; {
	case operation == "enqueue":
		r.queue = append(r.queue, record.Get("content"))
	case operation == "popAll":
		r.queue = nil
	case len(r.queue) > 0:
		if operation == "remove" {
			r.say(r.queue[0], false)
		}
		r.queue = r.queue[1:]
	}
}
