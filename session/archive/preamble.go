package archive

import (
	"crypto/sha256"
	"fmt"
	"hash/maphash"
	"strings"

	"condenser/internal/chat"
	"condenser/internal/tokens"
	"condenser/internal/wire"
	"condenser/session/archive/internal/store"
)

// toolOverhead stands for the punctuation with which a provider writes each line of a tool's schema.
const toolOverhead = 1

// preambleMemo is the last system prompt and tools that were given, hashed, and what they came to.
type preambleMemo struct {
	system, tools uint64
	size          PreambleSize
}

// SetPreamble stores the parts that are not nil. An agent resends them with every request, so the same ones are not read twice.
func (c *Change) SetPreamble(given Preamble) {
	known := c.next.head.Preamble
	memo := preambleMemo{maphash.Bytes(hashSeed, given.System), maphash.Bytes(hashSeed, given.Tools), known}
	if memo == c.task.preamble {
		return
	}
	var stored Preamble
	c.tx.Decode(store.Frames, 0, &stored)
	if given.System != nil {
		stored.System = given.System
	}
	if given.Tools != nil {
		stored.Tools = given.Tools
	}
	memo.size = stored.measure(known)
	c.next.head.Preamble, c.task.preamble = memo.size, memo
	if memo.size != known {
		c.tx.Encode(store.Frames, 0, stored)
		c.isStale = true
	}
}

// measure counts the preamble, unless it reads the same as the known one.
func (p Preamble) measure(known PreambleSize) PreambleSize {
	loaded, deferred := wire.LoadedTools(string(p.Tools))
	system, tools := wire.Flatten(string(p.System)), wire.Flatten(loaded)
	size := PreambleSize{Marks: wire.CacheMarks(p.System) + wire.CacheMarks(p.Tools), System: known.System, Tools: known.Tools}
	if deferred > 0 {
		size.Deferred, size.DeferredEach = fmt.Sprintf("%.8x", sha256.Sum256(p.Tools)), known.DeferredEach
	}
	if deferred > 0 && size.Deferred != known.Deferred {
		size.DeferredEach = (tokens.Count(wire.Flatten(string(p.Tools))) - tokens.Count(tools)) / deferred
	}
	if system+tools != "" {
		size.Digest = fmt.Sprintf("%.8x", sha256.Sum256([]byte(system+"\x00"+tools)))
	}
	if size.Digest != known.Digest {
		size.System, size.Tools = tokens.Count(system), tokens.Count(tools)+toolOverhead*strings.Count(tools, "\n")
	}
	return size
}

// loadedBy is the size of the deferred tools that some messages load. They stay loaded, and so can't be condensed.
func (p PreambleSize) loadedBy(messages []*chat.Message) int {
	if p.DeferredEach == 0 {
		return 0
	}
	loaded := map[string]bool{}
	for _, message := range messages {
		for _, name := range wire.ReferencedTools(message.Raw) {
			loaded[name] = true
		}
	}
	return len(loaded) * p.DeferredEach
}
