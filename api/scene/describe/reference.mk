.PHONY: reference
reference: all ## rewrite the tables of docs/scene.md and docs/shaders.md from the code
	TEST_BINARY=$(BUILD)/rasterd $(PYTHON) tests/daemon/reference.py
