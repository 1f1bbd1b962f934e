# rasterd-import is never built with sanitizers: they need system calls and address space that it gives up.

IMPORTER_LIBRARIES := stb libtiff-4 libseccomp minizip zlib expat libdeflate nettle
IMPORTER_LIBS = -Wl,--as-needed $(shell $(PKG_CONFIG) --libs $(IMPORTER_LIBRARIES)) -lunistring -lm
IMPORTER_OBJECTS := $(patsubst %.c,$(BUILD)/importer/%.o,$(call sources,api/importer) renderer/base/linear.c api/model/asset/affine.c \
	api/archive/zip_memory.c)

all: $(BUILD)/rasterd-import

$(BUILD)/rasterd-import $(IMPORTER_OBJECTS): override SANITIZE_FLAGS :=
$(BUILD)/rasterd-import: $(IMPORTER_OBJECTS)
	$(LINK) -o $@ $^ $(IMPORTER_LIBS)

$(IMPORTER_OBJECTS): $(BUILD)/importer/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(C_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

# The unit tests check the triangulator, and the confinement itself.
$(BUILD)/unit-tests: $(patsubst %,$(BUILD)/api/importer/common/%.o,triangulate sequence memory)
$(BUILD)/unit-tests: $(BUILD)/importer/api/importer/confine.o
$(BUILD)/unit-tests: EXTRA_LIBS += $(shell $(PKG_CONFIG) --libs libseccomp)
