.PHONY: e2e-agents e2e-agents-newest bench-gateway

e2e-agents:
	sh scripts/e2e-agents.sh

e2e-agents-newest:
	sh scripts/e2e-agents.sh newest

bench: bench-gateway

# The delay that the gateway adds before a reply's first byte, and what long and large histories cost it.
bench-gateway:
	go test -run '^$$' -bench 'FirstByte|LongHistory' -benchtime 30x ./gateway
	go test -run '^$$' -bench LargestBody -benchtime 1x ./gateway
