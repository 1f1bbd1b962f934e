SOAK_FLAGS ?=

.PHONY: soak

soak: all ## load a daemon for ten minutes and check every reply; SOAK_FLAGS=--help lists the options
	TEST_BINARY=$(BUILD)/rasterd PYTHONPATH=tests/daemon $(PYTHON) tests/soak/soak.py $(SOAK_FLAGS)
