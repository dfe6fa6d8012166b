.PHONY: bench-count

# Counting beside plain tiktoken-go, then npm's tokenizers on the same text.
bench-count: bench/npm/node_modules/.package-lock.json
	go test -run '^$$' -bench . ./internal/tokens
	node bench/npm/count.mjs

bench/npm/node_modules/.package-lock.json: bench/npm/package-lock.json
	cd bench/npm && npm ci --ignore-scripts
