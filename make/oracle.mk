# The engine against its judges in tests/oracle/, on more designs than `make test` takes.
ORACLE_CASES ?= 10000

.PHONY: oracle
oracle: $(BUILD)/tests/oracle/test_nominal $(BUILD)/tests/oracle/test_every_timing
	@$(foreach judge,$^,ORACLE_CASES=$(ORACLE_CASES) $(TEST_ENVIRONMENT) $(judge) &&) true
