# Debian's python3-* packages serve this interpreter, whichever comes first on the PATH.
PYTHON ?= $(firstword $(wildcard /usr/bin/python3) python3)
PYTEST_FLAGS ?=

UNIT_OBJECTS := $(call objects,$(call sources,tests/unit))

$(BUILD)/unit-tests: $(UNIT_OBJECTS) $(OBJECTS)
	$(LINK) -o $@ $^ $(LIBS) $(shell $(PKG_CONFIG) --libs criterion)

.PHONY: test test-unit test-daemon test-sanitize

test: ## install what is missing, build, and run the unit tests and those against the daemon
	@$(INSTALL_PACKAGES) build clients test
	@echo Building $(BUILD)/rasterd and $(BUILD)/unit-tests...
	@$(MAKE) --silent $(IN_PARALLEL) all $(BUILD)/unit-tests
	@$(MAKE) --no-print-directory --keep-going test-unit test-daemon

test-unit: $(BUILD)/unit-tests all ## run the Criterion tests only
	$(BUILD)/unit-tests

test-daemon: all ## run the pytest tests only
	TEST_BINARY=$(BUILD)/rasterd $(PYTHON) -m pytest -q -ra tests/daemon $(PYTEST_FLAGS)

# Criterion takes a test that exits after a sanitizer's report as passed, so each report must abort.
test-sanitize: ## run all tests under AddressSanitizer and UndefinedBehaviorSanitizer
	ASAN_OPTIONS=abort_on_error=1 UBSAN_OPTIONS=abort_on_error=1:print_stacktrace=1 \
		$(MAKE) --no-print-directory BUILD=$(BUILD)-asan SANITIZE=address,undefined test
