; -O0

; Only the inner join merges lanes that a divergent branch has parted.
define i32 @joins(i1 inreg %uniform, i1 %divergent, ptr addrspace(1) inreg %out) {
entry:
  br i1 %uniform, label %fork, label %outer
fork:
  br i1 %divergent, label %arm, label %inner
arm:
  br label %inner
inner:
  %a = phi i32 [ 1, %fork ], [ 2, %arm ]
  store i32 %a, ptr addrspace(1) %out
  br label %outer
outer:
  %b = phi i32 [ 3, %entry ], [ 4, %inner ]
  ret i32 %b
}

; The exit's test is uniform, but only some lanes get to it.
define i32 @uniform_exit_under_a_divergent_branch(i1 %divergent) {
entry:
  br label %header
header:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  br i1 %divergent, label %test, label %latch
test:
  %done = icmp eq i32 %i, 3
  br i1 %done, label %exit, label %latch
latch:
  %next = add i32 %i, 1
  br label %header
exit:
  ret i32 %i
}

; The lanes meet again before the latch, so they leave together.
define i32 @divergence_inside_a_uniform_loop(i1 %divergent) {
entry:
  br label %header
header:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  br i1 %divergent, label %arm, label %latch
arm:
  br label %latch
latch:
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, 3
  br i1 %done, label %exit, label %header
exit:
  ret i32 %i
}
