#!/usr/bin/env bash
# Installs what the tests need, builds, and runs them. docs/building.md describes the suites.
set -euo pipefail
shopt -s nullglob

# Debian's Wine has no preloader, so a randomly placed heap can cover a page that Wine must map at a
# fixed address. That fails about one start in thousands, and a run makes that many.
if [[ -z ${COUNTERD_FIXED_ADDRESSES:-} ]] && setarch --addr-no-randomize true 2>/dev/null; then
    COUNTERD_FIXED_ADDRESSES=1 exec setarch --addr-no-randomize bash "${BASH_SOURCE[0]}" "$@"
fi

# shellcheck source=installer/shell/environment.sh
source "$(dirname "${BASH_SOURCE[0]}")/../installer/shell/environment.sh"
# shellcheck source=installer/shell/apt.sh
source "$root/installer/shell/apt.sh"
# shellcheck source=installer/shell/wine.sh
source "$root/installer/shell/wine.sh"

if [[ -n ${COUNTERD_CORPUS:-} ]]; then
    COUNTERD_CORPUS=$(realpath -m "$COUNTERD_CORPUS")
    if [[ ! -d $COUNTERD_CORPUS ]]; then
        say "warning: there is no corpus at $COUNTERD_CORPUS, so the tests that need it will skip"
        unset COUNTERD_CORPUS
    fi
else
    unset COUNTERD_CORPUS
fi

cd "$root"
# shellcheck source=tests/runner/tally.sh
source tests/runner/tally.sh
# shellcheck source=tests/runner/node-modules.sh
source tests/runner/node-modules.sh

readonly usual_suites=(lint unit wine e2e browser)
readonly all_suites=("${usual_suites[@]}" races)

# Prints the packages that one suite needs. Other versions of the clang tools give other verdicts.
suite_packages() {
    local windows=("${cross_packages[@]}" "${wine_packages[@]}")
    case $1 in
    lint) echo "${native_packages[@]}" "${cross_packages[@]}" shellcheck:shellcheck \
        "clang-format-14|clang-format" "clang-tidy-14|clang-tidy" ;;
    unit) echo "${native_packages[@]}" ;;
    wine) echo "${windows[@]}" ;;
    e2e | races) echo "${native_packages[@]}" "${windows[@]}" curl:curl ss:iproute2 sqlite3:sqlite3 \
        git:git wixl:wixl msibuild:msitools ;;
    browser) echo "${native_packages[@]}" "${windows[@]}" "$browser_package" ;;
    esac
}

# set_up STEP...: a step runs once, however many suites ask for it. One that fails counts as a
# failed test, and keeps those suites from running; one that works is not a test.
declare -A step_status
set_up() {
    local step log began
    for step; do
        if [[ -z ${step_status[$step]:-} ]]; then
            log=$(output_file "$step") began=$SECONDS step_status[$step]=0
            "${step%% *}" "${step#* }" >"$log" 2>&1 </dev/null || step_status[$step]=1
            record "$step" 0 "${step_status[$step]}" 0 $((SECONDS - began))
        fi
        ((step_status[$step] == 0)) || return 1
    done
}

configure() {
    [[ $1 != windows ]] || installer/libraries.sh --tls --tests || return
    if [[ $1 == quickstart ]]; then cmake --preset "$1"; else cmake --preset "$1" -DCOUNTERD_TESTS=ON; fi
}

build() {
    cmake --build --preset "$1" -- -k 0
}

package() {
    cmake --build --preset "$1" --target dist
}

# The headers that are compiled from counter manifests.
generate() {
    cmake --build --preset "$1" --target manifests
}

wine_prefix() {
    scratch_prefix=$(mktemp -d)
    use_wine_prefix "$scratch_prefix"
    tests/runner/wine-prefix.sh "$scratch_prefix"
}

remove_wine_prefix() {
    [[ -n ${scratch_prefix:-} ]] || return 0
    stop_wine_server
    rm -rf "$scratch_prefix"
}

# on_files PATTERN COMMAND...: runs COMMAND on the project's files whose paths match.
on_files() {
    local pattern=$1
    shift
    find . -type d \( -name .git -o -name node_modules -o -path ./build \) -prune -o \
        -type f -regextype posix-extended -regex "\./($pattern)" -printf '%P\0' |
        sort --zero-terminated | xargs --null "$@"
}

llvm_tool() {
    command -v "$1-14" || command -v "$1"
}

