# libFuzzer targets, built by clang with sanitizers in a folder of their own. Each NAME_fuzzer.c is one target.

IMPORTER_FUZZERS := $(notdir $(basename $(wildcard tests/fuzz/importer/*_fuzzer.c)))
FUZZ_TARGETS ?= $(patsubst %_fuzzer,%,$(notdir $(basename $(wildcard tests/fuzz/*_fuzzer.c))) $(IMPORTER_FUZZERS))
FUZZ_SECONDS ?= 600
FUZZ_BUILD := $(BUILD)-fuzz
FUZZ_SHARED := $(call objects,tests/fuzz/fuzz.c tests/fuzz/mutate.c)
# clang 14 leaves __SANITIZE_ADDRESS__ undefined, and the arena's red zones depend on it.
FUZZ_MAKE = $(MAKE) --no-print-directory BUILD=$(FUZZ_BUILD) CC=clang CXX=clang++ CFLAGS='-O1 -gline-tables-only' \
	CPPFLAGS=-D__SANITIZE_ADDRESS__=1 SANITIZE=fuzzer-no-link,address,undefined
FUZZ_FLAGS = -timeout=30 -rss_limit_mb=2048 -max_len=16384 -artifact_prefix=$(FUZZ_BUILD)/$$target-

.PHONY: fuzz fuzz-replay fuzz-build

$(BUILD)/%_fuzzer: $(BUILD)/tests/fuzz/%_fuzzer.o $(FUZZ_SHARED) $(RENDERER_OBJECTS) $(API_OBJECTS)
	$(LINK) -fsanitize=fuzzer -fsanitize-link-c++-runtime -o $@ $^ $(LIBS)

# The server's readers need neither the renderer nor the mutator that knows JSON.
$(BUILD)/multipart_fuzzer: $(call objects,server/http/multipart.c server/settings/table.c $(wildcard api/problem/*.c))
$(BUILD)/archive_fuzzer: $(call objects,server/jobs/archive.c server/jobs/store/record.c server/disk/disk.c \
	$(wildcard api/problem/*.c))
$(BUILD)/multipart_fuzzer $(BUILD)/archive_fuzzer: $(BUILD)/%: $(BUILD)/tests/fuzz/%.o
	$(LINK) -fsanitize=fuzzer -fsanitize-link-c++-runtime -o $@ $^ $(LIBS)

# The importer's readers, here with sanitizers, and with a harness for their process and socket.
FUZZED_READERS := $(filter-out %/main.o %/confine.o %/transport.o,$(IMPORTER_OBJECTS:$(BUILD)/importer/%=$(BUILD)/%))
$(IMPORTER_FUZZERS:%=$(BUILD)/%): $(BUILD)/%: $(BUILD)/tests/fuzz/importer/%.o $(BUILD)/tests/fuzz/importer/harness.o \
		$(FUZZED_READERS)
	$(LINK) -fsanitize=fuzzer -fsanitize-link-c++-runtime -o $@ $^ $(IMPORTER_LIBS)

# Nor has shader text any use for that mutator.
$(BUILD)/preprocessor_fuzzer $(BUILD)/compiler_fuzzer $(BUILD)/shaderlab_fuzzer: $(BUILD)/%: \
		$(BUILD)/tests/fuzz/%.o $(RENDERER_OBJECTS) $(API_OBJECTS)
	$(LINK) -fsanitize=fuzzer -fsanitize-link-c++-runtime -o $@ $^ $(LIBS)

.SECONDARY: $(call objects,$(call sources,tests/fuzz))

$(BUILD)/fuzz-catalogue: $(BUILD)/tests/fuzz/catalogue.o $(RENDERER_OBJECTS)
	$(LINK) -fsanitize-link-c++-runtime -o $@ $^ $(LIBS)

# The renderer compares no input with constants, so tracing its comparisons would only slow the search.
$(BUILD)/renderer/%.o: COMMON_FLAGS += \
	$(if $(findstring fuzzer,$(SANITIZE)),-fno-sanitize-coverage=trace-cmp)

fuzz-build:
	+@$(FUZZ_MAKE) $(FUZZ_TARGETS:%=$(FUZZ_BUILD)/%_fuzzer) $(FUZZ_BUILD)/fuzz-catalogue
	$(FUZZ_BUILD)/fuzz-catalogue | $(PYTHON) tests/fuzz/seeds.py $(FUZZ_BUILD)/seeds

fuzz: fuzz-build ## fuzz each of FUZZ_TARGETS (all by default) for FUZZ_SECONDS; needs clang
	for target in $(FUZZ_TARGETS); do \
		mkdir -p $(FUZZ_BUILD)/corpus/$$target && \
		$(FUZZ_BUILD)/$${target}_fuzzer $(FUZZ_FLAGS) -max_total_time=$(FUZZ_SECONDS) \
			-dict=$(FUZZ_BUILD)/seeds/$$target.dict $(FUZZ_BUILD)/corpus/$$target $(FUZZ_BUILD)/seeds/$$target || exit; \
	done

fuzz-replay: fuzz-build ## run the fuzz targets once on their generated seeds, none of which may be refused
	for target in $(FUZZ_TARGETS); do \
		FUZZ_MUST_RENDER=1 $(FUZZ_BUILD)/$${target}_fuzzer $(FUZZ_FLAGS) -verbosity=0 $(FUZZ_BUILD)/seeds/$$target/* \
			2>$(FUZZ_BUILD)/replay.log || { tail -n 60 $(FUZZ_BUILD)/replay.log; exit 1; }; \
	done
