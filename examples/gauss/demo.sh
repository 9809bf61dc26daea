#!/usr/bin/env bash
# demo.sh BUILD OUTPUT: records the Gauss example into the folder OUTPUT, and shows its race.
set -euo pipefail
build=$1
output=$2
model=$(dirname "$0")/gauss.clew
trace=$output/gauss.trace

((EUID != 0)) || export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
mpirun=$(command -v mpirun.openmpi || command -v mpirun)

mkdir -p "$output"
echo "Recording Gaussian elimination on 8 ranks:"
"$build/clew" record --force -o "$trace" -- "$mpirun" --timeout 120 --oversubscribe \
  --mca btl self,vader --mca oob_tcp_if_include lo -n 8 "$build/examples/gauss"
echo

# Status 1 says that the match failed, which is the point.
"$build/clew" match "$trace" "$model" || (($? == 1))

if [[ -n ${DISPLAY-}${WAYLAND_DISPLAY-} ]]; then
  "$build/clew" view "$trace" "$model"
else
  "$build/clew" render "$trace" "$model" -o "$output/gauss.png" || (($? == 1))
  printf '\nThere is no display, so the tree is in %s.\n' "$output/gauss.png"
fi
