# Passed to each script, such as BENCH_FLAGS='--seed 2'. Each script's --help lists the rest.
BENCH_FLAGS ?=
# Files for bench-models to time instead of generated ones.
MODELS ?=

BENCH_PARTS := bench-frames bench-avx2 bench-shaders bench-threads bench-growth bench-memory bench-load \
	bench-latency bench-models bench-datasets
PEER_SOURCES := $(wildcard tests/bench/peer/*.c)
bench_script = $(PYTHON) tests/bench/$(1).py --build $(BUILD) $(BENCH_FLAGS)

# The peer gets the best code for this machine, whatever rasterd is built with.
$(BUILD)/bench/glpeer: $(PEER_SOURCES) tests/bench/peer/peer.h
	@mkdir -p $(@D)
	$(CC) -I. -O2 -march=native -Wall -Wextra -Werror -o $@ $(PEER_SOURCES) \
		$$($(PKG_CONFIG) --cflags --libs egl opengl jansson libpng) -lm

.PHONY: bench bench-setup $(BENCH_PARTS)

bench: ## run every benchmark, one after another
	@$(MAKE) --no-print-directory -j1 $(BENCH_PARTS)

bench-setup:
	@$(INSTALL_PACKAGES) build bench
	@$(MAKE) --silent $(IN_PARALLEL) all $(BUILD)/bench/glpeer

bench-frames: bench-setup ## speed, memory and PNG size against OpenGL on llvmpipe
	@$(call bench_script,compare)

bench-avx2: bench-setup ## the same, with rasterd held to AVX2
	@$(call bench_script,compare) --simd avx2

bench-shaders: bench-setup ## ShaderLab source against llvmpipe, and the time to a first picture
	@$(call bench_script,shaders/speed)

bench-threads: bench-setup ## one thread against two
	@$(call bench_script,scaling) threads

bench-growth: bench-setup ## ten times the triangles, pixels, objects and lights
	@$(call bench_script,scaling) growth

bench-memory: bench-setup ## peak memory of an 8192 x 8192 picture
	@$(call bench_script,scaling) memory

bench-load: bench-setup ## CPU time and page faults of a small request under wrk
	@$(call bench_script,scaling) load

bench-latency: bench-setup ## how soon work stops, and a small render passes a large one
	@$(call bench_script,latency)

bench-models: bench-setup ## whole-process previews against F3D, and a 100 MB STL's memory
	@xvfb-run --auto-servernum $(call bench_script,previews) $(MODELS)

bench-datasets: bench-setup ## four buffers against the colour, and 100 cameras against 100 requests
	@$(call bench_script,datasets)
