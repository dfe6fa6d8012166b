OPENCLAW_DEPS = openclaw-plugin/node_modules/.package-lock.json

.PHONY: test-openclaw lint-openclaw e2e-openclaw

test: test-openclaw
lint: lint-openclaw

$(OPENCLAW_DEPS): openclaw-plugin/package-lock.json
	cd openclaw-plugin && npm ci --ignore-scripts

test-openclaw: build $(OPENCLAW_DEPS)
	cd openclaw-plugin && npm test

lint-openclaw: $(OPENCLAW_DEPS)
	cd openclaw-plugin && npm run lint

e2e-openclaw: build $(OPENCLAW_DEPS)
	openclaw-plugin/e2e/run.sh
