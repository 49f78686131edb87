/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the module's files offer each other, bottom layer first. */
#ifndef M1PMU_H
#define M1PMU_H

#include <linux/fs.h>
#include <linux/printk.h>
#include <linux/sched.h>
#include <linux/types.h>

#include "m1pmu_uapi.h"

#undef pr_fmt
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

struct m1pmu_lease;
struct perf_event;

/* platform.c: may the registers be touched at all? */
int m1pmu_platform_check(void);
bool m1pmu_platform_accepts_this_cpu(void);
bool m1pmu_platform_knows_this_cpu(void);
bool m1pmu_platform_forced(void);

/* owner.c: who may take a lease? */
int m1pmu_owner_init(void);
bool m1pmu_owner_admits_caller(void);
u32 m1pmu_owner_uid(void);

/* reserve.c: keeping perf off a CPU. NULL is a reservation where perf has no driver. */
struct perf_event *m1pmu_reserve(unsigned int cpu);
bool m1pmu_reservation_lost(const struct perf_event *reservation);
void m1pmu_unreserve(struct perf_event *reservation);

/* lease.c, for the device. These may sleep. */
struct m1pmu_lease *m1pmu_lease_new(void);
void m1pmu_lease_free(struct m1pmu_lease *lease);
struct page *m1pmu_lease_status_page(struct m1pmu_lease *lease);
int m1pmu_lease_take(struct m1pmu_lease *lease, unsigned int cpu);
int m1pmu_lease_check(struct m1pmu_lease *lease);
void m1pmu_lease_closed_by(struct m1pmu_lease *lease, fl_owner_t files);
u64 m1pmu_leased_cpus(void);
void m1pmu_leases_exit(void);

/* lease.c, for the scheduler and hotplug. These never sleep. */
void m1pmu_task_switch(struct task_struct *prev, struct task_struct *next);
void m1pmu_end_lease_of_current(u32 why);
void m1pmu_end_lease_of_this_cpu(u32 why);

/* follow.c: hearing of switches, exits, execs and hotplug. */
int m1pmu_follow_init(void);
void m1pmu_follow_exit(void);

/* device.c: /dev/m1pmu. */
int m1pmu_device_init(void);
void m1pmu_device_exit(void);

#endif /* M1PMU_H */
