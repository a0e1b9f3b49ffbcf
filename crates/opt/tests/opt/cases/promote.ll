; -O2 until branches-again

@table = private addrspace(4) constant [2 x i32] [i32 7, i32 9]

define float @lane_of_a_vector(<4 x float> %v) {
  %slot = alloca <4 x float>, addrspace(5)
  store <4 x float> %v, ptr addrspace(5) %slot
  %third = getelementptr float, ptr addrspace(5) %slot, i32 2
  %x = load float, ptr addrspace(5) %third
  ret float %x
}

define <2 x half> @vector_of_lanes(half %a, i16 %b) {
  %slot = alloca [2 x half], align 4
  store half %a, ptr %slot
  %second = getelementptr half, ptr %slot, i32 1
  store i16 %b, ptr %second
  %v = load <2 x half>, ptr %slot
  ret <2 x half> %v
}

define ptr @copied_struct({ ptr, i32 } %s) {
  %a = alloca { ptr, i32 }, addrspace(5)
  %b = alloca { ptr, i32 }, addrspace(5)
  store { ptr, i32 } %s, ptr addrspace(5) %a
  call void @llvm.memcpy.p5.p5.i32(ptr addrspace(5) align 8 %b, ptr addrspace(5) align 8 %a, i32 16, i1 false)
  %p = load ptr, ptr addrspace(5) %b
  ret ptr %p
}

define i32 @address_in_a_slot(i32 %x) {
  %value = alloca i32, addrspace(5)
  %address = alloca ptr addrspace(5), addrspace(5)
  store ptr addrspace(5) %value, ptr addrspace(5) %address
  %p = load ptr addrspace(5), ptr addrspace(5) %address
  store i32 %x, ptr addrspace(5) %p
  %y = load i32, ptr addrspace(5) %value
  ret i32 %y
}

define i32 @initialized_from_a_constant() {
  %slot = alloca [2 x i32], addrspace(5)
  call void @llvm.memcpy.p5.p4.i32(ptr addrspace(5) align 4 %slot, ptr addrspace(4) align 4 @table, i32 8, i1 false)
  %index = sub i32 3, 2
  %p = getelementptr i32, ptr addrspace(5) %slot, i32 %index
  %x = load i32, ptr addrspace(5) %p
  ret i32 %x
}

define i32 @volatile_stays(i32 %x) {
  %slot = alloca i32, addrspace(5)
  store volatile i32 %x, ptr addrspace(5) %slot
  %y = load volatile i32, ptr addrspace(5) %slot
  ret i32 %y
}
