# `make` builds build/aiesim. VARIANT=sanitize, coverage or debug builds under build/VARIANT.
VERSION := 0.1.0
VARIANT ?=
BUILD := build$(if $(VARIANT),/$(VARIANT))
SHARED ?= ../shared

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:
MAKEFLAGS += --no-print-directory

# What is installed decides what is built, so after `deps` a fresh make takes the other goals.
ifneq ($(filter deps,$(MAKECMDGOALS)),)
include make/deps.make
else

PACKAGES := glib-2.0 inih jansson libelf libffi
# Expanded on first use, so that `make clean` needs no pkg-config.
PACKAGE_CFLAGS = $(eval PACKAGE_CFLAGS := \
	$(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(PACKAGES))))$(PACKAGE_CFLAGS)
PACKAGE_LIBS = $(eval PACKAGE_LIBS := $(shell pkg-config --libs $(PACKAGES)))$(PACKAGE_LIBS)

FLAGS_ := -O2 -g
FLAGS_debug := -O0 -g
FLAGS_sanitize := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all
FLAGS_coverage := -O0 -g --coverage
CFLAGS ?= $(FLAGS_$(VARIANT))
WARNINGS := -Wall -Wextra -Wconversion -Wshadow $(if $(WERROR),-Werror)
SOURCE_FLAGS = -std=c11 -D_GNU_SOURCE -DAIESIM_VERSION='"$(VERSION)"' -I. $(WARNINGS) \
	$(PACKAGE_CFLAGS) $(CPPFLAGS)
LIBS = -Wl,--as-needed $(PACKAGE_LIBS) -lm

sources = $(sort $(shell find $(1) -name '*.c'))
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(call sources,$(1)))
LIBRARY := $(BUILD)/libaiesim.a

.PHONY: all clean
all: $(BUILD)/aiesim

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(CC) $(SOURCE_FLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(LIBRARY): $(call objects,model alloc sim load driver lib fuzz)
	@rm -f $@
	@$(AR) rcs $@ $^

$(BUILD)/aiesim: $(call objects,cli) $(LIBRARY)
	@echo "LD $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@

clean:
	rm -rf build

include $(sort $(wildcard make/*.mk))
-include $(shell find $(wildcard $(BUILD)/obj) /dev/null -name '*.d')

endif
