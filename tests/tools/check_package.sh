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

cat >user.c <<'END'
#include <aiesim.h>
int main(int argc, char **argv)
{
    struct aiesim_job *job = aiesim_new();
    aiesim_add_path(job, argv[argc - 1]);
    return aiesim_judge(job) != AIESIM_FAULT;
}
END
read -ra flags < <(PKG_CONFIG_PATH=usr/lib/pkgconfig pkg-config --cflags --libs aiesim)
cc user.c "${flags[@]}" -o user
LD_LIBRARY_PATH=usr/lib ./user usr/share/aiesim/scenarios/iron-hang/design.mlir
[ -z "$(nm -D --defined-only usr/lib/libaiesim.so | awk '$3 !~ /^aiesim_/')" ]
PYTHONPATH=usr/lib/python3/dist-packages python3 -c \
    'import aiesim; assert aiesim.check(aiesim.EXAMPLES / "add-one/design.mlir").ok'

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
