DEBIAN13_ROOT ?= $(BUILD)-debian13
DEBIAN13_GOALS ?= test

.PHONY: check-debian13

check-debian13: ## build and test in a root of Debian 13's packages, which is kept for the next run
	@$(INSTALL_PACKAGES) debian13
	$(if $(filter 0,$(shell id -u)),,sudo) unshare --mount --pid --fork --kill-child \
		tests/debian13/root.sh $(DEBIAN13_ROOT) WERROR=1 CFLAGS=-O2 PYTEST_FLAGS="$(PYTEST_FLAGS)" $(DEBIAN13_GOALS)
