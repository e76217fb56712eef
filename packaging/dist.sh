#!/bin/sh
# Writes the release files into the folder given. Run it through `make dist`.
set -eu
umask 022
mkdir -p "$1"
dist=$(cd "$1" && pwd)
STAGE=$(mktemp -d)
trap 'rm -rf "$STAGE"' EXIT
export STAGE

for ARCH in amd64 arm64; do
	export ARCH
	name="chroaring_${VERSION#v}_linux_$ARCH"
	mkdir "$STAGE/$name"
	GOOS=linux GOARCH=$ARCH go build -trimpath -ldflags "$LDFLAGS" -o "$STAGE/chroaring" ./cmd/chroaring
	install -m 0755 "$STAGE/chroaring" "$STAGE/$name"
	install -m 0644 LICENSE README.md README.zh-CN.md clickhouse-config/chroaring_function.xml "$STAGE/$name"
	tar -C "$STAGE" --owner=0 --group=0 --numeric-owner -czf "$dist/$name.tar.gz" "$name"
	for packager in deb rpm; do
		$NFPM package --config packaging/nfpm.yaml --packager $packager --target "$dist"
	done
done
install -m 0644 hive/target/chroaring-hive.jar "$dist/chroaring-hive-${VERSION#v}.jar"
cd "$dist"
sha256sum chroaring[-_]* >checksums.txt
