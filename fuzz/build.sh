#!/bin/sh
# Builds as OSS-Fuzz asks: with $CC, $CFLAGS and $LIB_FUZZING_ENGINE, linked by $CXX with $CXXFLAGS,
# into $OUT, each harness beside its dictionary, options and seeds.
set -eu
cd "$(dirname "$0")/.."

work=${WORK:-build}/oss-fuzz
make -s -j"$(nproc)" B="$work/plain" CC=cc CFLAGS=-O2 "$work/plain/mutator.o"
make -s -j"$(nproc)" B="$work" CC="$CC" CFLAGS="$CFLAGS" ENGINE="$LIB_FUZZING_ENGINE" \
    FUZZ_LINKER="${CXX:-$CC} ${CXXFLAGS:-$CFLAGS}" WITH_MUTATOR="$work/plain/mutator.o" \
    LIBRARY_LIBS='-l:libdeflate.a -l:libyajl_s.a -l:libunistring.a' fuzzers

for program in "$work"/bin/*; do
    name=${program##*/}
    [ "$name" != all ] || continue
    python3 -B fuzz/scripts/seeds.py "$work/seeds" "$name"
    cp "$program" "$work/seeds/$name.dict" "$work/seeds/$name.options" "$OUT"
    python3 -m zipfile -c "$OUT/${name}_seed_corpus.zip" "$work/seeds/$name"/*
done
