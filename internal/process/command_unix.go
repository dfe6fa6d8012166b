//go:build unix

package process

import (
	"context"
	"os/exec"
)

// Command is exec.CommandContext for a program that the user installed, such as an agent. Only Windows needs more.
func Command(ctx context.Context, program string, args ...string) *exec.Cmd {
	return exec.CommandContext(ctx, program, args...)
}
