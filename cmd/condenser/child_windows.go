package main

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"
)

// runChild runs the agent on our console, which gives Ctrl+C to both of us.
func runChild(child *exec.Cmd) (ending, error) {
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	defer signal.Stop(interrupts)
	err := child.Run()
	var exited *exec.ExitError
	if errors.As(err, &exited) {
		return ending{status: exited.ExitCode()}, nil
	}
	return ending{}, err
}

func (ending) repeat() {}
