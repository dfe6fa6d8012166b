PLATFORMS ?= linux-amd64 linux-arm64 darwin-amd64 darwin-arm64 windows-amd64 windows-arm64

.PHONY: dist check-dist lint-npm lint-workflows

lint: lint-npm

# Without its "./", npm takes the path for a repository on GitHub.
dist: vscode-client/node_modules/.package-lock.json
	go run ./scripts/dist -version $(VERSION) $(PLATFORMS)
	@echo "To install this machine's: npm install -g ./dist/condenser-$(VERSION)-$$(node -p 'process.platform + "-" + process.arch').tgz"

check-dist:
	sh scripts/check-dist.sh $(VERSION)

lint-npm: vscode-client/node_modules/.package-lock.json
	vscode-client/node_modules/.bin/eslint --config vscode-client/eslint.config.mjs scripts/npm
	vscode-client/node_modules/.bin/tsc -p scripts/npm

lint-workflows:
	actionlint
