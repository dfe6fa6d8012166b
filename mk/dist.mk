PLATFORMS ?= linux-amd64 linux-arm64 darwin-amd64 darwin-arm64 windows-amd64 windows-arm64

.PHONY: dist check-dist

dist: vscode-client/node_modules/.package-lock.json
	go run ./scripts/dist -version $(VERSION) $(PLATFORMS)

check-dist:
	sh scripts/check-dist.sh $(VERSION)
