# bench/README.md has the method and the current figures. BENCH holds options: see bench/run.py --help.

GENERATOR := $(BUILD)/bench/generate

.PHONY: bench
bench: $(PROGRAM) $(GENERATOR) ## time umscope against DuckDB, nvprof and nsys if on PATH, and up to 50 million rows
	@PYTHONDONTWRITEBYTECODE=1 python3 bench/run.py $^ --scratch $(BUILD)/bench $(BENCH)

$(GENERATOR): $(BUILD)/obj/bench/generate.o
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) $(ALL_LDFLAGS) -o $@ $<
