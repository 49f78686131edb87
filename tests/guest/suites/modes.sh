# shellcheck shell=sh
# A core with DIT and SSBS, as Apple's have. That of the other suites has neither.

check "DIT is put back after a run" as_user modes dit
check "SSBS is put back after a run" as_user modes ssbs
