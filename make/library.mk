# The shared library, and the Python package over it: make python, make wheel.
SONAME := libaiesim.so.0
SHARED_LIBRARY := $(BUILD)/$(SONAME)
PYTHON_FILES := $(wildcard python/aiesim/*.py) python/aiesim/py.typed
# Debian's NumPy is for Debian's Python, whichever other comes first on the PATH.
PYTHON_FOLDER ?= /usr/bin
PYTHON_ENVIRONMENT = PATH="$(PYTHON_FOLDER):$$PATH" PYTHONPATH=$(abspath build/python)

$(BUILD)/obj/driver/job/script.o: python/aiesim/iron.py

# An object of a position-independent program also suits a library, unless it names the data of
# another library. Those that do are compiled again.
$(SHARED_LIBRARY): $(call objects,model alloc sim load driver lib) lib/exports.map
	@echo "LD $@"
	@objects=$$(nm -Au $(filter %.o,$^) | awk -F: \
		'/ (stdin|stdout|stderr|g_ascii_table|g_utf8_skip|ffi_type_.*)$$/ { print $$1 }' | uniq); \
	for object in $$objects; do source=$${object#$(BUILD)/obj/}; \
		$(CC) $(SOURCE_FLAGS) $(CFLAGS) -fPIC -c $${source%.o}.c -o $$object.pic || exit; done; \
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(SONAME),--version-script=lib/exports.map \
		$$(for object in $(filter %.o,$^); do case " $$(echo $$objects) " in \
		*" $$object "*) echo $$object.pic;; *) echo $$object;; esac; done) $(LIBS) -o $@

# The package as it is installed, in build/python. Python cannot load a sanitized library.
.PHONY: python wheel test-python
ifeq ($(VARIANT),)
python: $(SHARED_LIBRARY)
	@mkdir -p build/python/aiesim
	@ln -sfr $(PYTHON_FILES) scenarios build/python/aiesim
	@ln -sfr $< build/python/aiesim/libaiesim.so
else
python:
	@$(MAKE) VARIANT= python
endif

wheel: python
	@$(PYTHON_FOLDER)/python3 -m pip wheel --quiet --no-build-isolation --no-index --wheel-dir build .

test: test-python
test-python: python $(BUILD)/aiesim
	@$(TEST_ENVIRONMENT) $(PYTHON_ENVIRONMENT) python3 -m unittest discover --quiet tests/python

conformance conformance-stand_ins: python
