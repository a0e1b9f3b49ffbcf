; -O2 until simplify

define i8 @idle_bounds_go(i8 %x) {
  %a = call i8 @llvm.umin.i8(i8 %x, i8 -1)
  %b = call i8 @llvm.umax.i8(i8 %a, i8 0)
  %c = call i8 @llvm.smin.i8(i8 %b, i8 127)
  %d = call i8 @llvm.smax.i8(i8 %c, i8 -128)
  ret i8 %d
}

define i8 @the_bounds_of_the_other_signedness_stay(i8 %x) {
  %a = call i8 @llvm.umin.i8(i8 %x, i8 127)
  %b = call i8 @llvm.umax.i8(i8 %a, i8 -128)
  %c = call i8 @llvm.smin.i8(i8 %b, i8 -1)
  %d = call i8 @llvm.smax.i8(i8 %c, i8 0)
  ret i8 %d
}

define i32 @a_clamped_value_needs_no_mask(i32 %x) {
  %low = call i32 @llvm.smax.i32(i32 %x, i32 0)
  %both = call i32 @llvm.smin.i32(i32 %low, i32 200)
  %r = and i32 %both, 255
  ret i32 %r
}

define i32 @a_value_that_may_be_negative_does(i32 %x) {
  %high = call i32 @llvm.smin.i32(i32 %x, i32 200)
  %r = and i32 %high, 255
  ret i32 %r
}

define i32 @a_product_with_a_bit_is_a_choice(i1 %c, i32 %x) {
  %bit = zext i1 %c to i32
  %r = mul i32 %x, %bit
  ret i32 %r
}

define i32 @negations_are_absorbed(i1 %c, i32 %x) {
  %bit = zext i1 %c to i32
  %all = sub i32 0, %bit
  %minus = sub i32 0, %x
  %r = add i32 %minus, %all
  ret i32 %r
}
