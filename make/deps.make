# `make deps [GOAL...]` installs the missing Debian packages. DEPS=all adds what .ci/run needs.
NEEDED := build-essential pkg-config python3 libglib2.0-dev libinih-dev libjansson-dev libelf-dev \
	libcmocka-dev libsdl2-dev libsdl2-ttf-dev libfontconfig-dev libpng-dev fonts-dejavu-core \
	libffi-dev python3-numpy python3-venv python3-setuptools python3-wheel python3-pip xvfb xauth xdotool gtkwave
NEEDED_all := clang clang-format clang-tidy libclang-rt-dev shellcheck flake8 mypy git lintian
AS_ROOT := $(if $(filter 0,$(shell id -u)),,sudo) env DEBIAN_FRONTEND=noninteractive
OTHER_GOALS := $(filter-out deps,$(MAKECMDGOALS))

.PHONY: deps other-goals $(OTHER_GOALS)
deps:
	@missing=$$(for package in $(NEEDED) $(NEEDED_$(DEPS)); do \
		dpkg-query -W -f '$${Status}\n' $$package 2>/dev/null | grep -q 'ok installed' || \
		echo $$package; done); \
	if [ -z "$$missing" ]; then echo "every package is installed"; \
	elif ! command -v apt-get >/dev/null; then \
		echo "no apt-get here; install the equivalents of:" $$missing >&2; exit 1; \
	else $(AS_ROOT) apt-get update && \
		$(AS_ROOT) apt-get install -y --no-install-recommends $$missing; fi

$(OTHER_GOALS): other-goals
	@:

other-goals: deps
	@$(MAKE) $(if $(filter -j%,$(MAKEFLAGS)),,-j$$(nproc)) $(OTHER_GOALS)
