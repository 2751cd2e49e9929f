# Predicted times against published measurements. It needs no corpora.
.PHONY: accuracy update-accuracy
accuracy: $(BUILD)/aiesim
	@$(TEST_ENVIRONMENT) python3 tests/accuracy/check.py $(BUILD)/accuracy

update-accuracy: accuracy
	@cp $(BUILD)/accuracy/accuracy.svg docs/accuracy.svg
