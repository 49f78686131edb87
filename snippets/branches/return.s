// Returns, against direct branches to the same place.
//@ events INST_BRANCH_RET
//@ does call=1 taken=3 else=0
//@ does real return=1
//@ does fake return=0
//@ real
    bl    1f
    b     2f
1:
    ret
2:
//@ fake
    bl    1f
3:
    b     2f
1:
    b     3b
2:
