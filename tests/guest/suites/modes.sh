# shellcheck shell=sh
# A core whose user code can set DIT and SSBS, as the M1's can. That of the other suites cannot.

check "DIT is put back after a run" as_user modes dit
check "SSBS is put back after a run" as_user modes ssbs
