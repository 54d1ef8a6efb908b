# The passes over all events call small functions in several files, and inlining those saves a quarter of their time.
# Only GCC passes the probe; LTO= turns it off. The objects hold ordinary code too, which tests link without waiting.

LTO_FLAGS := -flto -ffat-lto-objects -flto-partition=one
# Makes `cc -r` write ordinary code, which any compiler can relink.
LTO_RELOCATABLE := -flinker-output=nolto-rel
ifeq ($(origin LTO)$(SANITIZE)$(COVERAGE),undefined)
LTO := $(shell probe=$$(mktemp) && echo 'int probe;' | $(CC) -Werror $(LTO_FLAGS) -x c -c -o $$probe - 2>/dev/null && \
               $(CC) -r -nostdlib $(LTO_RELOCATABLE) -o /dev/null $$probe 2>/dev/null && echo 1; rm -f $$probe)
endif

ifneq ($(LTO),)
PER_EVENT := arrays.o arrays/list.o attribution.o attribution/%.o driver/%.o faults/%.o plan/%.o sites.o traffic.o
$(filter $(addprefix $(BUILD)/obj/analyze/,$(PER_EVENT)),$(OBJECTS)): private ALL_CFLAGS += $(LTO_FLAGS)
$(PROGRAM): private ALL_CFLAGS += $(LTO_FLAGS)
$(BUILD)/tests/%: private ALL_CFLAGS += -fno-lto
static: RELOCATABLE_FLAGS = -flto-partition=one $(LTO_RELOCATABLE)
endif
