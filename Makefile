# `make` builds build/pgoref and the library. `make help` lists the other targets.
VERSION := 0.1.0
B ?= build

CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wpedantic -Wconversion -Wsign-conversion -Wshadow -Wformat=2 -Wvla \
	-Wstrict-prototypes -Wmissing-prototypes -Wcast-qual -Wundef -Wwrite-strings
# Apart from CFLAGS, so that overriding those keeps the build whole.
LANGUAGE := -std=c11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DPGOREF_VERSION='"$(VERSION)"' \
	-Iref/include
# For all except tools/, which sees only the public headers, as any other program does.
PRIVATE_HEADERS := -Iref -I$(B)
COMPILE = $(CC) $(LANGUAGE) $(PRIVATE_HEADERS) $(WARNINGS) -fPIC -fvisibility=hidden \
	-fno-semantic-interposition $(CPPFLAGS) $(CFLAGS)
LIBRARY_LIBS := -ldeflate -lyajl -lunistring
PROGRAM_LIBS := -lelf -lminizip
TOOL_LIBS := $(PROGRAM_LIBS) $(LIBRARY_LIBS) -lmd
# STATIC=1 links those into the command. It starts sooner, but misses the system's updates of them.
STATIC_LIBS := -Wl,-Bstatic $(subst -lyajl,-lyajl_s,$(TOOL_LIBS)) -lz -Wl,-Bdynamic
OBJCOPY ?= objcopy
# A short line for each step; V=1 shows the commands, and -s nothing.
QUIETLY = $(if $(V)$(findstring s,$(firstword -$(MAKEFLAGS))),,@echo '  $@';)

FORMATS := $(patsubst ref/formats/%/format.c,%,$(wildcard ref/formats/*/format.c))
CORE_SOURCES := $(wildcard ref/ap/core/*.c)
SUPPORT_SOURCES := $(wildcard ref/support/*.c ref/model/*.c ref/json/*.c)
PROGRAM_SOURCES := $(wildcard ref/program/*.c ref/program/*/*.c)
LIBRARY_SOURCES := $(filter-out $(PROGRAM_SOURCES),$(wildcard ref/*/*.c ref/*/*/*.c))
TOOL_SOURCES := $(filter-out tools/bench/%,$(wildcard tools/*.c tools/*/*.c))
LIBRARY_OBJECTS := $(LIBRARY_SOURCES:%.c=$(B)/obj/%.o)
PROGRAM_OBJECTS := $(PROGRAM_SOURCES:%.c=$(B)/obj/%.o)
TOOL_OBJECTS := $(TOOL_SOURCES:%.c=$(B)/obj/%.o)
REPORT_OBJECTS := $(filter $(B)/obj/tools/report/%,$(TOOL_OBJECTS))
ARCHIVES := $(B)/libpgoref-program.a $(B)/libpgoref-support.a $(B)/libpgoref.a
SONAME := libpgoref.so.0

# The Debian 12 packages behind `make`. Each .mk file adds what its own targets need.
BUILD_PACKAGES := gcc libc6-dev libdeflate-dev libyajl-dev libunistring-dev libxxhash-dev libmd-dev \
	libelf-dev libcapstone-dev libminizip-dev

.DELETE_ON_ERROR:
.PHONY: all deps demo help clean

all: $(B)/pgoref $(ARCHIVES) $(B)/$(SONAME) ## the command and the libraries

# `make deps GOAL` must install first, also under -j.
ifneq ($(filter deps,$(MAKECMDGOALS)),)
.NOTPARALLEL:
endif

deps: ## install the missing packages that the goals after it need
	@tools/install-packages $(BUILD_PACKAGES) $(foreach goal,$(MAKECMDGOALS),$(PACKAGES_$(goal)))

include spec/spec.mk

$(B)/obj/tools/%.o: private PRIVATE_HEADERS :=
$(B)/obj/%.o: %.c | $(RULE_HEADERS)
	@mkdir -p $(@D)
	$(QUIETLY)$(COMPILE) -MMD -MP -c $< -o $@

$(B)/pgoref: $(TOOL_OBJECTS) $(ARCHIVES)
	$(QUIETLY)$(CC) $(CFLAGS) $(LDFLAGS) $^ $(if $(STATIC),$(STATIC_LIBS),$(TOOL_LIBS)) -o $@

# One object with the private names made local, so that they cannot clash with a program's.
# On 32-bit x86 some of those are in section groups, which a linker would then wrongly discard.
$(B)/libpgoref.a: $(LIBRARY_OBJECTS)
$(B)/libpgoref-program.a: $(PROGRAM_OBJECTS)
$(B)/libpgoref.a $(B)/libpgoref-program.a:
	$(QUIETLY)$(CC) -r -nostdlib $^ -o $(B)/obj/$(@F:.a=.o)
	$(OBJCOPY) --localize-hidden --remove-section=.group $(B)/obj/$(@F:.a=.o)
	$(AR) rcs $@ $(B)/obj/$(@F:.a=.o)

# The helpers of <pgoref/support/...>, under their short names. The pgoref_ names are libpgoref's.
$(B)/libpgoref-support.a: $(SUPPORT_SOURCES:%.c=$(B)/obj/%.o)
	$(QUIETLY)$(CC) -r -nostdlib $^ -o $(B)/obj/libpgoref-support.o
	$(OBJCOPY) --wildcard --localize-symbol='pgoref_*' $(B)/obj/libpgoref-support.o
	$(AR) rcs $@ $(B)/obj/libpgoref-support.o

$(B)/$(SONAME): $(LIBRARY_OBJECTS)
	$(QUIETLY)$(CC) -shared -Wl,-soname,$(SONAME) $(CFLAGS) $(LDFLAGS) $^ $(LIBRARY_LIBS) -o $@

demo: $(B)/pgoref ## check, explain and test against files that the real VM wrote
	@tools/demo $(B)/pgoref

help: ## this list
	@sed -n 's/^\([a-z-]*\):.*## \(.*\)/\1\t\2/p' $(filter-out %.d,$(MAKEFILE_LIST)) | expand -t 14

clean: ## remove all that was built
	rm -rf $(B)

include $(wildcard corpus/*.mk fuzz/*.mk fuzz/*/*.mk tests/*.mk tools/*/*.mk)
-include $(shell find $(B)/obj -name '*.d' 2>/dev/null)
