PACKAGES_bench += python3

.PHONY: bench

$(B)/timer: $(patsubst %.c,$(B)/obj/%.o,$(wildcard tools/bench/*.c)) $(ARCHIVES)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(PROGRAM_LIBS) $(LIBRARY_LIBS) -o $@

# BENCH='--help' tells how to name peers, fix the seed, or choose a part or a format.
# The writer of ELF files is that of the fuzzers' seeds.
bench: $(B)/pgoref $(B)/timer ## time every command and library call, beside any peers
	PYTHONPATH=fuzz/scripts $(PYTHON) -B tools/bench/bench.py $(B) $(BENCH)
