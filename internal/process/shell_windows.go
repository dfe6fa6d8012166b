package process

import "os"

// Shell is the id of the terminal's shell, for a program that was started from it.
func Shell() int { return os.Getppid() }
