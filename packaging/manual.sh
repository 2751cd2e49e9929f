#!/bin/sh
# Writes the man page from the program's own help. Usage: manual.sh AIESIM
set -eu
aiesim=$1

verbatim() {
    text=$("$aiesim" "$@") || text="This build has no 'aiesim $1'."
    printf '.nf\n%s\n.fi\n' "$(printf '%s\n' "$text" | sed 's/\\/\\e/g; s/-/\\-/g; s/^/\\\&/')"
}

cat <<END
.TH AIESIM 1 "" "$("$aiesim" --version)" "User Commands"
.SH NAME
aiesim \\- simulate and check the DMA programs of AMD NPUs
.SH SYNOPSIS
.B aiesim
.RI [ COMMAND "] [" OPTION "...] " INPUT ...
.SH DESCRIPTION
END
verbatim --help
echo '.SH COMMANDS'
for command in $("$aiesim" --help | sed -n '/^Commands/,/^$/s/^  \([a-z]\+\) .*/\1/p'); do
    echo ".SS aiesim $command"
    verbatim "$command" --help
done
echo '.SH SCENARIO KEYS'
verbatim keys
cat <<'END'
.SH HELPERS
.TP
.B aiesim\-viz
The viewer, which 'aiesim view' starts.
.TP
.BI aiesim\-mlir\-aie " MLIR INSTS"
Compiles a design with the mlir\-aie on the PATH, for 'aiesim fuzz \-\-compiler'.
.SH ENVIRONMENT
.TP
.B AIESIM_PYTHON
The Python that runs an IRON script; by default python3.
.TP
.B NPU_CACHE_HOME
Where \-\-latest looks; by default ~/.npu/cache.
.TP
.B NO_COLOR
Turns colour off.
.SH FILES
.TP
.I PREFIX/share/aiesim/scenarios
Examples.
.TP
.I PREFIX/share/doc/aiesim
The manual.
END
