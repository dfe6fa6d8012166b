package launch

import (
	"slices"
	"strings"
)

// Option is where a flag and its value stand among the arguments.
type Option struct {
	Value      string
	Start, End int
}

// OptionsEnd is where flags stop being read as flags.
func (b *Builder) OptionsEnd() int {
	if at := slices.Index(b.Plan.Args, "--"); at >= 0 {
		return at
	}
	return len(b.Plan.Args)
}

// Options finds a flag under any of its names, as "--name value" or "--name=value".
func (b *Builder) Options(names ...string) []Option {
	var found []Option
	args := b.Plan.Args[:b.OptionsEnd()]
	for at, arg := range args {
		name, value, joined := strings.Cut(arg, "=")
		switch {
		case !slices.Contains(names, name):
		case joined:
			found = append(found, Option{value, at, at + 1})
		case at+1 < len(args):
			found = append(found, Option{args[at+1], at, at + 2})
		}
	}
	return found
}

// Flag is the last value given to a flag.
func (b *Builder) Flag(names ...string) string {
	found := b.Options(names...)
	if len(found) == 0 {
		return ""
	}
	return found[len(found)-1].Value
}

// TakeFlag is Flag, and removes it from the arguments.
func (b *Builder) TakeFlag(names ...string) string {
	value := b.Flag(names...)
	for _, found := range slices.Backward(b.Options(names...)) {
		b.Plan.Args = slices.Delete(b.Plan.Args, found.Start, found.End)
	}
	return value
}

func (b *Builder) HasSwitch(names ...string) bool {
	return slices.ContainsFunc(b.Plan.Args[:b.OptionsEnd()], func(arg string) bool { return slices.Contains(names, arg) })
}

func (b *Builder) InsertArgs(at int, args ...string) {
	b.Plan.Args = slices.Insert(b.Plan.Args, at, args...)
}
