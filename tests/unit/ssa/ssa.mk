FUZZ_NATIVE_SECONDS ?= 1800

.PHONY: fuzz-native

# A failure names its seed, and FUZZ_NATIVE_SEED starts there.
fuzz-native: $(BUILD)/unit-tests ## compare native code, the interpreter and scalar code on random shaders
	FUZZ_NATIVE_SECONDS=$(FUZZ_NATIVE_SECONDS) $(BUILD)/unit-tests --filter ssa_random/long_run
