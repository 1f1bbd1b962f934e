PORT ?= 8080

.PHONY: run stop

run: ## install what is missing, build, start the daemon and render an example
	@$(INSTALL_PACKAGES) build clients
	@echo Building $(BUILD)/rasterd...
	@$(MAKE) --silent $(IN_PARALLEL) all
	@clients/demo.sh start $(BUILD) $(PORT)

stop: ## stop the daemon that `make run` started
	@clients/demo.sh stop $(BUILD)
