# Shows that the fuzzer finds bugs: each is put into a copy of one of the allocator's files.
.PHONY: mutants
mutants: $(call objects,cli) $(LIBRARY)
	@python3 tests/mutants/run.py $(BUILD)/mutants "$(CC) -std=c11 -D_GNU_SOURCE -I. \
		$(PACKAGE_CFLAGS) $(CFLAGS)" "$(LDFLAGS) $^ $(LIBS)"
