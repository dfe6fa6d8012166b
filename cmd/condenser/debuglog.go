package main

import (
	"fmt"
	"log/slog"
	"os"

	"condenser/internal/outbox"
)

// debugLogVariable names a file for the debug log. As a variable it also reaches the sidecars that editors start.
const debugLogVariable = "CONDENSER_DEBUG_LOG"

// startDebugLog appends each decision to the file that the user named, if any. Several processes may share it.
func startDebugLog() (stop func(), err error) {
	path := os.Getenv(debugLogVariable)
	if path == "" {
		return func() {}, nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, fmt.Errorf("the debug log can't be written (%w): set %s to a file in a folder that exists", err, debugLogVariable)
	}
	// Decisions are logged under locks, and the file may be a pipe that nobody reads.
	queue := outbox.New(file)
	slog.SetDefault(slog.New(slog.NewTextHandler(queue, &slog.HandlerOptions{Level: slog.LevelDebug})).With("pid", os.Getpid()))
	return func() {
		queue.Flush()
		file.Close()
	}, nil
}
