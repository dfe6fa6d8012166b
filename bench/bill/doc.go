// Package bill prices replayed tasks under Condenser, under simpler policies and under CliffCompaction.
//
// It runs as a test, since only a test can have a clock of its own: a log's pauses, the cache's lifetime and
// a summary's delay all pass in no time. `make bench-bill` runs it, and docs/figures.md has the method.
package bill
