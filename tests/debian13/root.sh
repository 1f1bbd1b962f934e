#!/bin/sh
# usage: root.sh FOLDER MAKE-ARGUMENT...
# Runs make on a copy of the sources, in a root of Debian 13's packages that it first makes in FOLDER if there is
# none. Run it as root in mount and process namespaces of its own, so that no mount or process outlives it.
set -eu

root=$(realpath -m "$1")
shift
cd "$(dirname "$0")/../.."

debian_mirror() {
    # shellcheck disable=SC2016 # apt fills it in
    apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | head -n 1
}

if [ ! -d "$root" ]; then
    [ -n "$(debian_mirror)" ] || apt-get -q update
    mirror=$(debian_mirror)
    [ -n "$mirror" ] || { echo "None of apt's sources is a mirror of Debian." >&2; exit 1; }
    # The mirror is reached as the machine reaches it, through any proxy.
    options=$(mktemp)
    apt-config dump | grep -E '^Acquire::(https?::|Check-)' >"$options" || true
    rm -rf "$root.partial"
    mmdebstrap --mode=root --variant=apt --include=make,ca-certificates --aptopt="$options" \
        --dpkgopt=force-unsafe-io trixie "$root.partial" "deb $mirror trixie main"
    rm "$options"
    # Packages start no services here.
    printf '#!/bin/sh\nexit 101\n' >"$root.partial/usr/sbin/policy-rc.d"
    chmod +x "$root.partial/usr/sbin/policy-rc.d"
    mv "$root.partial" "$root"
fi
[ -x "$root/usr/bin/make" ] || { echo "$root is not a root that this script made." >&2; exit 1; }

# By content, so that only what changed is built again, whichever checkout it comes from.
rsync --recursive --links --perms --checksum --delete --exclude=/.git --exclude='/build*' --exclude=node_modules \
    --exclude=__pycache__ ./ "$root/source/"
cp /etc/resolv.conf /etc/hosts "$root/etc/"
mount --bind "$root" "$root"
mount -t proc proc "$root/proc"
mount --rbind /dev "$root/dev"
mount --rbind /sys "$root/sys"
# Not exec: as the first process, this shell collects the orphans.
chroot "$root" env -i HOME=/root LANG=C.UTF-8 PATH=/usr/sbin:/usr/bin make -C /source --no-print-directory "$@"
