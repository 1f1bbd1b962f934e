#!/bin/sh
# usage: sysroot.sh FOLDER
# Unpacks the arm64 builds of the project's libraries into FOLDER/root. apt keeps its state in FOLDER too, so
# this needs no privilege and leaves the machine's packages alone.
set -eu

folder=$(realpath -m "$1")
root=$folder/root
rm -rf "$root"
mkdir -p "$root" "$folder/state/lists/partial" "$folder/cache/archives/partial"
: >"$folder/state/status"

apt_get() {
    apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o APT::Sandbox::User="$(id -un)" \
        -o Dir::State="$folder/state" -o Dir::State::status="$folder/state/status" -o Dir::Cache="$folder/cache" "$@"
}

apt_get update || echo "apt-get update failed; going on with the lists at hand." >&2
apt_get clean
grep -e '-dev$' "$(dirname "$0")/../../deploy/packages/build.txt" >"$folder/packages"
# shellcheck disable=SC2046 # one word for each package
apt_get install --yes --download-only --no-install-recommends $(cat "$folder/packages")
# The cross compiler brings its own C library headers, which do not mix with those of another release.
rm "$folder"/cache/archives/libc6-dev_*.deb
for package in "$folder"/cache/archives/*.deb; do
    dpkg-deb --extract "$package" "$root"
done

# An absolute link would lead out to the host's files.
find "$root" -type l -lname '/*' | while read -r link; do
    ln -sfn "$root$(readlink "$link")" "$link"
done
