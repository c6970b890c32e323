PACKAGES_bench += python3

.PHONY: bench

$(B)/timer: $(B)/obj/tools/bench/timer.o $(B)/obj/tools/bench/calls.o $(ARCHIVES)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBRARY_LIBS) -o $@

# BENCH='--help' tells how to name peers, fix the seed or choose a format.
bench: $(B)/pgoref $(B)/timer ## time every command and library call, beside any peers
	$(PYTHON) -B tools/bench/bench.py $(B) $(BENCH)
