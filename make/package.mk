# make install [PREFIX=...] [DESTDIR=...], make uninstall, make deb, make dist.
PREFIX ?= /usr/local
MAINTAINER ?= The aiesim project <aiesim@example.invalid>
ROOT = $(DESTDIR)$(PREFIX)
# Debian's Python looks in a folder with its version under /usr/local, and in one without under /usr.
PYTHON_VERSION = $(if $(filter /usr,$(PREFIX)),3,$(shell $(PYTHON_FOLDER)/python3 -c \
	'import sysconfig; print(sysconfig.get_python_version())'))
PYTHON_ROOT = $(ROOT)/lib/python$(PYTHON_VERSION)/dist-packages/aiesim
DEB_STAGE := $(BUILD)/deb/debian/aiesim

.PHONY: install uninstall deb dist
install: all $(BUILD)/aiesim.1 $(SHARED_LIBRARY)
	install -d "$(ROOT)/bin" "$(ROOT)/share/aiesim" "$(ROOT)/share/doc/aiesim"
	for program in $(BUILD)/aiesim $(BUILD)/aiesim-viz; do \
		[ ! -e $$program ] || install -s $$program "$(ROOT)/bin" || exit; done
	install fuzz/aiesim-mlir-aie "$(ROOT)/bin"
	install -Dm644 $(BUILD)/aiesim.1 "$(ROOT)/share/man/man1/aiesim.1"
	install -Dm644 packaging/completion.bash "$(ROOT)/share/bash-completion/completions/aiesim"
	install -Dsm644 $(SHARED_LIBRARY) "$(ROOT)/lib/$(SONAME)"
	ln -sf $(SONAME) "$(ROOT)/lib/libaiesim.so"
	install -Dm644 lib/aiesim.h "$(ROOT)/include/aiesim.h"
	install -d "$(ROOT)/lib/pkgconfig"
	sed 's/@VERSION@/$(VERSION)/' packaging/aiesim.pc.in >"$(ROOT)/lib/pkgconfig/aiesim.pc"
	install -Dm644 -t "$(PYTHON_ROOT)" $(PYTHON_FILES)
	ln -sf ../../../$(SONAME) "$(PYTHON_ROOT)/libaiesim.so"
	ln -sfn ../../../../share/aiesim/scenarios "$(PYTHON_ROOT)/scenarios"
	cp -R scenarios "$(ROOT)/share/aiesim"
	cp -R README.md CHANGELOG.md LICENSE docs "$(ROOT)/share/doc/aiesim"
	chmod -R u+w,go=rX "$(ROOT)/share/aiesim" "$(ROOT)/share/doc/aiesim"
	$(if $(DESTDIR),,[ "$$(id -u)" != 0 ] || ldconfig)

uninstall:
	rm -f "$(ROOT)/bin/aiesim" "$(ROOT)/bin/aiesim-viz" "$(ROOT)/bin/aiesim-mlir-aie" \
		"$(ROOT)/share/man/man1/aiesim.1" "$(ROOT)/share/bash-completion/completions/aiesim"
	rm -f "$(ROOT)/lib/$(SONAME)" "$(ROOT)/lib/libaiesim.so" "$(ROOT)/include/aiesim.h" \
		"$(ROOT)/lib/pkgconfig/aiesim.pc"
	rm -rf "$(ROOT)/share/aiesim" "$(ROOT)/share/doc/aiesim" "$(PYTHON_ROOT)"

$(BUILD)/aiesim.1: packaging/manual.sh all
	@sh $< $(BUILD)/aiesim >$@

deb: all
	@rm -rf $(BUILD)/deb
	@$(MAKE) -s install DESTDIR=$(DEB_STAGE) PREFIX=/usr
	@sh packaging/deb.sh $(BUILD) $(VERSION) '$(MAINTAINER)'

dist:
	@mkdir -p build
	git archive --prefix=aiesim-$(VERSION)/ -o build/aiesim-$(VERSION).tar.gz HEAD

.PHONY: test-package
test-package: deb wheel
	@lintian --allow-root --fail-on error $(BUILD)/aiesim_$(VERSION)_*.deb
	@bash tests/tools/check_package.sh $(BUILD)/aiesim_$(VERSION)_*.deb
	@$(PYTHON_ENVIRONMENT) bash tests/tools/check_wheel.sh build/aiesim-$(VERSION)-*.whl
