# `make help` lists the targets. Optional parts have their own files in mk/.

comma := ,
SANITIZE ?=
BUILD ?= build$(if $(SANITIZE),/$(subst $(comma),-,$(SANITIZE)))
VERSION := $(shell sed -n 's/.*UMSCOPE_VERSION "\(.*\)"/\1/p' trace/version.h)

CFLAGS ?= $(if $(SANITIZE),-O1,-O2) -g
WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wvla \
            $(if $(WERROR),-Werror)
SANITIZER_FLAGS := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer) \
                   $(if $(COVERAGE),--coverage)
# LIBS_PREFIX=DIR builds against libraries installed under DIR, for machines without root.
ALL_CPPFLAGS = -I. -I$(BUILD)/generated -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 \
               $(if $(LIBS_PREFIX),-isystem $(LIBS_PREFIX)/include) $(CPPFLAGS)
ALL_CFLAGS = -std=c11 -pthread $(WARNINGS) $(SANITIZER_FLAGS) $(CFLAGS)
ALL_LDFLAGS = $(if $(LIBS_PREFIX),-L$(LIBS_PREFIX)/lib -Wl$(comma)-rpath$(comma)$(abspath $(LIBS_PREFIX))/lib) $(LDFLAGS)
# libsupc++ is the demangler alone, with no C++ runtime to load.
LIBRARIES = -lcsv -lsqlite3 -ljansson -lzstd -lz -lsupc++ -lm $(LDLIBS)
LINK = $(CC) $(ALL_CFLAGS) $(ALL_LDFLAGS) -o $@ $(filter %.o %.a,$^) $(LIBRARIES)

LAYERS := os trace parse load analyze plots report collect cli
find_in_layers = $(sort $(shell find $(wildcard $(LAYERS)) \( -path collect/recorder -o -path collect/benchmarks \) -prune \
                                -o -type f \( $(1) \) -print))
SOURCES := $(call find_in_layers,-name '*.c')
ASSETS := $(call find_in_layers,-name '*.gp' -o -name '*.css' -o -name '*.js' -o -name '*.html')
OBJECTS := $(SOURCES:%.c=$(BUILD)/obj/%.o)
EMBEDDED := $(ASSETS:%=$(BUILD)/generated/%.inc)
# Everything but main(), for the program and the tests alike.
LIBRARY := $(BUILD)/libumscope.a
PROGRAM := $(BUILD)/umscope

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: all objects demo clean help

all: $(PROGRAM) ## build build/umscope

objects: $(OBJECTS)

$(PROGRAM): $(OBJECTS)
	$(LINK)

$(LIBRARY): $(filter-out %/cli/main.o,$(OBJECTS))
	@rm -f $@
	$(AR) rcsT $@ $^

$(BUILD)/obj/%.o: %.c | $(EMBEDDED) $(BUILD)/libraries-found
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

# An asset becomes the initialiser of a string: static const char STYLE[] = { #include "plots/script/setup.gp.inc" };
$(BUILD)/generated/%.inc: % Makefile
	@mkdir -p $(@D)
	{ od -An -v -to1 $< | sed "s/ \([0-7]*\)/'\\\\\1',/g"; echo 0,; } >$@

demo: $(PROGRAM) ## write the reports for samples/ to out/
	$(PROGRAM) report samples/diffusion3d --array-size 256x256x256x4 -o out
	$(PROGRAM) report samples/h200 -o out/h200 >/dev/null

clean: ## remove what was built
	rm -rf build out

help: ## list these targets
	@sed -n 's/^\([a-z-]*\):.*## /\1|/p' Makefile mk/*.mk | awk -F'|' '{ printf "  %-24s %s\n", $$1, $$2 }'

# The others build on the toolkit that cuda.mk finds.
include $(wildcard mk/cuda.mk) $(filter-out mk/cuda.mk,$(wildcard mk/*.mk))
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
