// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A MIDR for each CPU, which QEMU does not offer. The guest's kernel runs at
 * EL1 over its own EL2 stub, so what it reads as MIDR_EL1 is VPIDR_EL2.
 */

#include <linux/kprobes.h>
#include <linux/mm.h>
#include <linux/moduleparam.h>
#include <linux/vmalloc.h>

#include <asm/virt.h>

#include "emulator.h"

static unsigned int midr[8];
module_param_array(midr, uint, NULL, 0644);
MODULE_PARM_DESC(midr, "each CPU's MIDR from when it next comes online; 0 leaves QEMU's");

/* Runs at EL2 with the MMU off. The alignment keeps it within one page. */
extern const char write_vpidr[];
asm(".pushsection .text\n"
    ".balign 8\n"
    "write_vpidr:\n"
    "	msr vpidr_el2, x0\n"
    "	eret\n"
    ".popsection\n");

static phys_addr_t write_vpidr_address;

/* Just before the kernel notes the identity of a CPU that is starting. */
static int on_cpu_starting(struct kprobe *probe, struct pt_regs *call)
{
	unsigned int cpu = smp_processor_id();

	if (cpu < ARRAY_SIZE(midr) && midr[cpu])
		asm volatile("mov x0, %0\n"
			     "mov x1, %1\n"
			     "mov x2, %2\n"
			     "hvc #0\n"
			     : : "i" (HVC_SOFT_RESTART), "r" (write_vpidr_address),
				 "r" ((u64)midr[cpu])
			     : "x0", "x1", "x2", "x3", "x4", "cc", "memory");
	return 0;
}

static struct kprobe probe = { .symbol_name = "cpuinfo_store_cpu", .pre_handler = on_cpu_starting };

int midr_init(void)
{
	write_vpidr_address = PFN_PHYS(vmalloc_to_pfn(write_vpidr)) + offset_in_page(write_vpidr);
	return register_kprobe(&probe);
}
