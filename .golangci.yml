version: "2"
run:
  allow-parallel-runners: true
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, forbidigo, gocritic, misspell, nolintlint, unconvert, unparam]
  settings:
    # The layers of docs/architecture.md. Tests may import from above.
    depguard:
      rules:
        gateway:
          list-mode: lax
          files: ["${base-path}/gateway/**", "!$test"]
          deny: [{ pkg: condenser/rpc, desc: "rpc starts gateways, and not the reverse" }]
        session:
          list-mode: lax
          files: ["${base-path}/session/**", "!$test"]
          allow: [condenser/session, condenser/condense, condenser/experiments, condenser/internal]
          deny: [{ pkg: condenser/, desc: "session knows no front end" }]
        session-parts:
          list-mode: lax
          files: ["${base-path}/session/*/**", "!${base-path}/session/hosting/**", "!$test"]
          deny: [{ pkg: condenser/session$, desc: "a part works through its own small interface" }]
        archive:
          list-mode: lax
          files: ["${base-path}/session/archive/**", "!$test"]
          allow: [condenser/session/archive]
          deny: [{ pkg: condenser/session/, desc: "archive lies under the other parts" }]
        beside-archive:
          list-mode: lax
          files: ["${base-path}/session/budget/**", "${base-path}/session/match/**", "${base-path}/session/recall/**", "${base-path}/session/summary/**", "!$test"]
          allow: [condenser/session/archive, condenser/session/recall/search]
          deny: [{ pkg: condenser/session/, desc: "only session joins the parts" }]
        budget:
          list-mode: lax
          files: ["${base-path}/session/budget/**", "!$test"]
          deny: [{ pkg: os, desc: "budget is pure" }, { pkg: sync, desc: "budget is pure" }]
        condense:
          list-mode: lax
          files: ["${base-path}/condense/**", "!$test"]
          allow: [condenser/condense, condenser/internal/chat, condenser/internal/tokens]
          deny: [{ pkg: condenser/, desc: "condense knows no agent, format or store" }]
        internal:
          list-mode: lax
          files: ["${base-path}/internal/**", "${base-path}/experiments/**", "!$test"]
          allow: [condenser/internal]
          deny: [{ pkg: condenser/, desc: "no import runs upward" }]
        agents:
          list-mode: lax
          files: ["${base-path}/internal/agent/**", "!${base-path}/internal/agent/logs/**", "!$test"]
          deny: [{ pkg: condenser/internal/wire, desc: "formats and providers lie above the agents" }, { pkg: condenser/internal/llm, desc: "formats and providers lie above the agents" }]
        one-agent:
          list-mode: lax
          files: ["${base-path}/**", "!${base-path}/internal/agent/*/**", "!${base-path}/internal/agent/registry.go", "!$test"]
          allow: [condenser/internal/agent/launch, condenser/internal/agent/logs, condenser/internal/agent/profile, condenser/internal/agent/transcript]
          deny: [{ pkg: condenser/internal/agent/, desc: "only the registry names an agent" }]
        oracle:
          list-mode: lax
          files: ["${base-path}/internal/llm/llmtest/**", "!$test"]
          deny: [{ pkg: condenser/internal/wire, desc: "the stand-in provider must judge wire independently" }]
        lsp:
          list-mode: lax
          files: ["${base-path}/**", "!${base-path}/rpc/**", "!$test"]
          deny: [{ pkg: go.lsp.dev, desc: "only rpc knows LSP" }]
        bbolt:
          list-mode: lax
          files: ["${base-path}/**", "!${base-path}/session/archive/**", "!$test"]
          deny: [{ pkg: go.etcd.io/bbolt, desc: "only archive opens a task file" }]
    forbidigo:
      forbid: [{ pattern: ^os\.Rename$, msg: "on Windows it fails while the file is read: use internal/wholefile" }]
    misspell:
      ignore-rules: [mosquitto]
  exclusions:
    presets: [std-error-handling]
    paths: [node_modules]
    rules: [{ path: _test\.go, linters: [forbidigo] }]
formatters:
  enable: [gofmt]
