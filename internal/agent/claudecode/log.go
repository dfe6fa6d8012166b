package claudecode

import (
	"cmp"
	"slices"

	"github.com/tidwall/gjson"

	"condenser/internal/agent/transcript"
	"condenser/internal/chat"
)

// Claude Code keeps its settings and logs in the folder that this variable names, or else in the usual one at home.
const folderVariable, usualFolder = "CLAUDE_CONFIG_DIR", ".claude"

var Logs = transcript.Logs{
	Name: Profile.Name,
	Folders: []transcript.Folder{{
		Variable: folderVariable, Usual: usualFolder, Patterns: []string{"projects/*/*.jsonl"},
		Subagents: []string{"projects/*/*/subagents/agent-*.jsonl", "projects/*/*/subagents/workflows/*/agent-*.jsonl"},
	}},
	Readers: []transcript.Reader{{
		Agent: Profile.Name, Format: "anthropic", Matches: isMessageRecord, Records: readLog, Bill: readBill,
		IDField: "uuid", ParentField: "parentUuid", Origins: origins,
	}},
}

func isMessageRecord(record gjson.Result) bool {
	kind := record.Get("type").Str
	return (kind == "user" || kind == "assistant") && record.Get("message.content").Exists()
}

// logTurn is a user message, or a reply with the results of its calls.
// Claude Code writes a line for each block, and results may stand between the lines of one reply.
type logTurn struct {
	role, id        string
	blocks, results []string
	// records and resultRecords are the ids of the lines that those come from.
	records, resultRecords []string
	usage                  string
	written                gjson.Result
	// isCompacted says that the reply came after the first compaction.
	isCompacted bool
}

type branchReader struct {
	*transcript.Transcript
	turns     []*logTurn
	lastReply *logTurn
	callers   map[string]*logTurn
	queue     []gjson.Result
}

func readLog(t *transcript.Transcript, records []gjson.Result) {
	tree := newRecordTree(records)
	for _, record := range tree.records {
		// A fork starts with its parent's records.
		t.Folder, t.Session = cmp.Or(t.Folder, record.Get("cwd").Str), cmp.Or(record.Get("sessionId").Str, t.Session)
		if kind := record.Get("type").Str; kind == "custom-title" || kind == "ai-title" && t.Title == "" {
			t.Title = chat.First(record, "customTitle", "aiTitle").Str
		}
	}
	// Older versions keep a sub-agent's log beside its parent's, under the parent's id.
	if at := slices.IndexFunc(records, isMessageRecord); at >= 0 && records[at].Get("isSidechain").Bool() {
		t.Session, t.Parent = records[at].Get("agentId").Str, t.Session
	}
	attachesQueued := slices.ContainsFunc(records, isQueuedCommand)
	t.ReadTree(tree.records, tree.parents, func(t *transcript.Transcript, branch []gjson.Result) {
		readBranch(t, branch, attachesQueued, tree.compactions.isSummary)
	})
	tree.compactions.describe(t, tree.places)
}

func readBranch(t *transcript.Transcript, records []gjson.Result, attachesQueued bool, isSummary map[string]bool) {
	reader := branchReader{Transcript: t, callers: map[string]*logTurn{}}
	for _, record := range records {
		switch kind := record.Get("type").Str; {
		case kind == "assistant":
			reader.reply(record)
		case kind == "user":
			reader.user(record, isSummary[record.Get("uuid").Str] || record.Get("isCompactSummary").Bool())
		case isQueuedCommand(record):
			reader.say(record, record.Get("attachment.prompt"), isFromHost(record.Get("attachment")))
		case kind == "queue-operation" && !attachesQueued:
			if delivered := followQueue(&reader.queue, record); delivered.Exists() {
				reader.say(record, delivered, false)
			}
		case isCompactBoundary(record), record.Get("subtype").Str == "microcompact_boundary":
			t.Compacted = true
		case kind == "api-request-blob": // a copy of what a request held
		case record.Get("message.content").Exists():
			t.Warn("a message of the unknown type %.40q was left out", kind)
		}
	}
	for _, turn := range reader.turns {
		t.NoteTime(turn.written)
		if t.Compacted = turn.isCompacted; t.Add(transcript.Message(turn.role, turn.blocks)) {
			t.NoteUsage(len(t.Messages)-1, turn.usage)
			t.NoteIDs(turn.records...)
		}
		if len(turn.results) > 0 && t.Add(transcript.Message("user", turn.results)) {
			t.NoteIDs(turn.resultRecords...)
		}
	}
}

func isQueuedCommand(record gjson.Result) bool {
	return record.Get("type").Str == "attachment" && record.Get("attachment.type").Str == "queued_command"
}

func isFromHost(record gjson.Result) bool {
	origin := record.Get("origin.kind").Str
	return record.Get("isMeta").Bool() || record.Get("isCompactSummary").Bool() || isFromPlugin(record) || origin != "" && origin != "human"
}

func (r *branchReader) reply(record gjson.Result) {
	reply := record.Get("message")
	model, id := reply.Get("model").Str, reply.Get("id").Str
	if model == "<synthetic>" { // an error notice, which no model wrote or read
		return
	}
	if r.lastReply == nil || id == "" || id != r.lastReply.id {
		r.lastReply = &logTurn{role: "assistant", id: id, written: record.Get("timestamp"), isCompacted: r.Compacted}
		r.turns = append(r.turns, r.lastReply)
	}
	for _, block := range transcript.BlocksOf(reply.Get("content")) {
		r.lastReply.blocks = append(r.lastReply.blocks, block.Raw)
		if block.Get("type").Str == "tool_use" {
			r.callers[block.Get("id").Str] = r.lastReply
		}
	}
	r.Model, r.lastReply.usage = model, reply.Get("usage").Raw
	r.lastReply.records = append(r.lastReply.records, record.Get("uuid").Str)
}

func (r *branchReader) user(record gjson.Result, isSummary bool) {
	if isSummary {
		if r.Compacted = true; r.lastReply != nil {
			return
		}
	}
	r.say(record, record.Get("message.content"), isFromHost(record))
}

func (r *branchReader) say(record, content gjson.Result, byHost bool) {
	var blocks []string
	for _, block := range transcript.BlocksOf(content) {
		id := block.Get("tool_use_id").Str
		switch caller := r.callers[id]; {
		case caller != nil && id != "":
			caller.results, caller.resultRecords = append(caller.results, block.Raw), append(caller.resultRecords, record.Get("uuid").Str)
			delete(r.callers, id)
		case byHost:
			blocks = append(blocks, r.HostBlock(block))
		default:
			blocks = append(blocks, block.Raw)
		}
	}
	if len(blocks) > 0 {
		r.turns = append(r.turns, &logTurn{role: "user", blocks: blocks, records: []string{record.Get("uuid").Str}, written: record.Get("timestamp")})
	}
}

// followQueue follows what the human typed while the agent worked. In versions that write no attachment for it,
// text that is removed from the queue went to the model in mid-turn, and stands nowhere else in the log.
func followQueue(queue *[]gjson.Result, record gjson.Result) (delivered gjson.Result) {
	switch operation := record.Get("operation").Str; {
	case operation == "enqueue":
		*queue = append(*queue, record.Get("content"))
	case operation == "popAll":
		*queue = nil
	case len(*queue) > 0:
		// Versions that give a reason write the attachment next, if the text went to the model at all.
		if operation == "remove" && !record.Get("reason").Exists() {
			delivered = (*queue)[0]
		}
		*queue = (*queue)[1:]
	}
	return delivered
}
