# The tests run on a build with ASan and UBSan, in $(B)/checked.
TEST_SOURCES := $(wildcard tests/unit/*.c)
TEST_OBJECTS := $(TEST_SOURCES:%.c=$(B)/obj/%.o)
SANITIZE := -O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer \
	-DPGOREF_POISON
# The tests start the command thousands of times, and these make a start a third cheaper.
SANITIZE_LINK = -no-pie $(if $(findstring clang,$(shell $(CC) --version)),,-static-libasan -static-libubsan)
# Without abort_on_error a leak passes under Criterion, and looks like exit code 1 elsewhere.
SANITIZER_OPTIONS := ASAN_OPTIONS=abort_on_error=1 UBSAN_OPTIONS=abort_on_error=1:print_stacktrace=1
# Debian's own, which sees Debian's packages.
PYTHON ?= /usr/bin/python3
JOBS := $(if $(findstring jobserver,$(MAKEFLAGS)),,-j$(shell nproc))

PACKAGES_test += g++ pkg-config libcriterion-dev python3-pytest python3-pytest-xdist \
	python3-jsonschema clang

PACKAGES_test-unit = $(PACKAGES_test)
PACKAGES_test-cli = $(PACKAGES_test)

.PHONY: test test-unit test-cli checked

$(B)/unit-tests: $(TEST_OBJECTS) $(LIBRARY_OBJECTS) $(PROGRAM_OBJECTS) $(REPORT_OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(TOOL_LIBS) -lcriterion -o $@

$(B)/pgoref-failing: $(TOOL_OBJECTS) $(B)/obj/tests/failure/inject.o $(ARCHIVES)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(TOOL_LIBS) -o $@ \
		$(foreach name,malloc calloc realloc mkostemp64 write fsync rename,-Wl,--wrap=$(name))

checked:
	@$(MAKE) -s $(JOBS) B=$(B)/checked CFLAGS='$(SANITIZE)' LDFLAGS='$(LDFLAGS) $(SANITIZE_LINK)' \
		$(addprefix $(B)/checked/,pgoref pgoref-failing unit-tests)

test-unit: checked ## the tests in C; ONLY='suite/*' picks some
	$(SANITIZER_OPTIONS) $(B)/checked/unit-tests $(if $(ONLY),--filter '$(ONLY)')

$(B)/samples: corpus/samples/producers.tar.xz
	rm -rf $@
	$(PYTHON) -m tarfile -e $< $@

# With psutil installed, `-n auto` would count the processors of the whole machine.
test-cli: checked $(B)/samples ## the tests of the command; ONLY=word picks some
	@$(MAKE) -s $(JOBS) all $(B)/obj/tests/mutants/judge.o
	$(SANITIZER_OPTIONS) PGOREF_BUILD=$(abspath $(B)) $(PYTHON) -B -m pytest -q -rfEs -p no:cacheprovider \
		-n $(shell nproc) tests/cli $(if $(ONLY),-k '$(ONLY)')

test: ## every test, under ASan and UBSan
	@$(MAKE) -k --no-print-directory test-unit test-cli

PACKAGES_mutants += python3

.PHONY: mutants
mutants: $(B)/pgoref ## show that the suite catches a decoder that lacks any one check
	@$(MAKE) -s $(JOBS) B=$(B)/mutant CFLAGS='-O0 -include tests/mutants/switch.h' $(B)/mutant/pgoref
	$(PYTHON) -B tests/mutants/run.py $(B)/pgoref $(B)/mutant/pgoref

PACKAGES_mutation += python3 clang

# TARGET=art picks targets, and SAMPLE=100 SEED=2 draws that many mutants of each. See tests/mutants/.
.PHONY: mutation
mutation: $(B)/pgoref $(B)/obj/tests/mutants/judge.o ## score the corpus on small changes to the code
	@$(PYTHON) -B tests/mutants/score.py --build $(B) --libraries='$(LIBRARY_LIBS)' \
		--flags='$(filter-out -DPGOREF_VERSION%,$(LANGUAGE)) $(PRIVATE_HEADERS)' \
		$(if $(SAMPLE),--sample $(SAMPLE)) $(if $(SEED),--seed $(SEED)) \
		$(if $(QUICK),--quick) $(TARGET)

PACKAGES_planted += python3 nodejs

.PHONY: planted
planted: $(B)/pgoref ## show that the suite catches each bug of a second implementation; ONLY=word picks some
	$(PYTHON) -B tests/planted/run.py $(B)/pgoref $(ONLY)

PACKAGES_cross += qemu-user gcc-i686-linux-gnu libc6-dev-i386-cross gcc-s390x-linux-gnu \
	libc6-dev-s390x-cross

.PHONY: cross
cross: $(B)/pgoref ## the corpus and `gen` on a 32-bit and on a big-endian machine
	tests/cross/run $(B)/pgoref $(B)/i386 i386 i686-linux-gnu qemu-i386
	tests/cross/run $(B)/pgoref $(B)/s390x s390x s390x-linux-gnu qemu-s390x

PACKAGES_test-install += git clang pkg-config

.PHONY: test-install
test-install: ## install from the tarball and from a clone, and use that without the source
	tests/install

PACKAGES_lint += clang clang-format clang-tidy libcriterion-dev mypy flake8 shellcheck
ALL_C := $(shell find ref tools tests fuzz -name '*.c')
ALL_HEADERS := $(shell find ref tools tests fuzz -name '*.h')
ALL_PYTHON = $(shell find tools tests fuzz -name '*.py')

.PHONY: lint lint-format lint-python lint-shell lint-gcc
lint: ## clang-format, clang-tidy, gcc and clang with -Werror, flake8, mypy and shellcheck
	@$(MAKE) -s -k $(JOBS) lint-format lint-python lint-shell lint-gcc $(ALL_C:%=$(B)/tidy/%)
	@echo 'lint: clean'

# The example format is linted where it stands.
$(B)/spec/folded_rules.h: tests/example/folded.md spec/rules.awk
	@mkdir -p $(@D)
	awk -v name=folded -f spec/rules.awk $< > $@
$(B)/obj/tests/example/format.o $(B)/tidy/tests/example/format.c: $(B)/spec/folded_rules.h

lint-format:
	clang-format --dry-run -Werror $(ALL_C) $(ALL_HEADERS)

lint-python:
	$(PYTHON) -m flake8 $(ALL_PYTHON)
	$(PYTHON) -m mypy --strict --cache-dir $(B)/mypy $(filter-out tests/%,$(ALL_PYTHON))

lint-shell:
	shellcheck $(shell grep -rIlE '^#!/bin/(ba)?sh' .ci tools tests fuzz)

# Some of gcc's warnings need its optimiser. BUILT_WITH_WERROR=1 leaves out what `make` compiles.
STRICT_C = $(filter-out $(if $(BUILT_WITH_WERROR),$(LIBRARY_SOURCES) $(PROGRAM_SOURCES) \
	$(TOOL_SOURCES)),$(ALL_C))
lint-gcc:
	$(MAKE) CC=gcc B=$(B)/strict CFLAGS='-O2 -Werror' CPPFLAGS=-Ifuzz/mutator \
		$(STRICT_C:%.c=$(B)/strict/obj/%.o)

$(B)/tidy/%.c: %.c .clang-tidy $(ALL_HEADERS) $(RULE_HEADERS)
	@mkdir -p $(@D)
	clang $(LANGUAGE) $(PRIVATE_HEADERS) -Ifuzz/mutator $(WARNINGS) -Werror -fsyntax-only $<
	clang-tidy --quiet $< -- $(LANGUAGE) $(PRIVATE_HEADERS) -Ifuzz/mutator $(WARNINGS) -Werror \
		> $@ 2>&1 || { cat $@; false; }
