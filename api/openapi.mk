$(BUILD)/api/openapi.o: api/openapi.json
