CODE_FOLDERS := model alloc sim load driver lib fuzz viz cli tests
CODE := $(sort $(shell find $(CODE_FOLDERS) -name '*.[ch]'))
TIDY_STAMPS := $(patsubst %.c,build/tidy/%.ok,$(filter %.c,$(CODE)))

.PHONY: lint format lint-format lint-layers lint-shell lint-python lint-tags
lint: lint-format lint-layers lint-shell lint-python lint-tags $(TIDY_STAMPS)

format:
	@clang-format -i $(CODE)

lint-format:
	@clang-format --dry-run -Werror $(CODE)

lint-shell:
	@shellcheck .ci/run fuzz/aiesim-mlir-aie $(shell find packaging tests -name '*.sh' -o -name '*.bash')

# Tests need no types. The files in unlinted-python.txt are checked by neither tool.
PYTHON = $(filter-out $(file <make/unlinted-python.txt),$(sort $(patsubst ./%,%, \
	$(shell find . -path ./build -prune -o -name '*.py' -print; \
	grep -rlE '^\#!.*python' --exclude-dir=build --exclude-dir=.git --exclude='*.*' .))))
PYTHON_SOURCE = $(filter-out tests/%,$(PYTHON))
lint-python:
	@flake8 --max-line-length=120 $(PYTHON)
	@mypy --strict --ignore-missing-imports --no-error-summary --scripts-are-modules \
		--cache-dir=build/mypy $(PYTHON_SOURCE)

# One struct, union or enum tag names one type in the whole product.
lint-tags:
	@! grep -rhoE '\b(struct|union|enum) \w+ \{( *[^ \\]|$$)' $(filter-out tests/%,$(CODE)) | \
		cut -d' ' -f2 | sort | uniq -d | sed 's/$$/ names more than one type/' | grep .

# A folder includes only itself and the folders listed for it.
BELOW_model :=
BELOW_alloc := model
BELOW_sim := model
BELOW_load := model alloc sim
BELOW_driver := $(BELOW_load) load
BELOW_fuzz := $(BELOW_driver) driver
BELOW_viz := $(BELOW_driver) driver lib
BELOW_lib := $(BELOW_driver) driver
BELOW_cli := $(BELOW_fuzz) fuzz lib
# The simulator's rooms share the headers in sim/ itself. Past chip/ and run/, the machine is const.
ROOMS := chip run prove explain observe
SEEN_FROM_chip :=
SEEN_FROM_run := chip
SEEN_FROM_prove := chip run
SEEN_FROM_explain := chip prove
SEEN_FROM_observe := chip
lint-layers:
	@$(foreach folder,$(filter-out tests,$(CODE_FOLDERS)), \
		! grep -rn '^#include "' $(folder) | \
		grep -v $(foreach allowed,$(folder) $(BELOW_$(folder)),-e '#include "$(allowed)/') &&) true
	@$(foreach room,$(ROOMS), \
		! grep -rnE '^#include "sim/(sim\.h|[a-z]+/)' sim/$(room) | \
		grep -v $(foreach allowed,$(room) $(SEEN_FROM_$(room)),-e '#include "sim/$(allowed)/') &&) true
	@! grep -rn '^#include "sim/chip/steps.h"' sim/prove sim/explain sim/observe
	@! grep -rnP '(?<!const )struct machine \*' sim/prove sim/explain sim/observe \
		--exclude=checked_run.c
	@! grep -rnP '^(?!#include|_Static_assert|\s*/?\*)[^"]*"[^"]* [^"]*"' sim/chip sim/prove

build/tidy/%.ok: %.c .clang-tidy
	@mkdir -p $(@D)
	@clang-tidy --quiet $< -- $(SOURCE_FLAGS) >$@.log 2>&1 || { cat $@.log; exit 1; }
	@$(CC) $(SOURCE_FLAGS) -MM -MP -MT $@ -MF $@.d $<
	@touch $@

-include $(wildcard $(TIDY_STAMPS:=.d))
