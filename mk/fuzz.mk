# How long each target is fuzzed, how long one input may take, and which targets are run.
FUZZTIME ?= 1m
FUZZLIMIT ?= 5s
FUZZ ?= Fuzz

.PHONY: fuzz

# Go fuzzes one target at a time. It saves an input that fails under the package's testdata/fuzz.
fuzz:
	@git grep -o '^func Fuzz[A-Za-z]*' -- '*_test.go' | grep -E -e '$(FUZZ)' | while IFS=': ' read -r file _ target; do \
		echo "$$target in $$file"; \
		CONDENSER_FUZZ_LIMIT=$(FUZZLIMIT) go test -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 0 -parallel 1 "./$${file%/*}" || exit; \
	done
