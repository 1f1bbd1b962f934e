# clang-tidy leaves a stamp for each file that passed, so a second run reads only what changed.

files_named = $(sort $(shell find api clients config deploy docs renderer server tests -name node_modules -prune \
	-o -name build -prune -o -type f \( -false $(foreach pattern,$(1),-o -name '$(pattern)') \) -print 2>/dev/null))

C_FILES := $(call files_named,*.c *.cpp *.h)
KERNELS := $(filter %.simd.c,$(C_FILES))
# Every kernel is read at the baseline. The other levels add only their back end, which any one kernel
# brings in, and whatever a kernel puts under a condition of its own.
LEVEL_KERNELS = $(sort $(firstword $(KERNELS)) $(shell grep -lE '^\W*(el)?if .*LANES [=<>]' $(KERNELS) /dev/null))
TIDY_STAMPS = $(patsubst %,$(BUILD)/lint/%.ok,$(filter-out %.h %.simd.c,$(C_FILES))) \
	$(KERNELS:%=$(BUILD)/lint/%.baseline.ok) $(foreach level,$(LEVELS),$(LEVEL_KERNELS:%=$(BUILD)/lint/%.$(level).ok))
TIDY_INPUTS := .clang-tidy $(filter %.h,$(C_FILES))

# clang-tidy counts the warnings that it hid, so its output is shown only on failure.
tidy = @echo clang-tidy $(@:$(BUILD)/lint/%.ok=%); mkdir -p $(@D); \
	clang-tidy --quiet $< -- $(1) -Werror $(CPPFLAGS) >$@.log 2>&1 && mv $@.log $@ || { cat $@.log; exit 1; }

$(BUILD)/lint/%.c.ok: %.c $(TIDY_INPUTS)
	$(call tidy,$(C_FLAGS))

$(BUILD)/lint/%.cpp.ok: %.cpp $(TIDY_INPUTS)
	$(call tidy,$(CXX_FLAGS))

define kernel_lint_rule
$$(BUILD)/lint/%.$(1).ok: % $$(TIDY_INPUTS)
	$$(call tidy,$$(C_FLAGS) $$(FLAGS_$(1)))
endef
$(foreach level,$(LEVELS),$(eval $(call kernel_lint_rule,$(level))))

clients/node_modules/.package-lock.json: clients/package-lock.json
	cd clients && npm ci --ignore-scripts --no-audit --no-fund

.PHONY: lint lint-folders lint-format lint-tidy lint-python lint-shell lint-playground format

# The build comes first because some sources include generated files.
lint: ## check the format, lint and types of all C, Python, shell and JavaScript
	@$(INSTALL_PACKAGES) build lint
	@$(MAKE) $(IN_PARALLEL) all
	@$(MAKE) $(IN_PARALLEL) --keep-going lint-folders lint-format lint-python lint-shell lint-playground lint-tidy

lint-folders:
	$(PYTHON) tests/lint/folders.py api renderer server

lint-format:
	@echo clang-format; clang-format --dry-run --Werror $(C_FILES)

lint-tidy: $(TIDY_STAMPS)

lint-python:
	$(PYTHON) -m flake8
	$(PYTHON) -m mypy --strict --cache-dir $(BUILD)/lint/mypy $(filter-out tests/%,$(call files_named,*.py)) \
		tests/lint/folders.py

lint-shell:
	shellcheck --external-sources --source-path=SCRIPTDIR .ci/run $(call files_named,*.sh)

lint-playground: clients/node_modules/.package-lock.json
	cd clients && node_modules/.bin/tsc && node_modules/.bin/eslint playground

format: ## lay out all C and C++ with clang-format
	@echo clang-format; clang-format -i $(C_FILES)
