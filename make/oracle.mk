# The engine against its judges in tests/oracle/, on more designs than `make test` takes.
ORACLE_CASES ?= 10000

.PHONY: oracle
oracle: $(addprefix $(BUILD)/tests/oracle/test_,nominal every_timing bounds)
	@$(foreach judge,$^,ORACLE_CASES=$(ORACLE_CASES) $(TEST_ENVIRONMENT) $(judge) &&) true
