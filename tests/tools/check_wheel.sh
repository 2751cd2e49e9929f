#!/bin/bash
# Installs the wheel in a fresh environment, and there runs the manual's Python as it is written.
# Usage: check_wheel.sh WHEEL
set -euo pipefail
unset PYTHONPATH
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
python3 -m venv --without-pip --system-site-packages "$scratch/env"
"$scratch/env/bin/python" -m pip install --quiet --no-index --ignore-installed "$1"
awk '/^```/ { inside = /^```python/; next } inside' docs/python.md >"$scratch/example.py"
grep -q 'aiesim\.run' "$scratch/example.py"
cd "$scratch"
env/bin/python example.py
echo "ok wheel"
