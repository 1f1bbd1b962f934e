ARM64_BUILD := $(BUILD)-arm64/build
ARM64_SYSROOT := $(BUILD)-arm64/sysroot
ARM64_ROOT := $(abspath $(ARM64_SYSROOT))/root
ARM64_LIBRARY_PATH := $(ARM64_ROOT)/usr/lib/aarch64-linux-gnu:$(ARM64_ROOT)/lib/aarch64-linux-gnu

$(ARM64_SYSROOT)/ready: tests/arm64/sysroot.sh deploy/packages/build.txt
	$< $(@D)
	@touch $@

.PHONY: check-arm64

check-arm64: ## cross-build for arm64, and compare the examples' pixels under qemu-user
	@$(INSTALL_PACKAGES) build arm64
	@$(MAKE) $(IN_PARALLEL) all $(ARM64_SYSROOT)/ready
	PKG_CONFIG_SYSROOT_DIR=$(ARM64_ROOT) \
	PKG_CONFIG_LIBDIR=$(ARM64_ROOT)/usr/lib/aarch64-linux-gnu/pkgconfig:$(ARM64_ROOT)/usr/share/pkgconfig \
		$(MAKE) $(IN_PARALLEL) all BUILD=$(ARM64_BUILD) LDFLAGS=-Wl,-rpath-link,$(ARM64_LIBRARY_PATH) \
		CC='aarch64-linux-gnu-gcc --sysroot=$(ARM64_ROOT)' CXX='aarch64-linux-gnu-g++ --sysroot=$(ARM64_ROOT)'
	$(PYTHON) tests/arm64/compare.py $(BUILD)/rasterd $(ARM64_BUILD)/rasterd $(ARM64_ROOT) clients/examples/*.json
