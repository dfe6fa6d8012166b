.PHONY: test-live

LIVE_HOSTS = $(abspath $(or $(CONDENSER_HOSTS),.cache/hosts))

# A summary and an overflow against a real llama.cpp server. It downloads that and a model, so `test` leaves it out.
test-live:
	session/summary/testdata/live/install.sh "$(LIVE_HOSTS)"
	LLAMA_SERVER="$${LLAMA_SERVER:-$(LIVE_HOSTS)/llama/bin/llama-server}" \
	LLAMA_MODEL="$${LLAMA_MODEL:-$(LIVE_HOSTS)/smollm2.gguf}" \
	nice go test -tags live -count=1 -timeout 30m -v -run '^TestLive' ./session/summary
