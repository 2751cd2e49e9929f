# `make fuzz-parsers` runs libFuzzer under ASan and UBSan on each parser in turn, FUZZ_SECONDS each.
# One of them: make fuzz-binary, -scenario, -mlir or -code. Corpora and finds go to build/libfuzzer.
PARSERS := binary scenario mlir code
FUZZ_SECONDS ?= 600
FUZZ_FOLDER := build/libfuzzer
FLAGS_libfuzzer := $(FLAGS_sanitize) -fsanitize=fuzzer-no-link -DSTEP_LIMIT=65536

.PHONY: fuzz-parsers fuzz-seeds $(PARSERS:%=fuzz-%)
fuzz-parsers:
	@for parser in $(PARSERS); do $(MAKE) fuzz-$$parser || exit 1; done

# Each corpus starts from the project's own scenarios and one file of each binary format.
fuzz-seeds: $(BUILD)/tests/parsers/seeds $(BUILD)/tests/isa/test_random_code
	@mkdir -p $(PARSERS:%=$(FUZZ_FOLDER)/corpus/%)
	@$< $(FUZZ_FOLDER)/corpus/binary $(FUZZ_FOLDER)/corpus/scenario
	@SEEDS_FOLDER=$(FUZZ_FOLDER)/corpus/code $(BUILD)/tests/isa/test_random_code >/dev/null
	@for file in $$(find scenarios tests -name '*.ini' -o -name '*.mlir'); do \
		case $$file in *.ini) parser=scenario;; *) parser=mlir;; esac; \
		cp $$file $(FUZZ_FOLDER)/corpus/$$parser/$$(echo $$file | tr / -); done

$(PARSERS:%=fuzz-%): fuzz-%: fuzz-seeds
	@$(MAKE) VARIANT=libfuzzer CC=clang $(FUZZ_FOLDER)/fuzz_$*
	G_SLICE=always-malloc $(FUZZ_FOLDER)/fuzz_$* -max_total_time=$(FUZZ_SECONDS) -max_len=16384 \
		-timeout=60 -rss_limit_mb=3072 -print_final_stats=1 -artifact_prefix=$(FUZZ_FOLDER)/$*- \
		$(FUZZ_FLAGS) $(FUZZ_FOLDER)/corpus/$*

$(BUILD)/fuzz_%: tests/parsers/target.c $(BUILD)/obj/tests/support/parsers.o \
		$(BUILD)/obj/tests/load/products.o $(BUILD)/obj/tests/isa/assembler.o $(LIBRARY)
	@echo "LD $@"
	@$(CC) $(SOURCE_FLAGS) $(CFLAGS) -fsanitize=fuzzer -DTRY=try_$* $^ $(LIBS) -o $@
