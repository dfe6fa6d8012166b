package agent

import (
	"strings"

	"condenser/internal/agent/profile"
	"condenser/internal/chat"
)

// When a host believes that a result or a skill is still in the context, it may answer a call with a pointer to it.

// longestPointer is in bytes. It leaves room for the reminders that a host adds to a result.
const longestPointer = 1000

// Pointer is a host's answer that says "as above".
type Pointer struct {
	// Skill names a skill that is said to be loaded. Without one, CallID is a call that is said to have been answered before.
	Skill, CallID string
}

// PointersIn lists a message's pointers.
func PointersIn(message *chat.Message) (pointers []Pointer) {
	for _, block := range message.Blocks {
		if message.Role != chat.User || len(block.Text) > longestPointer {
			continue
		}
		if skill := anyAgent.find(profile.SkillPointers, block.Text); skill != "" {
			pointers = append(pointers, Pointer{Skill: skill})
		} else if block.Kind == chat.Result && anyAgent.find(profile.ResultPointers, block.Text) != "" {
			pointers = append(pointers, Pointer{CallID: block.ID})
		}
	}
	return pointers
}

// SkillIn returns the instructions of a skill, if the message is one that loaded it.
func SkillIn(message *chat.Message, name string) string {
	// A plugin's skill is called plugin:name, and lies in a folder of the name alone.
	folder := name[strings.LastIndexByte(name, ':')+1:]
	launched := false
	for _, block := range message.Blocks {
		line := strings.TrimSpace(firstLine(block.Text))
		meaning, _ := anyAgent.openings.find(line)
		isInFolder := meaning.Topic == chat.SkillKey && (strings.HasSuffix(line, "/"+folder) || strings.HasSuffix(line, `\`+folder))
		isRemark := anyAgent.find(profile.SkillPointers, line) != "" || strings.HasPrefix(line, "(") || strings.HasPrefix(line, "<system-reminder>")
		if block.Kind == chat.Text && (isInFolder || (launched && !isRemark)) {
			return block.Text
		}
		launched = launched || (block.Kind == chat.Result && anyAgent.find(profile.SkillLaunches, line) == name)
	}
	return ""
}
