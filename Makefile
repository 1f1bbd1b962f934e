# `make` builds build/rasterd. `make help` lists the other targets.

VERSION := 0.1.0
BUILD ?= build
CFLAGS ?= -O2 -g
CXXFLAGS ?= $(CFLAGS)
PKG_CONFIG ?= pkg-config
# A list for -fsanitize, such as address,undefined. Give it a BUILD folder of its own.
SANITIZE ?=
# If set, warnings are errors. A newer compiler's or library's warning must not stop a user's build.
WERROR ?= $(CI)

LIBRARIES := libmicrohttpd jansson libpng libisal libdeflate libjpeg zlib minizip libwebp libwebpmux nettle inih sqlite3 hiredis

# Contraction would fuse multiply-adds on some instruction sets only, and so change pixels.
COMMON_FLAGS = -I. -I$(BUILD) -D_GNU_SOURCE -DRASTERD_VERSION='"$(VERSION)"' -Wall -Wextra $(if $(WERROR),-Werror) \
	-ffp-contract=off -fno-math-errno -pthread $(LIBRARY_FLAGS) $(SANITIZE_FLAGS)
C_FLAGS = -std=gnu11 $(COMMON_FLAGS)
# A row of a property table ends with the last field that it needs.
$(foreach folder,programs post scene,$(BUILD)/renderer/$(folder)/% $(BUILD)/lint/renderer/$(folder)/%): \
	C_FLAGS += -Wno-missing-field-initializers
CXX_FLAGS = -std=c++17 $(COMMON_FLAGS)
SANITIZE_FLAGS = $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer \
	-DRASTERD_CHECKS)
LIBRARY_FLAGS := $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(LIBRARIES) 2>/dev/null))
LIBS = -Wl,--as-needed $(shell $(PKG_CONFIG) --libs $(LIBRARIES)) $(EXTRA_LIBS) -lm -pthread
LINK = $(CC) $(CFLAGS) $(SANITIZE_FLAGS) $(LDFLAGS)

# Each *.simd.c file is built once for each of these.
LEVELS := baseline $(if $(filter x86_64%,$(shell $(CC) -dumpmachine 2>/dev/null)),avx2 avx512)
FLAGS_baseline := -DSIMD_SUFFIX=baseline -DLANES=4
# Generic tuning copies structs in halves, which stalls the whole vectors that are loaded from them next.
FLAGS_avx2 := -DSIMD_SUFFIX=avx2 -DLANES=8 -mtune=skylake-avx512 -mavx2 -mfma -mbmi -mbmi2 -mpopcnt
FLAGS_avx512 := -DSIMD_SUFFIX=avx512 -DLANES=16 -mavx512f -mavx512bw -mavx512dq -mavx512vl -mfma -mbmi -mbmi2 -mpopcnt

sources = $(sort $(shell find $(1) -name '*.c' -o -name '*.cpp' 2>/dev/null))
objects = $(patsubst %,$(BUILD)/%.o,$(basename $(filter-out %.simd.c,$(1)))) \
	$(foreach level,$(LEVELS),$(patsubst %.simd.c,$(BUILD)/%.$(level).o,$(filter %.simd.c,$(1))))

# api/importer is a program of its own, which the daemon starts and confines.
RENDERER_OBJECTS := $(call objects,$(call sources,renderer))
API_OBJECTS := $(call objects,$(filter-out api/importer/%,$(call sources,api)))
SERVER_OBJECTS := $(call objects,$(filter-out server/main.c,$(call sources,server)))
OBJECTS := $(RENDERER_OBJECTS) $(API_OBJECTS) $(SERVER_OBJECTS)

# Flags come from pkg-config as this file is read, so a target that installs packages builds in a second make.
INSTALL_PACKAGES := deploy/packages/install.sh
IN_PARALLEL = --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

.PHONY: all clean help
.DELETE_ON_ERROR:

all: $(BUILD)/rasterd ## build the program

$(BUILD)/rasterd: $(BUILD)/server/main.o $(OBJECTS)
	$(LINK) -o $@ $^ $(LIBS)

$(BUILD)/%.o: %.c | $(BUILD)/libraries.ok
	@mkdir -p $(@D)
	$(CC) $(C_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/%.o: %.cpp | $(BUILD)/libraries.ok
	@mkdir -p $(@D)
	$(CXX) $(CXX_FLAGS) $(CPPFLAGS) $(CXXFLAGS) -MMD -MP -c -o $@ $<

define kernel_rule
$$(BUILD)/%.$(1).o: %.simd.c | $$(BUILD)/libraries.ok
	@mkdir -p $$(@D)
	$$(CC) $$(C_FLAGS) $$(FLAGS_$(1)) $$(CPPFLAGS) $$(CFLAGS) -MMD -MP -c -o $$@ $$<
endef
$(foreach level,$(LEVELS),$(eval $(call kernel_rule,$(level))))

# Only pkg-config's word stops the build: a library that apt lacks may have come from elsewhere.
$(BUILD)/libraries.ok:
	@missing=$$($(INSTALL_PACKAGES) --missing build); [ -z "$$missing" ] || printf '%s\n' \
		"Missing packages: $$missing" "Install them with '$(INSTALL_PACKAGES) build', or use 'make run'." >&2
	@$(PKG_CONFIG) --print-errors --short-errors --exists $(LIBRARIES)
	@mkdir -p $(@D) && touch $@

clean: ## remove what was built
	rm -rf $(BUILD)

help: ## list the targets
	@grep -hE '^[a-z0-9-]+:.*## ' $(filter-out %.d,$(MAKEFILE_LIST)) | sed -E 's/:.*## /\t/' | sort | expand -t 18

# A folder with rules of its own keeps them in a .mk file beside its sources.
include $(sort $(shell find api server clients deploy docs tests -name node_modules -prune -o -name '*.mk' -print 2>/dev/null))
-include $(shell find $(BUILD) -name '*.d' 2>/dev/null)
