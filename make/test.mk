# Each tests/**/test_*.c is one cmocka program. Other sources under tests/ are shared by them all,
# but for the folders that hold programs of their own.
TEST_PROGRAM_FOLDERS := tests/conformance/% tests/bench/% tests/parsers/% tests/viz/%
TEST_SOURCES := $(filter-out $(TEST_PROGRAM_FOLDERS),$(call sources,tests))
TEST_MAINS := $(foreach file,$(TEST_SOURCES),$(if $(filter test_%,$(notdir $(file))),$(file)))
TEST_PROGRAMS := $(TEST_MAINS:%.c=$(BUILD)/%)
TEST_SUPPORT := $(BUILD)/libtests.a
TEST_ENVIRONMENT := AIESIM=$(abspath $(BUILD)/aiesim) G_SLICE=always-malloc

$(TEST_SUPPORT): $(patsubst %.c,$(BUILD)/obj/%.o,$(filter-out $(TEST_MAINS),$(TEST_SOURCES)))
	@rm -f $@
	@$(AR) rcs $@ $^

$(BUILD)/tests/%: $(BUILD)/obj/tests/%.o $(TEST_SUPPORT) $(LIBRARY)
	@mkdir -p $(@D)
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -lcmocka -o $@

# One suite: make run/tests/model/test_registers
run/%: $(BUILD)/% $(BUILD)/aiesim
	@$(TEST_ENVIRONMENT) $< >$<.log 2>&1 || { grep -v '^\[ *\(RUN\|OK\) *\]' $<.log; exit 1; }
	@echo "ok $* ($$(grep -c '^\[ *OK *\]' $<.log) tests)"

.PHONY: test
test: $(TEST_MAINS:%.c=run/%) test-docs
	@echo "$$(cat $(TEST_PROGRAMS:=.log) | grep -c '^\[ *OK *\]') passed, 0 failed"

.PHONY: test-docs update-docs coverage
DOCUMENTS := README.md CHANGELOG.md $(wildcard docs/*.md)
test-docs: all python
	@$(TEST_ENVIRONMENT) $(PYTHON_ENVIRONMENT) python3 tests/tools/run_docs.py $(DOCUMENTS)

update-docs: all python
	@$(BUILD)/aiesim keys --markdown >docs/keys.md
	@$(TEST_ENVIRONMENT) $(PYTHON_ENVIRONMENT) python3 tests/tools/run_docs.py --update $(DOCUMENTS)

coverage:
	@find build/coverage -name '*.gcda' -delete 2>/dev/null || true
	@$(MAKE) VARIANT=coverage test
	@python3 tests/tools/coverage.py build/coverage/obj
