CLIFF = $(abspath $(or $(CONDENSER_HOSTS),.cache/hosts))/cliff/bin/cliff

.PHONY: bench-bill

bench: bench-bill

# The bill of the logs under CONDENSER_CORPUS, or of the demo's task, and then each proxy's delay, CPU and memory.
bench-bill: build $(CLIFF)
	cd bench/bill && go test -run 'TestBill|TestOverhead' -timeout 1h -report -cliff $(CLIFF) -condenser $(abspath $(BINARY)) $(BILL_FLAGS)

$(CLIFF):
	python3 -m venv $(dir $(CLIFF))..
	$(dir $(CLIFF))pip install --quiet cliffcompaction==0.1.0
