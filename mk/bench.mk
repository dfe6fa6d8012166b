.PHONY: bench-report bench bench-sidecar

bench: bench-sidecar bench-count bench-report

# `condenser report` on about 230 MB of generated logs, as a hundred files and as one.
bench-report:
	go test -run '^$$' -bench Report -benchtime 1x ./cmd/condenser

# Start, turn, condense and search through the built binary, each beside its baseline.
bench-sidecar:
	go test -run '^$$' -bench 'Start|TurnAt150k' -benchtime 40x ./rpc
	go test -run '^$$' -bench 'CondenseAndSearch|CrossingTurn' -benchtime 3x ./rpc
