.PHONY: bench bench-sidecar

bench: bench-sidecar bench-count

# Start, turn, condense and search through the built binary, each beside its baseline.
bench-sidecar:
	go test -run '^$$' -bench 'Start|TurnAt150k' -benchtime 40x ./rpc
	go test -run '^$$' -bench 'CondenseAndSearch|CrossingTurn' -benchtime 3x ./rpc
