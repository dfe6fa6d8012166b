VERSION ?= 0.1.0
GOBUILD = CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X main.version=$(VERSION)"
BINARY = bin/condenser$(shell go env GOEXE)

.DEFAULT_GOAL := build
.PHONY: build test test-go test-race lint lint-go

build:
	$(GOBUILD) -o $(BINARY) ./cmd/condenser

# Each part of the project adds its own steps to test and lint, in mk/.
test: test-go
lint: lint-go

test-go:
	go test ./...

# The binary that these tests start is built with the race detector too.
test-race:
	CONDENSER_CORPUS= go test -race -short -timeout 15m ./...

lint-go:
	golangci-lint run ./...

include $(wildcard mk/*.mk)
