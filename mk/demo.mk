.PHONY: demo

# Replays FILE, or a task made from this checkout's own files. The builtin summarizer needs no key and no network.
demo: build
ifdef FILE
	@$(BINARY) replay --summarizer builtin $(if $(WINDOW),--window $(WINDOW)) "$(patsubst ~/%,$(HOME)/%,$(FILE))"
else
	@go run ./scripts/sample > bin/sample.json
	@$(BINARY) replay --summarizer builtin --window $(or $(WINDOW),200000) bin/sample.json
endif
