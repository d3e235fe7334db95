#!/bin/sh
# Installs the programs that the tests start for themselves, if they are missing.
set -eu

has_postgres() {
    for program in "$(command -v initdb || true)" /usr/lib/postgresql/*/bin/initdb \
        /opt/homebrew/opt/postgresql*/bin/initdb /usr/local/opt/postgresql*/bin/initdb; do
        [ -x "$program" ] && return 0
    done
    return 1
}

missing=""
command -v nats-server >/dev/null || [ -x /usr/sbin/nats-server ] || missing="nats-server"
has_postgres || missing="${missing:+$missing }postgresql"
command -v ps >/dev/null || missing="${missing:+$missing }procps"
# Homebrew has no such formula. There, ASSAY_TEST_CHROMIUM names the browser.
if command -v apt-get >/dev/null && ! command -v "${ASSAY_TEST_CHROMIUM:-chromium}" >/dev/null; then
    missing="${missing:+$missing }chromium"
fi
[ -n "$missing" ] || exit 0

echo "Installing $missing for the tests" >&2
if command -v apt-get >/dev/null; then
    sudo=""
    [ "$(id -u)" -eq 0 ] || sudo=sudo
    # One broken source fails the update, though the others may have what we need.
    $sudo apt-get update -qq || true
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
elif command -v brew >/dev/null; then
    brew install $(echo "$missing" | sed 's/postgresql/postgresql@17/')
else
    echo "Found neither apt nor Homebrew. Install $missing, put the programs on PATH, and try again." >&2
    exit 1
fi
