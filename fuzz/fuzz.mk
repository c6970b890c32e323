# Fuzzing, and the measures of it. See README.md in this folder.
FUZZ_SECONDS ?= 60
LIBRARY_HARNESSES := decode encode $(FORMATS) json patch merge abc filter generate art-calls \
	trace-calls dex class mapping zip elf
# The slowest start first.
HARNESSES ?= large runner command recipes $(LIBRARY_HARNESSES)
SCRIPT = $(PYTHON) -B fuzz/scripts/$(1).py

LIBFUZZER_PACKAGES := $(BUILD_PACKAGES) python3 clang libclang-rt-dev llvm
AFL_PACKAGES := $(LIBFUZZER_PACKAGES) afl++
PACKAGES_fuzz += $(LIBFUZZER_PACKAGES)
PACKAGES_fuzz-msan += $(LIBFUZZER_PACKAGES)
PACKAGES_fuzz-bare += $(LIBFUZZER_PACKAGES)
PACKAGES_fuzz-afl += $(AFL_PACKAGES)
PACKAGES_fuzz-rules += $(AFL_PACKAGES)
PACKAGES_fuzz-planted += $(AFL_PACKAGES)
PACKAGES_fuzz-coverage += python3
PACKAGES_coverage += python3 libcriterion-dev

.PHONY: mutator fuzzers fuzz fuzz-afl fuzz-msan fuzz-bare fuzz-rules fuzz-planted replayers coverage
.PHONY: replay campaign campaign-update campaign-report campaign-save fuzz-coverage

# ---- Within one build ----

MUTATOR := $(B)/libpgoref-mutator.so
$(MUTATOR): $(B)/obj/fuzz/mutator/afl.o $(LIBRARY_OBJECTS)
	$(QUIETLY)$(CC) -shared -Wl,-Bsymbolic $(CFLAGS) $(LDFLAGS) $^ $(LIBRARY_LIBS) -o $@

mutator: $(MUTATOR) ## the mutator and the decoder, for your own harness

# The mutator with a private copy of the library, to link into other builds. Without their
# instrumentation it is faster, and adds nothing to what the engine takes for coverage.
$(B)/mutator.o: $(LIBRARY_OBJECTS)
	$(CC) -r -nostdlib $^ -o $@
	$(OBJCOPY) --redefine-sym pgoref_mutate=plain_mutate --keep-global-symbol=plain_mutate $@

