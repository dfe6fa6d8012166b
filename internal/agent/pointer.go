package agent

import (
	"strings"

	"condenser/internal/chat"
)

// A host that believes an answer to be in the context may give a pointer to it in its place.

// longestPointer is in bytes. It leaves room for the reminders that a host adds to a result.
const longestPointer = 1000

var (
	skillPointer  = pattern(`^(?:<system-reminder>\s*)?Skill /?(\S+) is already loaded`)
	resultPointer = pattern(`^(?:<system-reminder>\s*)?(?:This file is already in your context|(?:Wasted call\W+f|F)ile unchanged since (?:your )?last [Rr]ead)`)
)

// Pointer is a host's answer that says "as above".
type Pointer struct {
	// Skill names a skill that is said to be loaded. Without one, CallID is a call that is said to have been answered before.
	Skill, CallID string
}

// PointersIn lists a message's pointers.
func PointersIn(message *chat.Message) (pointers []Pointer) {
	for _, block := range message.Blocks {
		if message.Role != chat.User || len(block.Text) > longestPointer || !containsAny(block.Text, "already", "unchanged") {
			continue
		}
		if found := skillPointer().FindStringSubmatch(block.Text); found != nil {
			pointers = append(pointers, Pointer{Skill: found[1]})
		} else if block.Kind == chat.Result && resultPointer().MatchString(block.Text) {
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
		meaning, _ := hostOpenings.find(line)
		isInFolder := meaning == skill && (strings.HasSuffix(line, "/"+folder) || strings.HasSuffix(line, `\`+folder))
		isRemark := skillPointer().MatchString(line) || strings.HasPrefix(line, "(") || strings.HasPrefix(line, "<system-reminder>")
		if block.Kind == chat.Text && (isInFolder || (launched && !isRemark)) {
			return block.Text
		}
		launched = launched || (block.Kind == chat.Result && line == "Launching skill: "+name)
	}
	return ""
}
