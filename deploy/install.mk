PREFIX ?= /usr/local
SYSCONFDIR ?= $(if $(filter /usr,$(PREFIX)),/etc,$(PREFIX)/etc)

# The daemon finds its importer at ../libexec/rasterd from itself, so an installed tree may be moved.
ROOT = $(DESTDIR)$(PREFIX)
INSTALLED_CONFIG = $(DESTDIR)$(SYSCONFDIR)/rasterd/rasterd.conf
INSTALLED_UNIT = $(ROOT)/lib/systemd/system/rasterd.service

.PHONY: install uninstall deb

install: all ## install under DESTDIR and PREFIX; an existing config file is kept
	install -D -m 755 $(BUILD)/rasterd "$(ROOT)/bin/rasterd"
	install -D -m 755 $(BUILD)/rasterd-import "$(ROOT)/libexec/rasterd/rasterd-import"
	install -D -m 644 docs/rasterd.1 "$(ROOT)/share/man/man1/rasterd.1"
	install -D -m 644 -t "$(ROOT)/share/rasterd/examples" clients/examples/*.json clients/examples/*.shader
	install -D -m 644 deploy/rasterd.service "$(INSTALLED_UNIT)"
	sed -i -e 's|=/usr/bin/rasterd|=$(PREFIX)/bin/rasterd|' -e 's| /etc/rasterd/| $(SYSCONFDIR)/rasterd/|' "$(INSTALLED_UNIT)"
	[ -e "$(INSTALLED_CONFIG)" ] || install -D -m 644 config/rasterd.conf "$(INSTALLED_CONFIG)"

uninstall: ## remove what `make install` put there, but for a config file that was changed
	rm -f "$(ROOT)/bin/rasterd" "$(ROOT)/share/man/man1/rasterd.1" "$(INSTALLED_UNIT)"
	rm -rf "$(ROOT)/libexec/rasterd" "$(ROOT)/share/rasterd"
	if cmp -s config/rasterd.conf "$(INSTALLED_CONFIG)"; then \
		rm "$(INSTALLED_CONFIG)" && rmdir --ignore-fail-on-non-empty "$(DESTDIR)$(SYSCONFDIR)/rasterd"; fi

deb: ## build a Debian package in the build folder
	@$(INSTALL_PACKAGES) build deb
	@rm -rf $(BUILD)/deb
	@$(MAKE) $(IN_PARALLEL) install DESTDIR=$(BUILD)/deb/debian/rasterd PREFIX=/usr SYSCONFDIR=/etc
	deploy/deb/pack.sh $(BUILD)/deb $(VERSION)
