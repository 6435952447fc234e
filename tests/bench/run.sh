#!/usr/bin/env bash
# Runs benchmarks on the native preset: tests/bench/run.sh [NAME [ARGUMENT]...]. With no name, all.
#
# NAME.c is a program that is built on demand. NAME.js is a script, which can use tests/e2e/support/
# to start counterd. Each gets an empty directory in BENCH_DIR, prints its figures, and fails if a
# result is wrong or misses its target. Exit status 77 means that it lacks something, and skips.
# A relative path among the arguments starts from BENCH_CALLER_DIR.
set -euo pipefail
shopt -s nullglob
# shellcheck source=installer/shell/environment.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../installer/shell/environment.sh"
# shellcheck source=installer/shell/apt.sh
source "$root/installer/shell/apt.sh"

[[ -z ${COUNTERD_CORPUS:-} ]] || COUNTERD_CORPUS=$(realpath "$COUNTERD_CORPUS")
export BENCH_CALLER_DIR=$PWD
cd "$root"
# shellcheck source=tests/runner/node-modules.sh
source tests/runner/node-modules.sh

build() {
    local output
    output=$(cmake --preset native 2>&1 &&
        cmake --build --preset native --target "$1" 2>&1) || {
        echo "$output" >&2
        return 1
    }
}

run_benchmark() {
    local name=$1
    shift
    if [[ -f tests/bench/$name.c ]]; then
        build "bench_$name" && "build/native/tests/bench/bench_$name" "$@"
    else
        build counterd && COUNTERD_BIN=${COUNTERD_BIN:-build/native/counterd} node "tests/bench/$name.js" "$@"
    fi
}

names=()
for file in tests/bench/*.c tests/bench/*.js; do
    names+=("$(basename "${file%.*}")")
done
if (($# > 0)); then
    if [[ " ${names[*]} " != *" $1 "* ]]; then
        echo "usage: tests/bench/run.sh [NAME [ARGUMENT]...]    where NAME is one of: ${names[*]}" >&2
        exit 2
    fi
    names=("$1")
    shift
fi

install_packages "${native_packages[@]}" xz:xz-utils wrk:wrk time
if [[ " ${names[*]} " == *" dashboard "* ]]; then
    install_packages "$browser_package"
    node_modules
fi
[[ -z ${COUNTERD_CORPUS:-} ]] || COUNTERD_TRACES=$(tests/runner/traces.sh)
export COUNTERD_TRACES

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
failed=0
for name in "${names[@]}"; do
    echo "== $name"
    export BENCH_DIR=$scratch/$name
    mkdir "$BENCH_DIR"
    status=0
    run_benchmark "$name" "$@" || status=$?
    case $status in
    0) ;;
    77) echo "skipped" ;;
    *) echo "FAILED" && failed=1 ;;
    esac
    rm -rf "$BENCH_DIR"
done
exit "$failed"
