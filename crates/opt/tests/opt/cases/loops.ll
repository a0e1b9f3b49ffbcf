; -O2

define amdgpu_kernel void @rotated_and_hoisted(ptr addrspace(1) noalias %out, ptr addrspace(1) %in, i32 %a, i32 %b) {
entry:
  br label %header
header:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %i, %b
  br i1 %more, label %body, label %exit
body:
  %field = getelementptr i32, ptr addrspace(1) %in, i32 3
  %x = load i32, ptr addrspace(1) %field
  %partial = add i32 %a, %i
  %index = add i32 %partial, %b
  %at = getelementptr i8, ptr addrspace(1) %out, i32 %index
  store i32 %x, ptr addrspace(1) %at
  br label %header
exit:
  ret void
}

; The product leaves the loop. The ballots stay where they are, apart, and so does the division.
define void @convergent_code_stays(i1 %c, i32 %x, i32 %y, ptr addrspace(3) %out) {
entry:
  %first = call i32 @llvm.amdgcn.ballot.i32(i1 true)
  br label %header
header:
  %i = phi i32 [ %first, %entry ], [ %next, %latch ]
  br i1 %c, label %arm, label %latch
arm:
  %second = call i32 @llvm.amdgcn.ballot.i32(i1 true)
  %product = mul i32 %x, %y
  %quotient = udiv i32 %product, %y
  br label %latch
latch:
  %step = phi i32 [ %second, %arm ], [ 1, %header ]
  %result = phi i32 [ %quotient, %arm ], [ 0, %header ]
  store i32 %result, ptr addrspace(3) %out
  %next = sub i32 %i, %step
  %done = icmp slt i32 %next, 0
  br i1 %done, label %exit, label %header
exit:
  ret void
}

define i32 @diamond_becomes_a_select(i1 %c, i32 %x) {
entry:
  br i1 %c, label %then, label %else
then:
  %a = add i32 %x, 1
  br label %join
else:
  %b = shl i32 %x, 1
  br label %join
join:
  %result = phi i32 [ %a, %then ], [ %b, %else ]
  ret i32 %result
}
