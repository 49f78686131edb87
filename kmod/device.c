// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* /dev/m1pmu. m1pmu_uapi.h describes what it promises. */

#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/uaccess.h>
#include <linux/version.h>

#include <asm/virt.h>

#include "m1pmu.h"

static int m1pmu_open(struct inode *inode, struct file *file)
{
	file->private_data = m1pmu_lease_new();
	return file->private_data ? 0 : -ENOMEM;
}

/* Every close() comes here. release() waits for forked children and mappings too. */
static int m1pmu_flush(struct file *file, fl_owner_t files)
{
	m1pmu_lease_closed_by(file->private_data, files);
	return 0;
}

static int m1pmu_release(struct inode *inode, struct file *file)
{
	m1pmu_lease_free(file->private_data);
	return 0;
}

static int m1pmu_mmap(struct file *file, struct vm_area_struct *vma)
{
	if (vma->vm_pgoff || vma_pages(vma) != 1)
		return -EINVAL;
	if (vma->vm_flags & VM_WRITE)
		return -EACCES;
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 3, 0)
	vm_flags_mod(vma, VM_DONTEXPAND, VM_MAYWRITE);
#else
	vma->vm_flags = (vma->vm_flags | VM_DONTEXPAND) & ~VM_MAYWRITE;
#endif
	return vm_insert_page(vma, vma->vm_start, m1pmu_lease_status_page(file->private_data));
}

static long ioctl_info(struct m1pmu_info __user *user_info)
{
	struct m1pmu_info info = {
		.owner = m1pmu_owner_uid(),
		.leased_cpus = m1pmu_leased_cpus(),
	};

	if (m1pmu_owner_admits_caller())
		info.flags |= M1PMU_INFO_MAY_LEASE;
	if (m1pmu_platform_forced())
		info.flags |= M1PMU_INFO_FORCED;
	if (is_kernel_in_hyp_mode())
		info.flags |= M1PMU_INFO_EL2;
	return copy_to_user(user_info, &info, sizeof(info)) ? -EFAULT : 0;
}

static long ioctl_lease(struct m1pmu_lease *lease, const struct m1pmu_request __user *user_request)
{
	struct m1pmu_request request;

	if (copy_from_user(&request, user_request, sizeof(request)))
		return -EFAULT;
	if (request.abi_version != M1PMU_ABI_VERSION)
		return -EPROTO;
	if (request.reserved)
		return -EINVAL;
	/* The caller's rights, not the opener's: a passed descriptor carries none. */
	if (!m1pmu_owner_admits_caller())
		return -EPERM;
	return m1pmu_lease_take(lease, request.cpu);
}

static long m1pmu_ioctl(struct file *file, unsigned int command, unsigned long argument)
{
	switch (command) {
	case M1PMU_IOC_VERSION:
		return M1PMU_ABI_VERSION;
	case M1PMU_IOC_INFO:
		return ioctl_info((void __user *)argument);
	case M1PMU_IOC_LEASE:
		return ioctl_lease(file->private_data, (void __user *)argument);
	case M1PMU_IOC_CHECK:
		return m1pmu_lease_check(file->private_data);
	default:
		return -ENOTTY;
	}
}

static const struct file_operations m1pmu_fops = {
	.owner = THIS_MODULE,
	.open = m1pmu_open,
	.flush = m1pmu_flush,
	.release = m1pmu_release,
	.mmap = m1pmu_mmap,
	.unlocked_ioctl = m1pmu_ioctl,
};

static struct miscdevice m1pmu_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "m1pmu",
	.fops = &m1pmu_fops,
	.mode = 0666,	/* the lease ioctl is what is guarded */
};

int m1pmu_device_init(void)
{
	return misc_register(&m1pmu_device);
}

void m1pmu_device_exit(void)
{
	misc_deregister(&m1pmu_device);
}
