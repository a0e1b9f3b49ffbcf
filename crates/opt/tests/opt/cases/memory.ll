; -O2 until simplify

define void @neighbors_share_a_base(ptr addrspace(1) %p, i32 %i) {
  %before = add nsw i32 %i, -1
  %after = or disjoint i32 %i, 1
  %may_wrap = add i32 %i, 2
  %a = getelementptr inbounds float, ptr addrspace(1) %p, i32 %before
  %b = getelementptr inbounds float, ptr addrspace(1) %p, i32 %after
  %c = getelementptr inbounds float, ptr addrspace(1) %p, i32 %may_wrap
  store float 0.0, ptr addrspace(1) %a
  store float 1.0, ptr addrspace(1) %b
  store float 2.0, ptr addrspace(1) %c
  ret void
}

define i32 @forwarded(ptr addrspace(1) %p, ptr addrspace(1) noalias %q, ptr addrspace(3) %local, i32 %x) {
  store i32 %x, ptr addrspace(1) %p
  %next = getelementptr i32, ptr addrspace(1) %p, i32 1
  store i32 1, ptr addrspace(1) %next
  store i32 2, ptr addrspace(1) %q
  store i32 3, ptr addrspace(3) %local
  %y = load i32, ptr addrspace(1) %p
  ret i32 %y
}

define i32 @may_alias(ptr addrspace(1) %p, ptr %q, i32 %x) {
  store i32 %x, ptr addrspace(1) %p
  store i32 2, ptr %q
  %y = load i32, ptr addrspace(1) %p
  ret i32 %y
}

define i32 @across_a_barrier(ptr addrspace(3) %p, i32 %x) {
  store i32 %x, ptr addrspace(3) %p
  call void @llvm.amdgcn.s.barrier()
  %y = load i32, ptr addrspace(3) %p
  ret i32 %y
}