# ENGINE is a flag or a file that gives main(). WITH_MUTATOR is that object of another build, if any.
ENGINE ?= $(B)/obj/fuzz/replay.o
FUZZ_LINKER ?= $(CC) $(CFLAGS)
FUZZERS ?= $(B)/bin
HARNESS_OBJECTS := $(patsubst %.c,$(B)/obj/%.o,$(wildcard fuzz/harnesses/*.c fuzz/command/*.c))
SANDBOX_OBJECTS := $(patsubst %.c,$(B)/obj/%.o,$(wildcard fuzz/sandbox/*.c))
MAIN_OBJECT := $(B)/obj/tools/main.o
FUZZED_OBJECTS := $(MAIN_OBJECT) $(filter-out $(MAIN_OBJECT),$(TOOL_OBJECTS)) $(LIBRARY_OBJECTS) \
	$(PROGRAM_OBJECTS)

# With COUNT_STEPS=1, each basic block of the library and the command tells sandbox/meter.c.
$(FUZZED_OBJECTS): private COMPILE += $(if $(COUNT_STEPS),-fsanitize-coverage=trace-pc)

$(FUZZERS).o: fuzz/sandbox/confine $(SANDBOX_OBJECTS) $(FUZZED_OBJECTS)
	@mkdir -p $(@D)
	OBJCOPY='$(OBJCOPY)' $< $@ '$(SANDBOX_OBJECTS)' $(FUZZED_OBJECTS)

$(FUZZERS)/all: $(HARNESS_OBJECTS) $(SANDBOX_OBJECTS) $(FUZZERS).o $(WITH_MUTATOR) \
		$(filter %.o,$(ENGINE))
	@mkdir -p $(@D)
	$(FUZZ_LINKER) $(LDFLAGS) $^ $(filter-out %.o,$(ENGINE)) $(TOOL_LIBS) -o $@

fuzzers: $(FUZZERS)/all
	@for name in $(HARNESSES); do ln -f $< $(FUZZERS)/$$name; done

# ---- The builds, in $(B)/fuzz ----

FUZZING_MODE := -DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
FOR_FUZZING := -g -fsanitize=fuzzer-no-link $(FUZZING_MODE)
WITH_ASAN := -O1 -fsanitize=address,undefined -fno-sanitize-recover=all -DPGOREF_POISON
BUILD_libfuzzer := CC=clang COUNT_STEPS=1 CFLAGS='$(FOR_FUZZING) $(WITH_ASAN)'
BUILD_bare := CC=clang COUNT_STEPS=1 CFLAGS='$(FOR_FUZZING) -O2 -fno-sanitize-coverage=trace-cmp'
BUILD_msan := CC=clang COUNT_STEPS=1 CFLAGS='$(FOR_FUZZING) -O1 -fsanitize=memory'
BUILD_afl := CC='AFL_QUIET=1 afl-clang-fast' COUNT_STEPS=1 CFLAGS='-g $(WITH_ASAN)'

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

fuzz-msan: fuzzers-msan ## the same with libFuzzer and MSan
	@$(RUN_FUZZERS) $(HARNESSES)

fuzz-bare: fuzzers-bare ## the same with libFuzzer alone, for speed
	@$(RUN_FUZZERS) $(HARNESSES)

replay: fuzzers-libfuzzer ## run the file INPUT through HARNESS, and show what the command printed
	FUZZ_SHOW=1 $(B)/fuzz/libfuzzer/bin/$(HARNESS) '$(INPUT)'

# ---- A campaign, which keeps its state in the folder CAMPAIGN ----

CAMPAIGN ?= $(B)/campaign
CAMPAIGN_HOURS ?= 4
IN_CAMPAIGN = $(call SCRIPT,campaign) '$(CAMPAIGN)'

campaign-update: fuzzers-libfuzzer fuzzers-afl ## give the campaign this build, even while it runs
	@$(IN_CAMPAIGN) add $(B) $(HARNESSES)

campaign: campaign-update ## start or continue: both engines, for CAMPAIGN_HOURS and until nothing is new
	@$(IN_CAMPAIGN) run $(CAMPAIGN_HOURS) $(HARNESSES)

campaign-report: ## its CPU time, executions, last new coverage and findings
	@$(IN_CAMPAIGN) report

campaign-save: campaign-update ## minimise its inputs into fuzz/corpus
	@$(IN_CAMPAIGN) save $(HARNESSES)

# ---- Measures ----

fuzz-rules: fuzzers-libfuzzer fuzzers-afl $(B)/pgoref ## which rules each engine reaches from one seed
	@$(call SCRIPT,rules) $(B) $(FUZZ_SECONDS)

# ONLY=word picks bugs by name.
fuzz-planted: fuzzers-libfuzzer fuzzers-afl ## how soon each engine finds planted bugs
	@$(call SCRIPT,planted) $(B) $(FUZZ_SECONDS) $(ONLY)

# Takes a build, its harnesses and any option.
REPLAY_SEEDS = for name in $(2); do $(1)/bin/$$name $(3) $(1)/seeds/$$name/* >/dev/null || exit; done

COVERED := $(B)/coverage
coverage: ## fail below 100% of the core's lines and branches, or 95% of the other lines in ref/
	@$(MAKE) -s $(JOBS) B=$(COVERED) CC=gcc CFLAGS='-O0 --coverage' $(COVERED)/unit-tests fuzzers
	@find $(COVERED) -name '*.gcda' -delete
	$(COVERED)/unit-tests
	@$(call SCRIPT,seeds) $(COVERED)/seeds $(LIBRARY_HARNESSES)
	@$(call REPLAY_SEEDS,$(COVERED),$(LIBRARY_HARNESSES))
	@$(call SCRIPT,coverage) tests $(COVERED)/missed.txt $(LIBRARY_SOURCES:%.c=$(COVERED)/obj/%.o)

FUZZ_COVERED := $(B)/fuzz/coverage
fuzz-coverage: ## fail if the fuzzers' inputs alone run under 95% of the lines of ref/, or 85% of tools/
	@$(MAKE) -s $(JOBS) B=$(FUZZ_COVERED) CC=gcc CFLAGS='-O0 --coverage $(FUZZING_MODE)' fuzzers
	@find $(FUZZ_COVERED) -name '*.gcda' -delete
	@$(call SCRIPT,seeds) $(FUZZ_COVERED)/seeds $(HARNESSES)
	@$(call SCRIPT,corpus) $(FUZZ_COVERED)/seeds $(HARNESSES)
	@$(call REPLAY_SEEDS,$(FUZZ_COVERED),$(HARNESSES),-runs=0)
	@$(call SCRIPT,coverage) fuzzing $(FUZZ_COVERED)/missed.txt $(FUZZED_OBJECTS:$(B)/%=$(FUZZ_COVERED)/%)

# ---- For tests/cli/test_fuzz.py ----

replayers: checked $(MUTATOR)
	@$(MAKE) -s $(JOBS) B=$(B)/checked CFLAGS='$(SANITIZE)' fuzzers

test-cli: replayers
