#!/usr/bin/env bash
# Usage: run_installed.sh UV PYTHON SOURCE...
# Installs each source outside the checkout, and bins the example from its reads.
set -euo pipefail
uv=$1 python=$2
shift 2
data=$(cd "$(dirname "$0")/../test-data" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export NUMBA_CACHE_DIR=$work/cache
for source; do
    "$uv" venv --quiet --clear --python "$python" env
    "$uv" pip install --quiet --python env/bin/python "$source"
    "$uv" pip check --quiet --python env/bin/python
    rm -rf bins
    env/bin/mglex bin --contigs "$data/contigs.fasta" --reads "$data"/*_1.fq.gz --mates "$data"/*_2.fq.gz --output bins
    test "$(find bins/bins -name '*.fasta' | wc -l)" -eq 3
    echo "ok: $source"
done
