package main

import (
	"fmt"
	"io"
	"os"
	"testing"

	"golang.org/x/sys/unix"

	"condenser/rpc/rpctest"
)

func TestReportShowsItsProgressOnATerminalAndErasesIt(t *testing.T) {
	screen, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		t.Skip("this machine has no terminals:", err)
	}
	defer screen.Close()
	number, _ := unix.IoctlGetInt(int(screen.Fd()), unix.TIOCGPTN) // a failure shows when it is opened
	_ = unix.IoctlSetPointerInt(int(screen.Fd()), unix.TIOCSPTLCK, 0)
	_ = unix.IoctlSetWinsize(int(screen.Fd()), unix.TIOCSWINSZ, &unix.Winsize{Row: 24, Col: 80})
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		t.Fatal(err)
	}
	folder, _ := saveManyLogs(t, 3, 5, 0)
	command := rpctest.Command(t, "report", folder)
	command.Stderr = terminal
	table, err := command.Output()
	terminal.Close()
	if err != nil {
		t.Fatal(err)
	}
	shown, _ := io.ReadAll(screen) // it ends with an error once the other side is closed
	matches(t, string(shown), `Reading \d+ kB of logs: \d+%`, "\r\x1b\\[K$")
	matches(t, string(table), `^Cost: `)
}
