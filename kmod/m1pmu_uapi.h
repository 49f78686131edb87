/* SPDX-License-Identifier: (GPL-2.0-only WITH Linux-syscall-note) OR MIT */
/*
 * The interface of /dev/m1pmu, for C and C++.
 *
 *	fd = open(M1PMU_DEVICE, O_RDONLY | O_CLOEXEC);
 *	ioctl(fd, M1PMU_IOC_VERSION)            must equal M1PMU_ABI_VERSION
 *	status = mmap(NULL, sizeof(*status), PROT_READ, MAP_SHARED, fd, 0);
 *	sched_setaffinity(...);                 to one CPU
 *	ioctl(fd, M1PMU_IOC_LEASE, &request);
 *	before = status->switches;
 *	...                                     MSR and MRS, by this thread alone
 *	keep the sample if status->switches == before and M1PMU_IOC_CHECK gives 0
 *	close(fd);
 *
 * insmod fails with ENODEV on a machine that is not Apple's, with EOPNOTSUPP
 * on an unknown part, with EINVAL if owner= is no uid, and with EIO if the
 * kernel does not report task switches.
 * Any ioctl fails with ENOTTY if its number is unknown, and with EFAULT if its
 * pointer is bad.
 */
#ifndef M1PMU_UAPI_H
#define M1PMU_UAPI_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define M1PMU_DEVICE		"/dev/m1pmu"

/* Raised by any change to the structures or meanings below. */
#define M1PMU_ABI_VERSION	1

#define M1PMU_IOC_TYPE		0xa9

/* Returns the module's M1PMU_ABI_VERSION. Open to anyone; never changes. */
#define M1PMU_IOC_VERSION	_IO(M1PMU_IOC_TYPE, 0x40)

#define M1PMU_NO_OWNER		0xffffffffU

#define M1PMU_INFO_MAY_LEASE	0x1U	/* the caller passes the owner rule */
#define M1PMU_INFO_FORCED	0x2U	/* loaded with force=1 */
#define M1PMU_INFO_EL2		0x4U	/* the kernel runs at EL2: no hypervisor */

struct m1pmu_info {
	__u32 owner;		/* a uid, or M1PMU_NO_OWNER */
	__u32 flags;		/* M1PMU_INFO_* */
	__u64 leased_cpus;	/* bit n: CPU n is leased now */
};

/* Describes the module. Open to anyone; touches no register. */
#define M1PMU_IOC_INFO		_IOR(M1PMU_IOC_TYPE, 0x41, struct m1pmu_info)

struct m1pmu_request {
	__u32 abi_version;	/* M1PMU_ABI_VERSION */
	__u32 cpu;		/* the one CPU that the calling thread may run on */
	__u64 reserved;		/* 0 */
};

/*
 * Leases a CPU's PMU to the calling thread. It starts with every counter
 * stopped and at zero, no event selected, PMCR0 = 0x40000000 (EL0 access) and
 * PMCR1 = 0x3000000ff00 (count EL0 only).
 *
 * On a part that needs force=1, PMC8 and PMC9 may have other encodings. The
 * module neither clears nor saves them there, so the holder should not use them.
 *
 * An open file gives one lease: open the device again for the next. A refusal
 * does not use it up.
 *
 * EPROTO	abi_version is not the module's
 * EINVAL	reserved is not 0
 * EPERM	the caller is not the owner and lacks CAP_SYS_RAWIO
 * EALREADY	this open file has had its lease
 * ENXIO	there is no such CPU, or it is offline
 * EXDEV	the thread is not pinned to that CPU alone
 * EOPNOTSUPP	that CPU is an unknown part, and force=1 was not given
 * EBUSY	that CPU is leased already
 * EADDRINUSE	a pinned, CPU-wide perf event has that CPU's PMU
 * ECANCELED	perf could not make the reservation; the kernel log says why
 * EIO		PMCR0's bit 30 did not stay set
 */
#define M1PMU_IOC_LEASE		_IOW(M1PMU_IOC_TYPE, 0x42, struct m1pmu_request)

/*
 * Returns 0 if the calling thread holds this file's lease and all is well.
 * Perf can take the PMU back, and bit 30 can be lost, with no task switch. The
 * status page shows those two only after the next switch or this call, so call
 * it before accepting samples, and after a SIGILL. It is async-signal-safe.
 *
 * ENOLCK	the lease has ended or never began: see m1pmu_status.state
 * ESRCH	another thread holds it
 */
#define M1PMU_IOC_CHECK		_IO(M1PMU_IOC_TYPE, 0x43)

/* m1pmu_status.state. Every value after HELD is final. */
#define M1PMU_STATE_NONE	0U	/* no lease yet */
#define M1PMU_STATE_HELD	1U
#define M1PMU_STATE_CLOSED	2U	/* the holder's process closed a descriptor of this file */
#define M1PMU_STATE_EXITED	3U	/* the holder exited or was killed */
#define M1PMU_STATE_EXECED	4U
#define M1PMU_STATE_MIGRATED	5U	/* the holder ran on another CPU */
#define M1PMU_STATE_OFFLINE	6U	/* the CPU went offline */
#define M1PMU_STATE_EVICTED	7U	/* an older pinned perf event took the PMU */
#define M1PMU_STATE_ACCESS_LOST	8U	/* PMCR0's bit 30 was found clear */

#define M1PMU_STATUS_RESERVED	0x1U	/* perf has a driver here, and is being kept off */

/*
 * The status page: mmap() at offset 0, before or after taking the lease. The
 * kernel writes it at any time, so read it through volatile. It outlives close().
 *
 * EINVAL	the mapping is not one page at offset 0
 * EACCES	the mapping is writable
 */
struct m1pmu_status {
	__u32 state;		/* M1PMU_STATE_* */
	__u32 flags;		/* M1PMU_STATUS_* */
	/*
	 * Goes up each time the holder is switched out, and when the lease
	 * ends. Counts survive a switch, but caches and predictors do not.
	 */
	__u64 switches;
};

#endif /* M1PMU_UAPI_H */
