; -O0 until dead-code

define float @compare_and_swap_loop(ptr addrspace(1) %p, float %x) {
  %old = atomicrmw fmax ptr addrspace(1) %p, float %x syncscope("agent") acq_rel
  ret float %old
}

define half @half_of_a_word(ptr addrspace(3) %p, half %x) {
  %old = atomicrmw fadd ptr addrspace(3) %p, half %x monotonic
  ret half %old
}

define i64 @may_be_private(ptr %p, i64 %x) {
  %old = atomicrmw add ptr %p, i64 %x seq_cst
  ret i64 %old
}

define i128 @too_wide(ptr addrspace(1) %p, i128 %x) {
  %old = atomicrmw xor ptr addrspace(1) %p, i128 %x monotonic
  ret i128 %old
}
