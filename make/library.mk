# The shared library, and the Python package over it: make python, make wheel.
SONAME := libaiesim.so.0
SHARED_LIBRARY := $(BUILD)/$(SONAME)
SHARED_OBJECTS := $(call objects,model alloc sim load driver lib)
PYTHON_FILES := $(wildcard python/aiesim/*.py) python/aiesim/py.typed
# Debian's NumPy is for Debian's Python, whichever other comes first on the PATH.
PYTHON_FOLDER ?= /usr/bin
PYTHON_ENVIRONMENT = PATH="$(PYTHON_FOLDER):$$PATH" PYTHONPATH=$(abspath build/python)

$(BUILD)/obj/driver/job/script.o: python/aiesim/iron.py
# Link-time optimisation, which some distributions turn on, loses what its assembly includes.
$(BUILD)/obj/driver/job/script.o: override CFLAGS += -fno-lto

$(SHARED_LIBRARY): $(SHARED_OBJECTS) lib/exports.map
	@echo "LD $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(SONAME),--version-script=lib/exports.map \
		$(filter %.o,$^) $(LIBS) -o $@

# The program and the library share these objects. Nothing in them can be interposed, so calls are
# made and inlined as in a program.
$(SHARED_OBJECTS): SOURCE_FLAGS += -fPIC -fno-semantic-interposition
$(SHARED_OBJECTS): make/library.mk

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
