# Checks against the corpora in $(SHARED), which is not part of the repository.
# One of them: make conformance-TOPIC, for tests/conformance/check_TOPIC.py or .c.
CHECK_SCRIPTS := $(wildcard tests/conformance/check_*.py)
CHECK_SOURCES := $(wildcard tests/conformance/check_*.c)
check_goals = $(patsubst tests/conformance/check_%,conformance-%,$(basename $(1)))
CHECK_GOALS := $(sort $(call check_goals,$(CHECK_SCRIPTS) $(CHECK_SOURCES)))

.PHONY: conformance update-verdicts shared-folder $(CHECK_GOALS)
conformance: shared-folder all $(CHECK_SOURCES:%.c=$(BUILD)/%)
	@$(MAKE) --keep-going --output-sync=target $(CHECK_GOALS)

update-verdicts: shared-folder $(BUILD)/aiesim
	@$(TEST_ENVIRONMENT) python3 tests/conformance/check_pinned.py $(SHARED) --update

shared-folder:
	@test -d $(SHARED)/golden || { echo "no corpora in $(SHARED); set SHARED=FOLDER" >&2; exit 1; }

$(call check_goals,$(CHECK_SCRIPTS)): conformance-%: shared-folder $(BUILD)/aiesim
	@echo "== $*"
	@$(TEST_ENVIRONMENT) $(PYTHON_ENVIRONMENT) python3 tests/conformance/check_$*.py $(SHARED)

$(call check_goals,$(CHECK_SOURCES)): conformance-%: shared-folder $(BUILD)/tests/conformance/check_%
	@echo "== $*"
	@$(TEST_ENVIRONMENT) $(BUILD)/tests/conformance/check_$* $(SHARED)
