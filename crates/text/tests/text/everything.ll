target triple = "amdgcn-amd-amdhsa"

%pair = type { i8, %inner }
%inner = type { [3 x i16], double }

$shared = comdat any

@table = internal addrspace(4) constant [2 x { i8, ptr }] [{ i8, ptr } { i8 1, ptr @helper }, { i8, ptr } { i8 2, ptr addrspacecast (ptr addrspace(1) getelementptr (i32, ptr addrspace(1) @counts, i64 2) to ptr) }], align 8
@counts = protected addrspace(1) externally_initialized global [4 x i32] zeroinitializer, align 4
@"a name" = private unnamed_addr addrspace(4) constant [4 x i8] c"a\22\\\00"
@tile = internal addrspace(3) global [64 x float] poison, align 16
@extra = external addrspace(3) global [0 x i32]
@llvm.compiler.used = appending addrspace(1) global [1 x ptr] [ptr @helper], section "llvm.metadata"

declare hidden signext i8 @elsewhere(ptr addrspace(5) byval(%pair) align 8, i32 inreg)

define linkonce_odr float @helper(float %x, <2 x half> %h) alwaysinline comdat($shared) {
  %a = fadd fast float %x, 1.5
  %b = fdiv arcp float %a, 0x3FB99999A0000000, !fpmath !0
  %c = fneg nsz float %b
  %d = frem float %c, 0x7FF4000000000000
  %e = fmul <2 x half> %h, <half 0xH3C00, half -2.0>
  %f = fpext <2 x half> %e to <2 x float>
  %g = call reassoc float @llvm.vector.reduce.fadd.v2f32(float %d, <2 x float> %f)
  %i = fptrunc float %g to bfloat
  %j = fcmp nnan ult bfloat %i, 0xR3F80
  %k = call { float, i32 } @llvm.frexp.f32.i32(float %g)
  %l = extractvalue { float, i32 } %k, 0
  %m = select ninf i1 %j, float %l, float -0.0
  ret float %m
}

define amdgpu_kernel void @memory(ptr addrspace(1) noalias noundef align 16 %p, ptr readonly %flat, i32 %n) #0 !reqd_work_group_size !1 {
  %slot = alloca %pair, align 8, addrspace(5)
  %loose = alloca i32, i32 %n
  %field = getelementptr inbounds %pair, ptr addrspace(5) %slot, i32 0, i32 1, i32 0, i32 %n
  store volatile i16 -7, ptr addrspace(5) %field, align 2, !nontemporal !{i32 1}
  %a = load atomic i32, ptr %flat syncscope("agent-one-as") acquire, align 4
  %b = load <3 x float>, ptr addrspace(1) %p, !invariant.load !{}, !amdgpu.noclobber !{}
  store atomic i32 %a, ptr %loose syncscope("one-as") release, align 4
  %c = atomicrmw fadd ptr %flat, float 1.0 syncscope("workgroup") monotonic, !noalias.addrspace !2, !amdgpu.no.remote.memory !{}
  %d = cmpxchg weak volatile ptr addrspace(3) @extra, i32 0, i32 %n acq_rel acquire
  fence syncscope("wavefront") seq_cst
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %slot)
  call void @llvm.memcpy.p5.p1.i64(ptr addrspace(5) align 8 %slot, ptr addrspace(1) align 4 %p, i64 16, i1 false)
  call void @llvm.memset.p3.i32(ptr addrspace(3) getelementptr (float, ptr addrspace(3) @tile, i32 4), i8 0, i32 %n, i1 true)
  %e = call signext i8 @elsewhere(ptr addrspace(5) byval(%pair) align 8 %slot, i32 inreg %n)
  %f = call float %flat(float %c, <2 x half> zeroinitializer)
  %r = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %p, i16 0, i64 64, i32 0)
  call void @llvm.amdgcn.raw.ptr.buffer.store.v3f32(<3 x float> %b, ptr addrspace(8) %r, i32 %n, i32 0, i32 0)
  ret void
}

define amdgpu_ps <2 x i32> @flow(i32 inreg %bb, i128 %wide, <2 x i64> %offsets) {
entry:
  switch i32 %bb, label %done [
    i32 -1, label %loop
    i32 2, label %loop
    i32 3, label %never
  ]
done:
  %out = phi <2 x i32> [ splat (i32 5), %entry ], [ %mixed, %loop ]
  ret <2 x i32> %out
never:
  unreachable
loop:
  %i = phi i32 [ ptrtoint (ptr addrspace(3) @tile to i32), %entry ], [ %next, %loop ], [ ptrtoint (ptr addrspace(3) @tile to i32), %entry ]
  %next = add nuw nsw i32 %i, 1
  %big = xor i128 %wide, -18446744073709551617
  %low = trunc nuw i128 %big to i32
  %frozen = freeze i32 %low
  %ptrs = getelementptr i32, ptr addrspace(1) @counts, <2 x i64> %offsets
  %ints = ptrtoint <2 x ptr addrspace(1)> %ptrs to <2 x i32>
  %put = insertelement <2 x i32> %ints, i32 %frozen, i64 1
  %mixed = shufflevector <2 x i32> %put, <2 x i32> undef, <2 x i32> <i32 1, i32 poison>
  %nest = insertvalue %pair poison, i16 3, 1, 0, 2
  %more = icmp samesign ult i32 %next, %bb
  br i1 %more, label %loop, label %done
}

attributes #0 = { convergent nounwind memory(argmem: readwrite) "amdgpu-flat-work-group-size"="64,64" "amdgpu-waves-per-eu"="2,4" "denormal-fp-math-f32"="preserve-sign,ieee" "amdgpu-no-queue-ptr" "no-builtins" }

!llvm.module.flags = !{!3}
!0 = !{float 2.500000e+00}
!1 = !{i32 8, i32 8, i32 1}
!2 = !{i32 5, i32 6}
!3 = !{i32 1, !"amdhsa_code_object_version", i32 500}
