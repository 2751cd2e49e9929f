.PHONY: demo
demo: all
	@for design in scenarios/add-one/design.mlir scenarios/iron-hang/design.mlir; do \
		printf '\n$$ %s\n' "$(BUILD)/aiesim $$design"; \
		$(BUILD)/aiesim $$design || [ $$? = 1 ] || exit; done
