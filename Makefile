VERSION ?= $(shell sed -n 's/.*"version": "\(.*\)".*/\1/p' package.json)
# The same for building, testing and linting, so that each package is compiled once.
export CGO_ENABLED = 0
export GOFLAGS += -trimpath
GOBUILD = go build -ldflags "-s -w -X main.version=$(VERSION)"
BINARY = bin/condenser$(shell go env GOEXE)

.DEFAULT_GOAL := build
.PHONY: build test test-go test-long test-race lint lint-go

build:
	$(GOBUILD) -o $(BINARY) ./cmd/condenser

# Each part of the project adds its own steps to test and lint, in mk/.
test: test-go
lint: lint-go

test-go:
	go test -timeout 20m ./...

# The property test of the promises, on seeds that it has not had before. A failure prints its seed.
CHECKS ?= 500
test-long:
	go test -count 1 -timeout 60m -run TestNothingIsLost ./rpc -args -rapid.checks $(CHECKS) -rapid.seed $$(date +%s)

# The packages that start goroutines. The binary that their tests start has the race detector too.
test-race:
	CGO_ENABLED=1 CONDENSER_CORPUS= go test -race -short -timeout 20m ./rpc/... ./cmd/... ./session/... ./gateway ./internal/llm/... ./internal/tokens

lint-go:
	golangci-lint run ./...

include $(wildcard mk/*.mk)
