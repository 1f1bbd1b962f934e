#!/bin/sh
# Installs what is missing from the named lists of Debian packages, which lie beside this script.
#
#   install.sh LIST...             such as: install.sh build test
#   install.sh --missing LIST...   only print the names
#
# A list has one package a line. One followed by "optional" is passed over where apt does not have it.
set -eu

here=$(dirname "$0")

# Installed packages and the names that they provide.
present() {
    dpkg-query --show --showformat='${db:Status-Status},${Package},${Provides}\n' |
        sed -n 's/^installed,//p' | tr ',' '\n' | awk '{ print $1 }'
}

available() {
    LC_ALL=C apt-cache policy "$1" | grep -q 'Candidate: [0-9]'
}

missing() {
    installed=$(present)
    for list; do
        sed -e 's/#.*//' -e '/^[[:space:]]*$/d' "$here/$list.txt"
    done | sort -u | while read -r name need; do
        if ! echo "$installed" | grep -qxF "$name" && { [ "$need" != optional ] || available "$name"; }; then
            printf '%s ' "$name"
        fi
    done | sed 's/ $//'
}

as_root() {
    if [ "$(id -u)" -eq 0 ]; then
        "$@"
    elif command -v sudo >/dev/null; then
        sudo "$@"
    else
        echo "There is no sudo. As root, run: apt-get install $names" >&2
        exit 1
    fi
}

apt_get() {
    as_root env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=300 "$@"
}

only_print=false
if [ "${1-}" = --missing ]; then
    only_print=true
    shift
fi
for list; do
    [ -f "$here/$list.txt" ] || { echo "There is no package list $here/$list.txt" >&2; exit 2; }
done
if ! command -v apt-get >/dev/null; then
    $only_print || echo "There is no apt here. Going on as if the packages of these lists in $here were installed: $*" >&2
    exit 0
fi

names=$(missing "$@")
if $only_print; then
    echo "$names"
elif [ -n "$names" ]; then
    echo "Missing packages: $names"
    # One unreachable source fails the update, yet the others may have all that is needed.
    apt_get update || echo "apt-get update failed; going on with the lists at hand." >&2
    names=$(missing "$@")
    echo "Installing: $names"
    # shellcheck disable=SC2086 # one word for each package
    apt_get install --yes --no-install-recommends $names
fi
