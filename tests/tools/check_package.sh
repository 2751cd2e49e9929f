#!/bin/bash
# Unpacks the .deb in a scratch folder and uses it from there. Usage: check_package.sh DEB
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'echo "the package fails the check at line $LINENO" >&2' ERR
dpkg-deb --extract "$1" "$scratch"
cd "$scratch"
PATH=$scratch/usr/bin:$PATH

aiesim usr/share/aiesim/scenarios/add-one/scenario.ini >/dev/null
aiesim view usr/share/aiesim/scenarios/iron-hang/design.mlir --screenshot view.png >/dev/null ||
    [ $? = 1 ]
[ -s view.png ]
[[ $(aiesim-mlir-aie 2>&1 || true) = usage:* ]]
zgrep -q 'minimal\\-polls' usr/share/man/man1/aiesim.1.gz

# shellcheck source=packaging/completion.bash
. usr/share/bash-completion/completions/aiesim
completes() {
    local wanted=$1
    shift
    COMP_WORDS=(aiesim "$@") COMP_CWORD=$# COMPREPLY=()
    _aiesim aiesim "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}" || true
    [ "${COMPREPLY[*]}" = "$wanted" ]
}
completes compile comp
completes --output compile --out
completes safe --allocator s
completes run.dispatches= --set run.d
echo "ok package"
