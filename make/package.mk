# make install [PREFIX=...] [DESTDIR=...], make uninstall, make deb, make dist.
PREFIX ?= /usr/local
MAINTAINER ?= The aiesim project <aiesim@example.invalid>
ROOT = $(DESTDIR)$(PREFIX)
DEB_STAGE := $(BUILD)/deb/debian/aiesim

.PHONY: install uninstall deb dist
install: all $(BUILD)/aiesim.1
	install -d "$(ROOT)/bin" "$(ROOT)/share/aiesim" "$(ROOT)/share/doc/aiesim"
	for program in $(BUILD)/aiesim $(BUILD)/aiesim-viz; do \
		[ ! -e $$program ] || install -s $$program "$(ROOT)/bin" || exit; done
	install fuzz/aiesim-mlir-aie "$(ROOT)/bin"
	install -Dm644 $(BUILD)/aiesim.1 "$(ROOT)/share/man/man1/aiesim.1"
	install -Dm644 packaging/completion.bash "$(ROOT)/share/bash-completion/completions/aiesim"
	cp -R scenarios "$(ROOT)/share/aiesim"
	cp -R $(wildcard README.md) CHANGELOG.md LICENSE docs "$(ROOT)/share/doc/aiesim"
	chmod -R u+w,go=rX "$(ROOT)/share/aiesim" "$(ROOT)/share/doc/aiesim"

uninstall:
	rm -f "$(ROOT)/bin/aiesim" "$(ROOT)/bin/aiesim-viz" "$(ROOT)/bin/aiesim-mlir-aie" \
		"$(ROOT)/share/man/man1/aiesim.1" "$(ROOT)/share/bash-completion/completions/aiesim"
	rm -rf "$(ROOT)/share/aiesim" "$(ROOT)/share/doc/aiesim"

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
test-package: deb
	@bash tests/tools/check_package.sh $(BUILD)/aiesim_$(VERSION)_*.deb
