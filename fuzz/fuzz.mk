# Fuzzing, and the measures of it. See README.md in this folder.
FUZZ_SECONDS ?= 60
HARNESSES ?= decode encode $(FORMATS) json patch merge abc
SCRIPT = $(PYTHON) -B fuzz/scripts/$(1).py

LIBFUZZER_PACKAGES := $(BUILD_PACKAGES) python3 clang libclang-rt-dev llvm
AFL_PACKAGES := $(LIBFUZZER_PACKAGES) afl++
PACKAGES_fuzz += $(LIBFUZZER_PACKAGES)
PACKAGES_fuzz-msan += $(LIBFUZZER_PACKAGES)
PACKAGES_fuzz-bare += $(LIBFUZZER_PACKAGES)
PACKAGES_fuzz-afl += $(AFL_PACKAGES)
PACKAGES_fuzz-rules += $(AFL_PACKAGES)
PACKAGES_fuzz-planted += $(AFL_PACKAGES)
PACKAGES_coverage += python3 libcriterion-dev

.PHONY: mutator fuzzers fuzz fuzz-afl fuzz-msan fuzz-bare fuzz-rules fuzz-planted replayers coverage

# ---- Within one build ----

MUTATOR := $(B)/libpgoref-mutator.so
$(MUTATOR): $(B)/obj/fuzz/mutator/afl.o $(LIBRARY_OBJECTS)
	$(QUIETLY)$(CC) -shared -Wl,-Bsymbolic $(CFLAGS) $(LDFLAGS) $^ $(LIBRARY_LIBS) -o $@

mutator: $(MUTATOR) ## the mutator and the decoder, for your own harness

# The mutator with a private copy of the library, to link into other builds. Without their
# instrumentation it is faster, and adds nothing to what the engine takes for coverage.
$(B)/mutator.o: $(LIBRARY_OBJECTS)
	$(CC) -r -nostdlib $^ -o $@
	$(OBJCOPY) --keep-global-symbol=pgoref_mutate $@

# ENGINE is a flag or a file that gives main(). By default the mutator is built like the rest.
ENGINE ?= $(B)/obj/fuzz/replay.o
OWN_MUTATOR := $(B)/obj/ref/golden/mutate.o
WITH_MUTATOR ?= $(OWN_MUTATOR)
FUZZ_LINKER ?= $(CC) $(CFLAGS)
FUZZERS ?= $(B)/bin
HARNESS_OBJECTS := $(patsubst %.c,$(B)/obj/%.o,$(wildcard fuzz/harnesses/*.c))

$(FUZZERS)/all: $(HARNESS_OBJECTS) $(filter-out $(OWN_MUTATOR),$(LIBRARY_OBJECTS)) \
		$(REPORT_OBJECTS) $(WITH_MUTATOR) $(filter %.o,$(ENGINE))
	@mkdir -p $(@D)
	$(FUZZ_LINKER) $(LDFLAGS) $^ $(filter-out %.o,$(ENGINE)) $(LIBRARY_LIBS) -o $@

fuzzers: $(FUZZERS)/all
	@for name in $(HARNESSES); do ln -f $< $(FUZZERS)/$$name; done

# ---- The builds, in $(B)/fuzz ----

FOR_FUZZING := -g -fsanitize=fuzzer-no-link -DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
WITH_ASAN := -O1 -fsanitize=address,undefined -fno-sanitize-recover=all
BUILD_libfuzzer := CC=clang CFLAGS='$(FOR_FUZZING) $(WITH_ASAN)'
BUILD_bare := CC=clang CFLAGS='$(FOR_FUZZING) -O2 -fno-sanitize-coverage=trace-cmp'
BUILD_msan := CC=clang CFLAGS='$(FOR_FUZZING) -O1 -fsanitize=memory -DFUZZ_WITHOUT_YAJL'
BUILD_afl := CC='AFL_QUIET=1 afl-clang-fast' CFLAGS='-g $(WITH_ASAN)'

fuzzers-%:
	@tools/install-packages $(if $(filter afl,$*),$(AFL_PACKAGES),$(LIBFUZZER_PACKAGES))
	@$(MAKE) -s $(JOBS) $(MUTATOR) $(B)/mutator.o
	@$(MAKE) -s $(JOBS) B=$(B)/fuzz/$* $(BUILD_$*) ENGINE=-fsanitize=fuzzer \
		WITH_MUTATOR=$(B)/mutator.o $(PLANTED) fuzzers

RUN_FUZZERS = $(call SCRIPT,run) $(B) $(<:fuzzers-%=%) $(FUZZ_SECONDS)

fuzz: fuzzers-libfuzzer ## libFuzzer with ASan and UBSan: each harness for FUZZ_SECONDS
	@$(RUN_FUZZERS) $(HARNESSES)

fuzz-afl: fuzzers-afl ## the same with AFL++
	@$(RUN_FUZZERS) $(HARNESSES)

# Debian's YAJL is not built with MSan, which therefore takes all that it writes for uninitialised.
fuzz-msan: fuzzers-msan ## the same with libFuzzer and MSan, less the reading of JSON
	@$(RUN_FUZZERS) $(filter-out json,$(HARNESSES))

fuzz-bare: fuzzers-bare ## the same with libFuzzer alone, for speed
	@$(RUN_FUZZERS) $(HARNESSES)

# ---- Measures ----

fuzz-rules: fuzzers-libfuzzer fuzzers-afl $(B)/pgoref ## which rules each engine reaches from one seed
	@$(call SCRIPT,rules) $(B) $(FUZZ_SECONDS)

# ONLY=word picks bugs by name.
fuzz-planted: fuzzers-libfuzzer fuzzers-afl ## how soon each engine finds planted bugs
	@$(call SCRIPT,planted) $(B) $(FUZZ_SECONDS) $(ONLY)

COVERED := $(B)/coverage
coverage: ## fail below 100% of the core's lines and branches, or 95% of the other lines in ref/
	@$(MAKE) -s $(JOBS) B=$(COVERED) CC=gcc CFLAGS='-O0 --coverage' $(COVERED)/unit-tests fuzzers
	@find $(COVERED) -name '*.gcda' -delete
	$(COVERED)/unit-tests
	@$(call SCRIPT,seeds) $(COVERED)/seeds $(HARNESSES)
	@for name in $(HARNESSES); do \
		$(COVERED)/bin/$$name $(COVERED)/seeds/$$name/* >/dev/null || exit; done
	@$(call SCRIPT,coverage) $(COVERED)/missed.txt $(LIBRARY_SOURCES:%.c=$(COVERED)/obj/%.o)

# ---- For tests/cli/test_fuzz.py ----

replayers: checked $(MUTATOR)
	@$(MAKE) -s $(JOBS) B=$(B)/checked CFLAGS='$(SANITIZE)' fuzzers

test-cli: replayers
