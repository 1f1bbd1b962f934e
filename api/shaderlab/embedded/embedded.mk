$(BUILD)/api/shaderlab/embedded/includes.o: $(shell find api/shaderlab/embedded -name '*.cginc')
$(BUILD)/api/shaderlab/embedded/stock.o: $(wildcard api/shaderlab/embedded/stock/*.shader)
