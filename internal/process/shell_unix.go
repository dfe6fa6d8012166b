//go:build unix

package process

import (
	"os"

	"golang.org/x/sys/unix"
)

// Shell is the id of the process that this one's terminal was opened with, which leads its session.
// It goes by the parent's session, since an agent may give a plugin's process one of its own.
func Shell() int {
	id, _ := unix.Getsid(os.Getppid())
	return id
}
