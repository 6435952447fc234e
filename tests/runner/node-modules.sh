# shellcheck shell=bash
# The JavaScript tools of package-lock.json, and the browser that one of them drives.

# shellcheck disable=SC2034 # Read by the scripts that source this one.
readonly browser_package="chromium:chromium|chromium-browser"

node_modules() {
    local stamp=node_modules/.installed-lock.json
    if ! node -e 'const [major, minor] = process.versions.node.split(".").map(Number);
                  process.exit(major * 100 + minor >= 1818 ? 0 : 1)'; then
        echo "The JavaScript checks need Node.js 18.18 or later on PATH, not $(node --version)."
        return 1
    fi
    cmp --silent package-lock.json "$stamp" ||
        { npm ci --include=dev --ignore-scripts --no-audit --no-fund && cp package-lock.json "$stamp"; }
}
