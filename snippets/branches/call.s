// Calls that never return, against plain branches.
//@ events INST_BRANCH_CALL
//@ real
    bl    1f
1:
//@ fake
    b     1f
1:
