# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Builds m1pmu.ko for the running kernel, or for the one whose headers are in KDIR.

KVER ?= $(shell uname -r)
KDIR ?= /lib/modules/$(KVER)/build

.PHONY: modules clean headers

modules clean: headers
	$(MAKE) -C "$(KDIR)" M="$(CURDIR)" $@

headers:
	@sh check-headers "$(KDIR)" "$(KVER)"
