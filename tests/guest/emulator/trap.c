// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Catches the MRS and MSR instructions that QEMU finds undefined. */

#include <linux/kprobes.h>
#include <linux/uaccess.h>
#include <linux/version.h>

#include <asm/traps.h>

#include "emulator.h"

/* MRS or MSR with op0 3, CRn 15 and op2 0. */
#define APPLE_ACCESS_MASK	0xffd8f0e0
#define APPLE_ACCESS		0xd518f000

static bool emulate(struct pt_regs *regs, u32 insn)
{
	unsigned int op1 = (insn >> 16) & 0x7, crm = (insn >> 8) & 0xf, rt = insn & 0x1f;
	bool read = insn & BIT(21), done;
	u64 value = pt_regs_read_reg(regs, rt);
	unsigned long flags;

	local_irq_save(flags);
	done = access_register(op1, crm, read, user_mode(regs), &value);
	local_irq_restore(flags);
	if (!done)
		return false;
	if (read)
		pt_regs_write_reg(regs, rt, value);
	regs->pc += sizeof(insn);
	return true;
}

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 2, 0)

static int on_undefined(struct pt_regs *regs, u32 insn)
{
	return !emulate(regs, insn);
}

static struct undef_hook hook = {
	.instr_mask = APPLE_ACCESS_MASK,
	.instr_val = APPLE_ACCESS,
	.fn = on_undefined,
};

int undef_init(void)
{
	/* It is not exported, but a kprobe learns its address. */
	struct kprobe finder = { .symbol_name = "register_undef_hook" };
	void (*register_hook)(struct undef_hook *hook);
	int err = register_kprobe(&finder);

	if (err)
		return err;
	register_hook = (void *)finder.addr;
	unregister_kprobe(&finder);
	register_hook(&hook);
	return 0;
}

#else

static int on_undefined(struct kprobe *probe, struct pt_regs *call)
{
	struct pt_regs *regs = (struct pt_regs *)call->regs[0];
	u32 insn;
	long err = user_mode(regs) ?
		copy_from_user_nofault(&insn, (void __user *)regs->pc, sizeof(insn)) :
		copy_from_kernel_nofault(&insn, (void *)regs->pc, sizeof(insn));

	if (err || (insn & APPLE_ACCESS_MASK) != APPLE_ACCESS || !emulate(regs, insn))
		return 0;
	/* Return from the probed function without running it. */
	instruction_pointer_set(call, call->regs[30]);
	return 1;
}

static struct kprobe el0_probe = { .symbol_name = "do_el0_undef", .pre_handler = on_undefined };
static struct kprobe el1_probe = { .symbol_name = "do_el1_undef", .pre_handler = on_undefined };

int undef_init(void)
{
	return register_kprobe(&el0_probe) ?: register_kprobe(&el1_probe);
}

#endif
