# make bench [BENCH='SECTION... OPTION...']. update-benchmarks also rewrites docs/benchmarks.md.
BENCH_PROGRAMS := $(patsubst tests/%.c,$(BUILD)/%,$(wildcard tests/bench/*.c))

$(BENCH_PROGRAMS): $(BUILD)/%: tests/%.c
	@mkdir -p $(@D)
	@$(CC) $(SOURCE_FLAGS) -O2 $< -o $@

.PHONY: bench update-benchmarks
bench: all python $(BENCH_PROGRAMS)
	@python3 -B tests/bench/bench.py --build $(BUILD) --shared $(SHARED) $(BENCH)

update-benchmarks:
	@$(MAKE) bench BENCH='--update docs/benchmarks.md $(BENCH)'
