#!/bin/sh
# Packs what `make deb` has staged. Usage: deb.sh BUILD VERSION MAINTAINER
set -eu
version=$2
maintainer=$3
stage=debian/aiesim
cd "$1/deb"

gzip -9n "$stage/usr/share/man/man1/aiesim.1"
mv "$stage/usr/share/doc/aiesim/LICENSE" "$stage/usr/share/doc/aiesim/copyright"
mkdir -m 755 "$stage/DEBIAN"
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
