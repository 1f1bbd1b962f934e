#!/bin/sh
# usage: pack.sh FOLDER VERSION
# Packs the tree installed at FOLDER/debian/rasterd, the layout that dpkg's tools expect, into FOLDER/../*.deb.
set -eu
umask 022

here=$(dirname "$(realpath "$0")")
version=$2
tree=debian/rasterd
cd "$1"

cp "$here/control" debian/control
cat >debian/changelog <<END
rasterd ($version) unstable; urgency=medium

  * Built from the source tree.

 -- $(sed -n 's/^Maintainer: //p' debian/control)  $(date -R)
END

mkdir "$tree/DEBIAN"
for script in postinst prerm postrm; do
    install -m 755 "$here/$script.sh" "$tree/DEBIAN/$script"
done
echo /etc/rasterd/rasterd.conf >"$tree/DEBIAN/conffiles"
gzip -9n "$tree/usr/share/man/man1/rasterd.1"
strip "$tree/usr/bin/rasterd" "$tree/usr/libexec/rasterd/rasterd-import"
(cd "$tree" && find usr -type f -exec md5sum {} + >DEBIAN/md5sums)

dpkg-shlibdeps --warnings=0 "$tree/usr/bin/rasterd" "$tree/usr/libexec/rasterd/rasterd-import"
dpkg-gencontrol -P"$tree"
dpkg-deb --root-owner-group --build "$tree" "$(realpath ..)"