# Each folder of tests/unit/ must have made an executable, so that none is left out unnoticed.
run_unit_tests() {
    local suite=$1 preset=$2 extension=$3 folder name
    shift 3
    for folder in tests/unit/*/; do
        name=$(basename "$folder")
        [[ $name != support ]] || continue
        start_program "$suite/$name" count_check_tests "$@" "build/$preset/tests/unit/test_$name$extension"
    done
    await_programs 0
}

# A file with a line that starts "// Runs alone" has the machine to itself.
run_node_tests() {
    local file files=("tests/$1"/*.test.js) alone=()
    ((${#files[@]} > 0)) || die "tests/$1 has no tests"
    for file in "${files[@]}"; do
        if grep --quiet '^// Runs alone' "$file"; then alone+=("$file"); else start_node_test "$file"; fi
    done
    for file in "${alone[@]}"; do
        await_programs 0
        start_node_test "$file"
    done
    await_programs 0
}

start_node_test() {
    local name=${1#tests/}
    start_program "${name%.test.js}" count_tap_tests node --test-reporter=tap "$1"
}

suite_lint() {
    check lint/clang-format on_files '.*\.[ch]' "$(llvm_tool clang-format)" --dry-run --Werror
    check lint/shellcheck on_files '.*\.sh|\.ci/run' shellcheck --external-sources
    set_up node_modules || return
    check lint/eslint npm run --silent lint
    check lint/tsc npm run --silent typecheck
    check lint/includes on_files '(service|provider|tests)/.*\.[ch]' node tests/lint/check-includes.js
    run_node_tests lint
    set_up "configure sanitize" "configure windows" "generate sanitize" "generate windows" || return
    check lint/clang-tidy on_files '.*\.c' node tests/lint/clang-tidy.js "$(llvm_tool clang-tidy)"
}

suite_unit() {
    set_up "configure sanitize" "build sanitize" || return
    start_program unit/fuzz count_check_tests build/sanitize/tests/fuzz/fuzz_quick
    run_unit_tests unit sanitize ""
}

suite_wine() {
    set_up "configure windows" "build windows" wine_prefix && run_unit_tests wine windows .exe wine
}

set_up_programs() {
    set_up node_modules "configure sanitize" "build sanitize" "configure windows" "build windows"
}

suite_e2e() {
    set_up_programs && set_up "configure quickstart" "build quickstart" "package windows" &&
        run_node_tests e2e
}

suite_browser() {
    set_up_programs && run_node_tests browser
}

# A report counts even if it came from a process that a test then killed.
no_race_reports() {
    ! grep --with-filename '' "$output_dir"/race.* /dev/null
}

suite_races() {
    set_up node_modules "configure threads" "build threads" "configure windows" "build windows" \
        "package windows" || return
    local -x COUNTERD_BIN=$root/build/threads/counterd TSAN_OPTIONS="log_path='$output_dir/race'"
    local file
    rm -f "$output_dir"/race.*
    run_unit_tests races threads ""
    # One at a time, as they are several times slower. Those on a metered heap measure what ThreadSanitizer inflates.
    for file in tests/e2e/*.test.js; do
        grep --quiet 'support/meter.js' "$file" || start_program "races/$(basename "$file" .test.js)-e2e" \
            count_tap_tests node --test-reporter=tap "$file"
        await_programs 0
    done
    check races/reports no_race_reports
}

suites=("$@")
(($# > 0)) || suites=("${usual_suites[@]}")
packages=()
for suite in "${suites[@]}"; do
    if [[ $suite == *" "* || " ${all_suites[*]} " != *" $suite "* ]]; then
        say "usage: tests/run.sh [SUITE]...    where a suite is one of: ${all_suites[*]}"
        exit 2
    fi
    read -ra needed <<<"$(suite_packages "$suite")"
    packages+=("${needed[@]}")
done
mapfile -t packages < <(printf '%s\n' "${packages[@]}" | sort --unique)
install_packages "${packages[@]}" xz:xz-utils
[[ -z ${COUNTERD_CORPUS:-} ]] || COUNTERD_TRACES=$(tests/runner/traces.sh)
export COUNTERD_TRACES

trap 'end_programs; remove_wine_prefix' EXIT
trap 'exit 1' INT TERM HUP
for suite in "${suites[@]}"; do
    echo "$suite"
    "suite_$suite" || true # What failed is in the totals.
done
print_totals
