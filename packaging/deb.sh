#!/bin/sh
# Packs what `make deb` has staged. Usage: deb.sh BUILD VERSION MAINTAINER
set -eu
version=$2
maintainer=$3
stage=debian/aiesim
doc=$stage/usr/share/doc/aiesim
umask 022
cd "$1/deb"

gzip -9n "$stage/usr/share/man/man1/aiesim.1"
for program in aiesim-viz aiesim-mlir-aie; do
    ln -s aiesim.1.gz "$stage/usr/share/man/man1/$program.1.gz"
done

# Debian ships the Apache licence once for all packages, and wants a changelog in its own format.
sed '/^ *Apache License$/,/^---- LLVM Exceptions/{/^---- LLVM/!d;i\
The Apache License, Version 2.0, is in /usr/share/common-licenses/Apache-2.0.\

}' "$doc/LICENSE" >"$doc/copyright"
rm "$doc/LICENSE"
printf 'aiesim (%s) unstable; urgency=medium\n\n  * See CHANGELOG.md.\n\n -- %s  %s\n' "$version" \
    "$maintainer" "$(date -R -d "@${SOURCE_DATE_EPOCH:-$(date +%s)}")" | gzip -9n >"$doc/changelog.gz"

mkdir "$stage/DEBIAN"
echo "libaiesim 0 aiesim (>= $version)" >"$stage/DEBIAN/shlibs"
(cd "$stage" && find usr -type f -exec md5sum {} +) >"$stage/DEBIAN/md5sums"
echo 'activate-noawait ldconfig' >"$stage/DEBIAN/triggers"
printf 'Source: aiesim\n' >debian/control
libraries=$(dpkg-shlibdeps -O "$stage"/usr/bin/* | sed -n 's/^shlibs:Depends=//p')
if [ -e "$stage/usr/bin/aiesim-viz" ]; then
    libraries="$libraries, fonts-dejavu-core"
fi

cat >"$stage/DEBIAN/control" <<END
Package: aiesim
Version: $version
Architecture: $(dpkg --print-architecture)
Maintainer: $maintainer
Installed-Size: $(du -sk "$stage/usr" | cut -f1)
Depends: $libraries
Suggests: python3, python3-numpy
Section: devel
Priority: optional
Description: simulator and checker for the DMA programs of AMD NPUs
 aiesim runs the instructions that mlir-aie emits on a model of the DMA
 channels, task queues, locks and streams of a Ryzen AI NPU. It reports hangs
 and corrupted transfers under any timing, at the source line that causes them.
END
dpkg-deb --root-owner-group --build "$stage" ..
