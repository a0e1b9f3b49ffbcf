; -O0 until merge-blocks

define internal i32 @clamp(i32 %x) {
  %negative = icmp slt i32 %x, 0
  br i1 %negative, label %low, label %high
low:
  ret i32 0
high:
  ret i32 %x
}

define internal void @spoil(ptr addrspace(5) byval([2 x i32]) align 4 %copy) {
  store i32 1, ptr addrspace(5) %copy
  ret void
}

define i32 @twice_in_a_loop(i32 %x) {
entry:
  br label %loop
loop:
  %a = phi i32 [ %x, %entry ], [ %c, %loop ]
  %b = call i32 @clamp(i32 %a)
  %c = call i32 @clamp(i32 %b)
  %done = icmp eq i32 %c, 0
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %c
}

define void @by_value(ptr addrspace(5) %p) {
  call void @spoil(ptr addrspace(5) byval([2 x i32]) align 4 %p)
  ret void
}

declare void @elsewhere()

define internal void @apart() noinline {
  ret void
}

define internal void @ping() {
  call void @recursive()
  ret void
}

define void @recursive() {
  call void @ping()
  ret void
}

define void @external() {
  call void @elsewhere()
  ret void
}

define void @forbidden() {
  call void @apart()
  ret void
}

define void @indirect(ptr %callee) {
  call void %callee()
  ret void
}
