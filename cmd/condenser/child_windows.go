package main

import (
	"errors"
	"log/slog"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// runChild runs the agent on our console, which gives Ctrl+C and its own closing to both of us.
func runChild(child *exec.Cmd) (ending, error) {
	signal.Notify(make(chan os.Signal, 1), os.Interrupt, syscall.SIGTERM)
	release, err := endChildrenWithUs()
	if err != nil {
		slog.Debug("the agent will outlive this process if that is killed", "error", err)
	} else {
		defer release()
	}
	err = child.Run()
	var exited *exec.ExitError
	if errors.As(err, &exited) {
		return ending{status: exited.ExitCode()}, nil
	}
	return ending{}, err
}

// endChildrenWithUs has Windows end the processes that we start, and theirs, when this one is killed.
// After release, those that the agent has left running stay.
func endChildrenWithUs() (release func(), err error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	setLimits := func(flags uint32) error {
		var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
		limits.BasicLimitInformation.LimitFlags = flags | windows.JOB_OBJECT_LIMIT_BREAKAWAY_OK
		_, err := windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
		return err
	}
	if err := setLimits(windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE); err != nil {
		return nil, err
	}
	return func() { _ = setLimits(0) }, windows.AssignProcessToJobObject(job, windows.CurrentProcess())
}

func (ending) repeat() {}
