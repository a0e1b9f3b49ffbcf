; -O0

define amdgpu_kernel void @before_and_after(ptr addrspace(1) %p, ptr addrspace(1) %q, ptr addrspace(1) noalias %apart) {
  %clean = load i32, ptr addrspace(1) %p
  store i32 %clean, ptr addrspace(1) %q
  %dirty = load i32, ptr addrspace(1) %p
  %still_clean = load i32, ptr addrspace(1) %apart
  %sum = add i32 %dirty, %still_clean
  store i32 %sum, ptr addrspace(1) %q
  ret void
}

define amdgpu_kernel void @written_by_an_earlier_iteration(ptr addrspace(1) noalias %p) {
entry:
  br label %loop
loop:
  %x = load i32, ptr addrspace(1) %p
  store i32 0, ptr addrspace(1) %p
  %done = icmp eq i32 %x, 0
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

define amdgpu_kernel void @written_by_another_device(ptr addrspace(1) %p, ptr addrspace(3) %out) {
  fence syncscope("workgroup") acquire
  %clean = load i32, ptr addrspace(1) %p
  store i32 %clean, ptr addrspace(3) %out
  fence acquire
  %dirty = load i32, ptr addrspace(1) %p
  store i32 %dirty, ptr addrspace(3) %out
  ret void
}

define i32 @written_by_a_caller(ptr addrspace(1) inreg noalias %p) {
  %x = load i32, ptr addrspace(1) %p
  ret i32 %x
}
