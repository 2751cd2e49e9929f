# make builds BUILDS=FOLDER [CHECKS='locks trace times verdicts hangs'] holds machine code against
# users' public builds, which are not part of the repository.
# tests/conformance/builds.py gives the layout.
.PHONY: builds
builds: shared-folder $(BUILD)/aiesim $(BUILD)/tests/conformance/list_locks
	@test -d "$(BUILDS)" || { echo "set BUILDS to the folder that holds the builds" >&2; exit 1; }
	@$(TEST_ENVIRONMENT) python3 -B tests/conformance/builds.py $(SHARED) $(BUILDS) \
		$(BUILD)/tests/conformance/list_locks $(CHECKS)
