EXTRA_LIBS += -lgnutls

# The folders are prerequisites too, so that a file's removal is noticed.
EMBEDDED_FILES := $(sort $(wildcard clients/playground/*.* clients/examples/*.json clients/examples/*.shader))
$(BUILD)/embedded.c: server/routes/embed.sh $(EMBEDDED_FILES) $(wildcard clients/playground clients/examples)
	@mkdir -p $(@D)
	@sh $< $(EMBEDDED_FILES) >$@

$(BUILD)/embedded.o: $(BUILD)/embedded.c server/routes/embedded.h
	$(CC) $(C_FLAGS) $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

OBJECTS += $(BUILD)/embedded.o
$(BUILD)/rasterd: $(BUILD)/embedded.o

# Criterion's runner crashes under ThreadSanitizer, so races are sought in the daemon itself. The tests fail
# unless it exits with 0, which a report prevents.
.PHONY: test-tsan
test-tsan: ## run concurrent clients against a daemon built with ThreadSanitizer
	$(MAKE) BUILD=build-tsan SANITIZE=thread
	TEST_BINARY=build-tsan/rasterd /usr/bin/python3 -m pytest -q tests/daemon/test_concurrency.py

.PHONY: settings-docs
settings-docs: $(BUILD)/rasterd ## rewrite the settings' lists in config/ and docs/ from their table
	server/settings/describe.sh $<
