// Package plugins holds the plugins' files, for `condenser enable` to copy out of the binary.
package plugins

import "embed"

// Files has what the agents load, laid out as in this folder. The patterns leave out dev, node_modules and tests.
//
//go:embed [^dn]*/*.ts [^dn]*/*.json openclaw/index.js openclaw/src/*.ts codex/.agents codex/.codex-plugin
var Files embed.FS
