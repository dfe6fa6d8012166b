package chat

import (
	"crypto/sha256"
	"fmt"
	"strings"
)

// Identity tells messages apart by what they say.
type Identity [16]byte

// Identity hashes the message's own blocks, so nothing that an agent's profile learns can change it. Cache marks,
// reasoning, key order and the spelling of content as a string or as blocks make no difference.
// Stored tasks keep these hashes, so changing them needs a migration.
func (m *Message) Identity() Identity {
	hash := sha256.New()
	fmt.Fprint(hash, m.Role)
	if m.OnlyReasoning() {
		fmt.Fprint(hash, Flatten(string(m.Raw)))
	}
	for _, block := range m.Blocks {
		text := strings.TrimSpace(block.Text)
		if block.Kind == Reasoning || (block.Kind == Text && text == "") {
			continue
		}
		fmt.Fprintf(hash, "\x00%d %q %s %d ", block.Kind, block.ID, block.Digest, len(text))
		if block.Kind == Call {
			fmt.Fprint(hash, block.Tool, " ")
		}
		hash.Write([]byte(text))
	}
	return Identity(hash.Sum(nil))
}
