// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The hardware has no read-only mode, so a holder can write every PMU register.
 * It can probably hang its core, by enabling an overflow interrupt that nobody
 * acknowledges. So only one user and CAP_SYS_RAWIO are admitted.
 */

#include <linux/audit.h>
#include <linux/capability.h>
#include <linux/cred.h>
#include <linux/moduleparam.h>
#include <linux/uidgid.h>

#include "m1pmu.h"

#define OWNER_NOBODY	(-1L)
#define OWNER_NOT_GIVEN	LONG_MIN

static long owner = OWNER_NOT_GIVEN;
module_param(owner, long, 0444);
MODULE_PARM_DESC(owner, "the uid that may take leases, or -1 for none (default: the login user who loads the module)");

static kuid_t owner_kuid;

int m1pmu_owner_init(void)
{
	if (owner == OWNER_NOT_GIVEN) {
		/* sudo keeps the login uid. A load at boot has none. */
		owner_kuid = audit_get_loginuid(current);
	} else if (owner == OWNER_NOBODY) {
		owner_kuid = INVALID_UID;
	} else if (owner >= 0 && owner < M1PMU_NO_OWNER) {
		owner_kuid = make_kuid(&init_user_ns, owner);
	} else {
		pr_err("owner=%ld is not a uid\n", owner);
		return -EINVAL;
	}

	if (uid_valid(owner_kuid)) {
		owner = from_kuid(&init_user_ns, owner_kuid);
		pr_info("uid %ld and CAP_SYS_RAWIO may take leases\n", owner);
	} else {
		owner = OWNER_NOBODY;
		pr_info("only CAP_SYS_RAWIO may take leases; owner=UID admits a user\n");
	}
	return 0;
}

bool m1pmu_owner_admits_caller(void)
{
	if (uid_valid(owner_kuid) && uid_eq(current_euid(), owner_kuid))
		return true;
	/* Anyone may ask whether they would be admitted, so a refusal is not audited. */
	return ns_capable_noaudit(&init_user_ns, CAP_SYS_RAWIO);
}

u32 m1pmu_owner_uid(void)
{
	return uid_valid(owner_kuid) ? from_kuid_munged(current_user_ns(), owner_kuid) :
				       M1PMU_NO_OWNER;
}
