unitdir = $(prefix)/lib/systemd/system
dist_unit_DATA = systemd/tensord.socket systemd/tensord-token.service
unit_DATA = systemd/tensord.service
dist_pkgdata_DATA = systemd/gpu.conf

systemd/tensord.service: systemd/tensord.service.in Makefile
	$(AM_V_GEN)$(MKDIR_P) $(@D) && sed 's|[@]bindir@|$(bindir)|' $< >$@

CLEANFILES += systemd/tensord.service
EXTRA_DIST += systemd/tensord.service.in
