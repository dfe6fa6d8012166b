.PHONY: bench-count lint-bench

lint: lint-bench

# Counting beside plain tiktoken-go, then npm's tokenizers on the same text.
bench-count: bench/npm/node_modules/.package-lock.json
	go test -run '^$$' -bench . ./internal/tokens
	node bench/npm/count.mjs

lint-bench: bench/npm/node_modules/.package-lock.json vscode-client/node_modules/.package-lock.json
	vscode-client/node_modules/.bin/eslint --config vscode-client/eslint.config.mjs bench/npm
	vscode-client/node_modules/.bin/tsc -p bench/npm

bench/npm/node_modules/.package-lock.json: bench/npm/package-lock.json
	cd bench/npm && npm ci --ignore-scripts
