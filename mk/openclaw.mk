.PHONY: test-openclaw e2e-openclaw

test: test-openclaw

test-openclaw: build plugins/dev/node_modules/.package-lock.json
	plugins/dev/test.sh openclaw

e2e-openclaw: build plugins/dev/node_modules/.package-lock.json
	plugins/openclaw/e2e/run.sh
