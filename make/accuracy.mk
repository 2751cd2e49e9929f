# Predicted times against published measurements. It needs no corpora.
.PHONY: accuracy
accuracy: $(BUILD)/aiesim
	@$(TEST_ENVIRONMENT) python3 tests/accuracy/check.py $(BUILD)/accuracy
	@cp $(BUILD)/accuracy/accuracy.svg docs/accuracy.svg
