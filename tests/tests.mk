UNIT_OBJECTS := $(call objects,$(call sources,tests/unit))

$(BUILD)/unit-tests: $(UNIT_OBJECTS) $(OBJECTS)
	$(LINK) -o $@ $^ $(LIBS) $(shell $(PKG_CONFIG) --libs criterion)
