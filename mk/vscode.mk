VSIX = dist/condenser.vsix
VSCODE_DEPS = vscode-client/node_modules/.package-lock.json
# The editor's command line: code, code-insiders, codium or code-server.
CODE ?= code

.PHONY: vsix install e2e-vscode test-vscode lint-vscode

test: test-vscode
lint: lint-vscode

$(VSCODE_DEPS): vscode-client/package-lock.json
	cd vscode-client && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error

vsix: build $(VSCODE_DEPS)
	node vscode-client/scripts/package.mjs --binary $(BINARY) --version $(VERSION) --out $(VSIX)

install: vsix
	@command -v $(firstword $(CODE)) >/dev/null || { echo "'$(CODE)' is not on PATH. Run 'make install CODE=<your editor's command>', or pick $(VSIX) in 'Extensions: Install from VSIX...'." >&2; exit 1; }
	$(CODE) --install-extension $(VSIX) --force

e2e-vscode: vsix
	sh vscode-client/e2e/run.sh

test-vscode: $(VSCODE_DEPS)
	cd vscode-client && npm run --silent test

lint-vscode: $(VSCODE_DEPS)
	cd vscode-client && npm run --silent lint
