$(BUILD)/server/jobs/store/redis_connection.o: server/jobs/store/redis_store.lua
