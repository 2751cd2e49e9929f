# Shows that the fuzzer finds bugs: each is put into a copy of one of the allocator's files.
.PHONY: mutants
mutants: $(call objects,cli) $(LIBRARY)
	@python3 tests/mutants/run.py $(BUILD)/mutants "$(CC) -std=c11 -D_GNU_SOURCE -I. \
		$(PACKAGE_CFLAGS) $(CFLAGS)" "$(LDFLAGS) $^ $(LIBS)"

# The same for the test that holds skipping against the plain run.
.PHONY: skipping-mutants
skipping-mutants: $(BUILD)/obj/tests/sim/test_skipping.o $(BUILD)/libtests.a $(LIBRARY)
	@python3 -B tests/mutants/skipping.py $(BUILD)/mutants "$(CC) -std=c11 -D_GNU_SOURCE -I. \
		$(PACKAGE_CFLAGS) $(CFLAGS)" "$(LDFLAGS) $^ $(LIBS) -lcmocka"
