//go:build unix

package process

import "golang.org/x/sys/unix"

// Shell is the id of the process that this one's terminal was opened with, which leads its session.
func Shell() int {
	id, _ := unix.Getsid(0)
	return id
}
