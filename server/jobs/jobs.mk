$(BUILD)/server/jobs/redis_store.o: server/jobs/redis_store.lua
