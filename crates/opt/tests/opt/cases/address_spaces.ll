; -O0 until dead-code

@shared = internal addrspace(3) global [64 x i32] undef

define amdgpu_kernel void @through_a_phi(ptr %start, ptr %end) {
entry:
  br label %loop
loop:
  %p = phi ptr [ %start, %entry ], [ %next, %loop ]
  store i32 0, ptr %p
  %next = getelementptr i32, ptr %p, i64 1
  %done = icmp eq ptr %next, %end
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

define amdgpu_kernel void @local_and_mixed(ptr %global, i32 %i, i1 %c) {
  %local = addrspacecast ptr addrspace(3) @shared to ptr
  %element = getelementptr i32, ptr %local, i32 %i
  store i32 1, ptr %element
  %either = select i1 %c, ptr %element, ptr %global
  store i32 2, ptr %either
  ret void
}

define void @not_a_kernel(ptr %p) {
  store i32 0, ptr %p
  ret void
}
