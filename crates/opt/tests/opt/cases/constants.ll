; -O2 until simplify

define <3 x i8> @lanes() {
  %v = call <3 x i8> @llvm.sadd.sat.v3i8(<3 x i8> <i8 100, i8 -100, i8 1>, <3 x i8> <i8 100, i8 -100, i8 2>)
  ret <3 x i8> %v
}

; 0x1234 and 0x5678 turned left by 20 mod 16 give 0x2345; its 13 bits reversed are 0x1450.
define i13 @bits() {
  %turned = call i16 @llvm.fshl.i16(i16 4660, i16 22136, i16 20)
  %narrow = trunc i16 %turned to i13
  %reversed = call i13 @llvm.bitreverse.i13(i13 %narrow)
  ret i13 %reversed
}

define i64 @undefined_results_stay() {
  %a = udiv i64 1, 0
  %b = sdiv i64 -9223372036854775808, -1
  %c = shl i64 1, 64
  %d = fptosi double 1.0e30 to i64
  %ab = xor i64 %a, %b
  %cd = xor i64 %c, %d
  %all = xor i64 %ab, %cd
  ret i64 %all
}

; Just above halfway between 1 and the next half. Going through a float would round down.
define half @rounded_once() {
  %h = fptrunc double 0x3FF0020000000001 to half
  ret half %h
}

define float @denormal_kept() {
  %x = fmul float 0x3810000000000000, 0.5
  ret float %x
}

define float @denormal_left_to_the_hardware() "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %x = fmul float 0x3810000000000000, 0.5
  ret float %x
}

define float @only_exact_identities(float %x) {
  %a = fadd float %x, 0.0
  %b = fadd nsz float %a, 0.0
  %c = fdiv float %b, 4.0
  %d = fdiv float %c, 3.0
  %e = fmul float %d, 1.0
  ret float %e
}
