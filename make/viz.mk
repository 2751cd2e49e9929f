# The viewer is a program of its own, built when its libraries are installed.
VIZ_PACKAGES := sdl2 SDL2_ttf fontconfig libpng
VIZ := $(BUILD)/aiesim-viz
VIZ_CFLAGS = $(eval VIZ_CFLAGS := \
	$(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(VIZ_PACKAGES))))$(VIZ_CFLAGS)
VIZ_LIBS = $(shell pkg-config --libs $(VIZ_PACKAGES))
VIZ_OBJECTS := $(filter-out %/main.o,$(call objects,viz))
VIZ_TESTS := $(basename $(wildcard tests/viz/test_*.c))
VIZ_TEST_SUPPORT := $(filter-out $(VIZ_TESTS:%=$(BUILD)/obj/%.o),$(call objects,tests/viz))

$(BUILD)/obj/viz/%.o $(BUILD)/obj/tests/viz/%.o build/tidy/viz/%.ok build/tidy/tests/viz/%.ok: \
	override CPPFLAGS += $(VIZ_CFLAGS)

$(VIZ): $(BUILD)/obj/viz/main.o $(VIZ_OBJECTS) $(LIBRARY)
	@echo "LD $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) $(VIZ_LIBS) -o $@

$(VIZ_TESTS:%=$(BUILD)/%): $(BUILD)/%: $(BUILD)/obj/%.o $(VIZ_TEST_SUPPORT) \
		$(VIZ_OBJECTS) $(TEST_SUPPORT) $(LIBRARY)
	@mkdir -p $(@D)
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) $(VIZ_LIBS) -lcmocka -o $@

.PHONY: test-window screenshot
test-window: $(BUILD)/aiesim $(VIZ)
	@$(TEST_ENVIRONMENT) LSAN_OPTIONS=suppressions=tests/viz/leaks.txt:print_suppressions=0 \
		xvfb-run -a -s '-noreset -screen 0 1920x1080x24' python3 tests/viz/drive_window.py

# The README's picture, of its own example. It needs IRON.
screenshot: $(BUILD)/aiesim $(VIZ)
	@sed -n '/title=pairs.py/,/^```$$/{/^```/!p}' README.md >$(BUILD)/pairs.py
	cd $(BUILD) && ./aiesim view pairs.py --size 1280x720 --screenshot $(CURDIR)/docs/viewer.png

ifeq ($(shell pkg-config --exists $(VIZ_PACKAGES) && echo yes),yes)
all: $(VIZ)
test: $(VIZ_TESTS:%=run/%) test-window
TEST_PROGRAMS += $(VIZ_TESTS:%=$(BUILD)/%)
endif
