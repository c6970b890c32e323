#!/bin/sh
# Builds as OSS-Fuzz asks: with $CC, $CFLAGS and $LIB_FUZZING_ENGINE, linked by $CXX with $CXXFLAGS,
# into $OUT, each harness beside its dictionary, options and seeds. Without $CFLAGS, $SANITIZER
# (address, undefined or memory) chooses them.
set -eu
cd "$(dirname "$0")/.."

: "${CC:=clang}" "${SANITIZER:=address}" "${LIB_FUZZING_ENGINE:=-fsanitize=fuzzer}"
: "${CFLAGS:=-O1 -g -DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION -fsanitize=fuzzer-no-link \
-fsanitize=$SANITIZER -fno-sanitize-recover=all}"
poison=
[ "$SANITIZER" != address ] || poison=-DPGOREF_POISON
libraries='-l:libelf.a -l:libminizip.a -l:libz.a'
libraries="$libraries -l:libdeflate.a -l:libyajl_s.a -l:libunistring.a -l:libmd.a"

# Make does not see a change of flags, so each set of them has a folder.
base=${WORK:-build}/oss-fuzz
work=$base/$SANITIZER-$(echo "$CC $CFLAGS $LIB_FUZZING_ENGINE" | cksum | cut -d' ' -f1)
make -s -j"$(nproc)" B="$base/plain" CC=cc CFLAGS=-O2 "$base/plain/mutator.o"
make -s -j"$(nproc)" B="$work" CC="$CC" CFLAGS="$CFLAGS $poison" COUNT_STEPS=1 \
    ENGINE="$LIB_FUZZING_ENGINE" FUZZ_LINKER="${CXX:-$CC} ${CXXFLAGS:-$CFLAGS}" \
    WITH_MUTATOR="$base/plain/mutator.o" \
    LDFLAGS="-Wl,-rpath,'\$\$ORIGIN'" TOOL_LIBS="$libraries" fuzzers

mkdir -p "$OUT"
# The harnesses load Capstone when they need it, also where it is not installed.
cp "$(dirname "$($CC -print-file-name=libcapstone.so)")"/libcapstone.so.[0-9] "$OUT"
for program in "$work"/bin/*; do
    name=${program##*/}
    [ "$name" != all ] || continue
    python3 -B fuzz/scripts/seeds.py "$work/seeds" "$name"
    python3 -B fuzz/scripts/corpus.py "$work/seeds" "$name"
    cp "$program" "$work/seeds/$name.options" "$OUT"
    [ ! -s "$work/seeds/$name.dict" ] || cp "$work/seeds/$name.dict" "$OUT"
    python3 -m zipfile -c "$OUT/${name}_seed_corpus.zip" "$work/seeds/$name"/*
done
