PLUGIN_DEPS = plugins/dev/node_modules/.package-lock.json

.PHONY: lint-plugins

lint: lint-plugins

$(PLUGIN_DEPS): plugins/dev/package-lock.json
	cd plugins/dev && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error

lint-plugins: $(PLUGIN_DEPS)
	cd plugins && dev/node_modules/.bin/tsc -p dev && dev/node_modules/.bin/eslint -c dev/eslint.config.mjs .

.PHONY: test-client

test: test-client

test-client: build $(PLUGIN_DEPS)
	plugins/dev/test.sh client
