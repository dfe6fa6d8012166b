package rpc_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"path/filepath"

	"condenser/session/archive"
)

func (a *agent) file() string { return archive.Folder(a.DataDir).File(a.id).Path() }

// restore lays a packed task file into the agent's data folder, in one step: a running sidecar would take half a file for a damaged one.
func (a *agent) restore(fixture string) {
	packed := must(os.ReadFile(filepath.Join("testdata", fixture)))
	check(a.t, os.MkdirAll(filepath.Dir(a.file()), 0o700))
	unpacked := filepath.Join(a.DataDir, "unpacked")
	check(a.t, os.WriteFile(unpacked, must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(packed))))), 0o600))
	check(a.t, os.Rename(unpacked, a.file()))
}
