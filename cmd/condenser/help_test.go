package main

import "testing"

func TestEveryCommandInTheHelpHasAPurpose(t *testing.T) {
	for _, command := range newRootCommand().Commands() {
		if command.GroupID == "" && !command.Hidden {
			t.Errorf("%s is under no heading: add it to a group in commands.go", command.Name())
		}
	}
}
