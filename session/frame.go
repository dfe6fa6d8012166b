package session

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"hash/maphash"
	"strings"

	"condenser/internal/llm"
	"condenser/internal/tokens"
	"condenser/internal/wire"
	"condenser/session/store"
)

// frameMemo is the last system prompt and tools that were given, hashed, and what they came to.
type frameMemo struct {
	system, tools uint64
	summary       frameSummary
}

// takeFrame stores the parts that are given. An agent resends them with every request, so the same ones are not read twice.
func (t *task) takeFrame(tx *store.Tx, given frame) error {
	known := t.head.Frame
	memo := frameMemo{maphash.Bytes(hashSeed, given.System), maphash.Bytes(hashSeed, given.Tools), known}
	if memo == t.lastFrame {
		return nil
	}
	var stored frame
	tx.Decode(store.Frames, 0, &stored)
	if given.System != nil {
		stored.System = given.System
	}
	if given.Tools != nil {
		stored.Tools = given.Tools
	}
	memo.summary = stored.summarize(known)
	t.head.Frame, t.lastFrame = memo.summary, memo
	if memo.summary == known {
		return nil
	}
	return tx.Encode(store.Frames, 0, stored)
}

// toolOverhead stands for the punctuation with which a provider writes each line of a tool's schema.
const toolOverhead = 1

// summarize counts the frame, unless it reads the same as the known one.
func (f frame) summarize(known frameSummary) frameSummary {
	loaded := llm.LoadedTools(string(f.Tools))
	system, tools := wire.Flatten(string(f.System)), wire.Flatten(loaded)
	summary := frameSummary{Marks: wire.CacheMarks(f.System) + wire.CacheMarks(f.Tools), Recall: bytes.Contains(f.Tools, []byte(ReadTool))}
	if len(loaded) != len(f.Tools) {
		summary.Deferred, summary.DeferredEach = fmt.Sprintf("%.8x", sha256.Sum256(f.Tools)), known.DeferredEach
	}
	if summary.Deferred != known.Deferred {
		summary.DeferredEach = meanDeferred(string(f.Tools), tools)
	}
	if system+tools != "" {
		summary.Digest = fmt.Sprintf("%.8x", sha256.Sum256([]byte(system+"\x00"+tools)))
	}
	summary.System, summary.Tools = known.System, known.Tools
	if summary.Digest != known.Digest {
		summary.System, summary.Tools = tokens.Count(system), tokens.Count(tools)+toolOverhead*strings.Count(tools, "\n")
	}
	return summary
}
