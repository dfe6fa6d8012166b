.PHONY: e2e-agents e2e-agents-newest bench-gateway bench-plugins

e2e-agents:
	sh scripts/e2e-agents.sh

e2e-agents-newest:
	sh scripts/e2e-agents.sh newest

# What each plugin adds to its real agent's start, to a step and to a compaction.
bench-plugins:
	CONDENSER_BENCH=1 sh scripts/e2e-agents.sh -test.run SpeedOfThePlugins

bench: bench-gateway

# The delay that the gateway adds before a reply's first byte, and what long and large histories cost it.
bench-gateway:
	go test -run '^$$' -bench 'FirstByte|LongHistory' -benchtime 30x ./gateway
	go test -run '^$$' -bench LargestBody -benchtime 1x ./gateway
