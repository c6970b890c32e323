# `make` builds build/pgoref and the library. `make help` lists the other targets.
VERSION := 0.1.0
B ?= build

CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wpedantic -Wconversion -Wsign-conversion -Wshadow -Wformat=2 -Wvla \
	-Wstrict-prototypes -Wmissing-prototypes -Wcast-qual -Wundef -Wwrite-strings
# Apart from CFLAGS, so that overriding those keeps the build whole.
LANGUAGE := -std=c11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DPGOREF_VERSION='"$(VERSION)"' \
	-Iref/include -Iref
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) -fPIC -fvisibility=hidden -fno-semantic-interposition \
	$(CPPFLAGS) $(CFLAGS)
LIBRARY_LIBS := -ldeflate -lyajl -lunistring
TOOL_LIBS := $(LIBRARY_LIBS) -lmd
OBJCOPY ?= objcopy
# A short line for each step; V=1 shows the commands, and -s nothing.
QUIETLY = $(if $(V)$(findstring s,$(firstword -$(MAKEFLAGS))),,@echo '  $@';)

CORE_SOURCES := $(wildcard ref/ap/core/*.c)
LIBRARY_SOURCES := $(CORE_SOURCES) $(wildcard ref/*.c ref/*/*.c)
TOOL_SOURCES := $(wildcard tools/*.c tools/cli/*.c tools/conform/*.c tools/merge/*.c)
LIBRARY_OBJECTS := $(LIBRARY_SOURCES:%.c=$(B)/obj/%.o)
TOOL_OBJECTS := $(TOOL_SOURCES:%.c=$(B)/obj/%.o)
SONAME := libpgoref.so.0

# The Debian 12 packages behind `make`. Each .mk file adds what its own targets need.
BUILD_PACKAGES := gcc libc6-dev libdeflate-dev libyajl-dev libunistring-dev libxxhash-dev libmd-dev

.DELETE_ON_ERROR:
.PHONY: all deps demo help clean

all: $(B)/pgoref $(B)/libpgoref.a $(B)/$(SONAME) ## the command and the libraries

# `make deps GOAL` must install first, also under -j.
ifneq ($(filter deps,$(MAKECMDGOALS)),)
.NOTPARALLEL:
endif

deps: ## install the missing packages that the goals after it need
	@tools/install-packages $(BUILD_PACKAGES) $(foreach goal,$(MAKECMDGOALS),$(PACKAGES_$(goal)))

$(B)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(QUIETLY)$(COMPILE) -MMD -MP -c $< -o $@

$(B)/pgoref: $(TOOL_OBJECTS) $(LIBRARY_OBJECTS)
	$(QUIETLY)$(CC) $(CFLAGS) $(LDFLAGS) $^ $(TOOL_LIBS) -o $@

# One object with the private names made local, so that they cannot clash with a program's.
$(B)/libpgoref.a: $(LIBRARY_OBJECTS)
	$(QUIETLY)$(CC) -r -nostdlib $^ -o $(B)/obj/libpgoref.o
	$(OBJCOPY) --localize-hidden $(B)/obj/libpgoref.o
	$(AR) rcs $@ $(B)/obj/libpgoref.o

$(B)/$(SONAME): $(LIBRARY_OBJECTS)
	$(QUIETLY)$(CC) -shared -Wl,-soname,$(SONAME) $(CFLAGS) $(LDFLAGS) $^ $(LIBRARY_LIBS) -o $@

demo: $(B)/pgoref ## check, explain and test against files that the real VM wrote
	@tools/demo $(B)/pgoref

help: ## this list
	@sed -n 's/^\([a-z-]*\):.*## \(.*\)/\1\t\2/p' $(filter-out %.d,$(MAKEFILE_LIST)) | expand -t 14

clean: ## remove all that was built
	rm -rf $(B)

include $(wildcard */*.mk fuzz/*/*.mk tools/*/*.mk)
-include $(shell find $(B)/obj -name '*.d' 2>/dev/null)
