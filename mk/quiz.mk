.PHONY: quiz

# What a reader can answer from a condensed context, beside a plain summary. It calls a model: see docs/figures.md.
quiz: build
	go run ./bench/quiz -condenser $(BINARY) $(QUIZ_FLAGS) $(LOGS)
