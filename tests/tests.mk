# The tests run on a build with ASan and UBSan, in $(B)/checked.
TEST_SOURCES := $(wildcard tests/unit/*.c)
TEST_OBJECTS := $(TEST_SOURCES:%.c=$(B)/obj/%.o)
SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
# Without abort_on_error a leak passes under Criterion, and looks like exit code 1 elsewhere.
SANITIZER_OPTIONS := ASAN_OPTIONS=abort_on_error=1 UBSAN_OPTIONS=abort_on_error=1:print_stacktrace=1
# Debian's own, which sees Debian's packages.
PYTHON ?= /usr/bin/python3
JOBS := $(if $(findstring jobserver,$(MAKEFLAGS)),,-j$(shell nproc))

PACKAGES_test += g++ pkg-config libcriterion-dev python3-pytest python3-jsonschema

.PHONY: test test-unit test-cli checked

$(B)/unit-tests: $(TEST_OBJECTS) $(LIBRARY_OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBRARY_LIBS) -lcriterion -o $@

checked:
	@$(MAKE) -s $(JOBS) B=$(B)/checked CFLAGS='$(SANITIZE)' $(B)/checked/pgoref $(B)/checked/unit-tests

# ONLY='suite/*' picks Criterion tests.
test-unit: checked
	$(SANITIZER_OPTIONS) $(B)/checked/unit-tests $(if $(ONLY),--filter '$(ONLY)')

# ONLY=word picks pytest tests.
test-cli: checked all
	$(SANITIZER_OPTIONS) PGOREF_BUILD=$(abspath $(B)) $(PYTHON) -B -m pytest -q -p no:cacheprovider \
		tests/cli $(if $(ONLY),-k '$(ONLY)')

test: test-unit test-cli ## every test, under ASan and UBSan

PACKAGES_mutants += python3

.PHONY: mutants
mutants: $(B)/pgoref ## show that the suite catches a decoder that lacks any one check
	@$(MAKE) -s $(JOBS) B=$(B)/mutant CFLAGS='-O1 -include tests/mutants/switch.h' $(B)/mutant/pgoref
	$(PYTHON) -B tests/mutants/run.py $(B)/pgoref $(B)/mutant/pgoref
