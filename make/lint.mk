CODE_FOLDERS := model alloc sim load driver fuzz viz cli tests
CODE := $(sort $(shell find $(CODE_FOLDERS) -name '*.[ch]'))
TIDY_STAMPS := $(patsubst %.c,build/tidy/%.ok,$(filter %.c,$(CODE)))

.PHONY: lint format lint-format lint-layers lint-shell
lint: lint-format lint-layers lint-shell $(TIDY_STAMPS)

format:
	@clang-format -i $(CODE)

lint-format:
	@clang-format --dry-run -Werror $(CODE)

lint-shell:
	@shellcheck .ci/run $(shell find packaging tests -name '*.sh' -o -name '*.bash')

# A folder includes only itself and the folders listed for it.
BELOW_model :=
BELOW_alloc := model
BELOW_sim := model
BELOW_load := model alloc sim
BELOW_driver := $(BELOW_load) load
BELOW_fuzz := $(BELOW_driver) driver
BELOW_viz := $(BELOW_driver) driver
BELOW_cli := $(BELOW_fuzz) fuzz
lint-layers:
	@$(foreach folder,$(filter-out tests,$(CODE_FOLDERS)), \
		! grep -rn '^#include "' $(folder) | \
		grep -v $(foreach allowed,$(folder) $(BELOW_$(folder)),-e '#include "$(allowed)/') &&) true

build/tidy/%.ok: %.c .clang-tidy
	@mkdir -p $(@D)
	@clang-tidy --quiet $< -- $(SOURCE_FLAGS) >$@.log 2>&1 || { cat $@.log; exit 1; }
	@$(CC) $(SOURCE_FLAGS) -MM -MP -MT $@ -MF $@.d $<
	@touch $@

-include $(wildcard $(TIDY_STAMPS:=.d))
