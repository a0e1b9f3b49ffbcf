//! Arithmetic on two lanes at once, and the clamp modifier. The host works out what each must give.

use crate::support::{GENERATIONS, bytes_of_u32s, parse, random_numbers, setups, suite, u32s};

const ITEMS: usize = 256;
const PACKED_SHORTS: &[&str] = &["gfx900", "gfx942", "gfx1010", "gfx1100", "gfx1200"];
const PACKED_SINGLES: &[&str] = &["gfx90a", "gfx942", "gfx950"];

/// A kernel whose `body` makes `%r` of `%a`, `%b` and `%c`. All have the type `T`, which fills four dwords.
struct Case<'a> {
    ty: &'a str,
    body: &'a str,
    attributes: &'a str,
    /// Which of the inputs a work-item reads.
    index: &'a str,
    /// The dwords of `%a`, `%b` and `%c` for each work-item.
    inputs: Vec<[[u32; 4]; 3]>,
}

impl<'a> Case<'a> {
    fn new(ty: &'a str, body: &'a str, dword: impl Fn(u64) -> u32) -> Self {
        let dwords: Vec<_> = random_numbers(3).take(12 * ITEMS).map(dword).collect();
        let inputs = dwords.as_chunks().0.as_chunks().0.to_vec();
        Case { ty, body, attributes: "nounwind", index: "%id", inputs }
    }

    fn shorts(body: &'a str) -> Self {
        let short = |bits: u64| match bits % 8 {
            corner @ 0..4 => [0, 0x7fff, 0x8000, 0xffff][corner as usize],
            _ => u32::from((bits >> 8) as u16),
        };
        Self::new("<8 x i16>", body, |bits| short(bits) | short(bits >> 32) << 16)
    }

    fn singles(body: &'a str) -> Self {
        Self::new("<4 x float>", body, |bits| match bits % 32 {
            corner @ 0..6 => {
                [0x7fc0_0000, 0x7f80_0001, 0x7f80_0000, 0xff80_0000, 1 << 31, 77][corner as usize]
            }
            _ => ((bits >> 32) as i32 as f32 / 1.5e9).to_bits(),
        })
    }

    /// Checks how often each text is in the assembly, and each result after `canonical`.
    #[track_caller]
    fn check(
        &self,
        targets: &[&'static str],
        counts: &[(&str, usize)],
        canonical: fn(u32) -> u32,
        expected: impl Fn([[u32; 4]; 3]) -> [u32; 4],
    ) {
        let Case { ty, body, attributes, index, .. } = self;
        let text = format!(
            "define amdgpu_kernel void @k(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %in) #0 {{
               %id = call i32 @llvm.amdgcn.workitem.id.x()
               %pa = getelementptr inbounds [3 x T], ptr addrspace(1) %in, i32 {index}
               %pb = getelementptr inbounds T, ptr addrspace(1) %pa, i32 1
               %pc = getelementptr inbounds T, ptr addrspace(1) %pa, i32 2
               %pr = getelementptr inbounds T, ptr addrspace(1) %out, i32 %id
               %a = load T, ptr addrspace(1) %pa
               %b = load T, ptr addrspace(1) %pb
               %c = load T, ptr addrspace(1) %pc
               {body}
               store T %r, ptr addrspace(1) %pr
               ret void
             }}
             attributes #0 = {{ {attributes} }}"
        );
        let module = parse(&text.replace('T', ty));
        for setup in setups(targets) {
            let compiled = setup.compile(&module);
            let assembly = compiled.assembly();
            let mut input = bytes_of_u32s(self.inputs.iter().flatten().flatten().copied());
            let mut out = vec![0; 16 * ITEMS];
            compiled.run((1, ITEMS as u32), &mut [&mut out, &mut input], &[]);
            for (result, &inputs) in u32s(&out).as_chunks::<4>().0.iter().zip(&self.inputs) {
                let (result, expected) = (result.map(canonical), expected(inputs).map(canonical));
                assert_eq!(result, expected, "{setup}: {inputs:x?}\n{body}\n{assembly}");
            }
            for &(name, count) in counts {
                assert_eq!(assembly.matches(name).count(), count, "{setup}: {name}\n{body}\n{assembly}");
            }
        }
    }

    /// `lane` is given the lanes of the inputs, and the number of the one to work out.
    #[track_caller]
    fn check_shorts(
        &self,
        targets: &[&'static str],
        counts: &[(&str, usize)],
        lane: impl Fn([[u16; 8]; 3], usize) -> u16,
    ) {
        self.check(targets, counts, std::convert::identity, |inputs| {
            let inputs =
                inputs.map(|dwords| std::array::from_fn(|at| (dwords[at / 2] >> (at % 2 * 16)) as u16));
            std::array::from_fn(|at| {
                u32::from(lane(inputs, 2 * at)) | u32::from(lane(inputs, 2 * at + 1)) << 16
            })
        });
    }

    #[track_caller]
    fn check_singles(
        &self,
        targets: &[&'static str],
        counts: &[(&str, usize)],
        lane: impl Fn([[f32; 4]; 3], usize) -> f32,
    ) {
        let one_nan = |bits| if f32::from_bits(bits).is_nan() { u32::MAX } else { bits };
        self.check(targets, counts, one_nan, |inputs| {
            std::array::from_fn(|at| lane(inputs.map(|dwords| dwords.map(f32::from_bits)), at).to_bits())
        });
    }
}

type OnShorts = fn(u16, u16) -> u16;
type OnSingles = fn(f32, f32, f32) -> f32;

/// The ways to `%x`, each with its instruction on one lane and on two.
const ARITHMETIC: [(&str, &str, &str, OnSingles); 8] = [
    ("%x = fadd T %a, %b", "v_add_f32", "v_pk_add_f32", |a, b, _| a + b),
    ("%x = fsub T %a, %b", "v_sub_f32", "v_pk_add_f32", |a, b, _| a - b),
    ("%x = fmul contract T %a, %b", "v_mul_f32", "v_pk_mul_f32", |a, b, _| a * b),
    ("%x = call T @llvm.fma(T %a, T %b, T %c)", "v_fma_f32", "v_pk_fma_f32", f32::mul_add),
    ("%x = call T @llvm.fmuladd(T %a, T %b, T %c)", "v_fma_f32", "v_pk_fma_f32", f32::mul_add),
    ("%m = fmul contract T %a, %b\n%x = fadd contract T %c, %m", "v_fma_f32", "v_pk_fma_f32", f32::mul_add),
    ("%m = fmul contract T %a, %b\n%x = fsub contract T %m, %c", "v_fma_f32", "v_pk_fma_f32", |a, b, c| {
        a.mul_add(b, -c)
    }),
    ("%m = fmul contract T %a, %b\n%x = fsub contract T %c, %m", "v_fma_f32", "v_pk_fma_f32", |a, b, c| {
        (-a).mul_add(b, c)
    }),
];

const CLAMP: &str = "%f = call T @llvm.maxnum(T %x, T zeroinitializer)
    %r = call T @llvm.minnum(T %f, T splat (float 1.0))";

fn clamped(x: f32) -> f32 {
    if x > 0.0 { x.min(1.0) } else { 0.0 }
}

suite! {
    fn a_sum_of_halves_carries_nothing_into_a_sum_of_dwords() {
        let body = "%halves = bitcast T %a to <8 x i16>
            %each = add <8 x i16> %halves, splat (i16 -1)
            %dwords = bitcast <8 x i16> %each to T
            %r = add T %dwords, splat (i32 5)";
        let less_one = |dword: u32| dword.wrapping_sub(1) & 0xffff | dword.wrapping_sub(1 << 16) & 0xffff_0000;
        Case::new("<4 x i32>", body, |bits| bits as u32)
            .check(PACKED_SHORTS, &[], std::convert::identity, |[a, ..]| a.map(|it| less_one(it).wrapping_add(5)));
    }

    fn shorts_are_worked_on_in_pairs() {
        let operations: [(&str, &str, OnShorts); 14] = [
            ("add T %a, %b", "v_pk_add_u16", u16::wrapping_add),
            ("sub T %a, %b", "v_pk_sub_u16", u16::wrapping_sub),
            ("mul T %a, %b", "v_pk_mul_lo_u16", u16::wrapping_mul),
            ("shl T %a, %n", "v_pk_lshlrev_b16", |a, b| a << (b & 15)),
            ("lshr T %a, %n", "v_pk_lshrrev_b16", |a, b| a >> (b & 15)),
            ("ashr T %a, %n", "v_pk_ashrrev_i16", |a, b| (a as i16 >> (b & 15)) as u16),
            ("call T @llvm.smin(T %a, T %b)", "v_pk_min_i16", |a, b| (a as i16).min(b as i16) as u16),
            ("call T @llvm.smax(T %a, T %b)", "v_pk_max_i16", |a, b| (a as i16).max(b as i16) as u16),
            ("call T @llvm.umin(T %a, T %b)", "v_pk_min_u16", u16::min),
            ("call T @llvm.umax(T %a, T %b)", "v_pk_max_u16", u16::max),
            ("call T @llvm.sadd.sat(T %a, T %b)", "v_pk_add_i16", |a, b| (a as i16).saturating_add(b as i16) as u16),
            ("call T @llvm.ssub.sat(T %a, T %b)", "v_pk_sub_i16", |a, b| (a as i16).saturating_sub(b as i16) as u16),
            ("call T @llvm.uadd.sat(T %a, T %b)", "v_pk_add_u16", u16::saturating_add),
            ("call T @llvm.usub.sat(T %a, T %b)", "v_pk_sub_u16", u16::saturating_sub),
        ];
        for (operation, name, compute) in operations {
            let body = format!("%n = and T %b, splat (i16 15)\n%r = {operation}");
            let lane = |[a, b, _]: [[u16; 8]; 3], at: usize| compute(a[at], b[at]);
            let mut case = Case::shorts(&body);
            case.check_shorts(PACKED_SHORTS, &[(name, 4), ("v_perm", 0)], lane);
            case.check_shorts(&["gfx803"], &[], lane);
            case.index = "0";
            case.inputs = vec![case.inputs[0]; ITEMS];
            case.check_shorts(&["gfx900"], &[("v_pk_", 0)], lane);
        }
    }

    fn shuffles_and_constants_fold_into_packed_shorts() {
        let body = "%s = shufflevector T %a, T poison, <8 x i32> <i32 1, i32 0, i32 2, i32 2, i32 5, i32 5, i32 6, i32 7>
            %k = add T %b, <i16 -3, i16 -3, i16 64, i16 64, i16 -2, i16 -1, i16 0, i16 16256>
            %h = lshr T %s, <i16 3, i16 3, i16 1, i16 0, i16 15, i16 15, i16 2, i16 9>
            %m = mul T %s, %k
            %n = xor T %h, splat (i16 -32768)
            %r = add T %n, %m";
        Case::shorts(body).check_shorts(PACKED_SHORTS, &[("v_pk_mad_u16", 4), ("v_perm", 0)], |[a, b, _], at| {
            let s = a[[1, 0, 2, 2, 5, 5, 6, 7][at]];
            let k = b[at].wrapping_add_signed([-3, -3, 64, 64, -2, -1, 0, 16256][at]);
            s.wrapping_mul(k).wrapping_add(s >> [3, 3, 1, 0, 15, 15, 2, 9][at] ^ 0x8000)
        });
    }

    fn any_halves_of_two_dwords_are_joined_at_once() {
        let body = "%r = shufflevector T %a, T %b, <8 x i32> <i32 0, i32 8, i32 3, i32 10, i32 4, i32 13, i32 7, i32 15>";
        Case::shorts(body).check_shorts(PACKED_SHORTS, &[("v_perm", 4), ("v_lshr", 0)], |[a, b, _], at| {
            [a[0], b[0], a[3], b[2], a[4], b[5], a[7], b[7]][at]
        });
    }

    fn logic_on_shorts_takes_whole_dwords() {
        let operations: [(&str, OnShorts); 3] = [("and", |a, b| a & b), ("or", |a, b| a | b), ("xor", |a, b| a ^ b)];
        for (name, compute) in operations {
            let (body, instruction) = (format!("%r = {name} T %a, %b"), format!("v_{name}_b32"));
            let counts = [(&*instruction, 4), ("v_perm", 0), ("v_lshr", 0)];
            Case::shorts(&body).check_shorts(&["gfx700", "gfx900"], &counts, |[a, b, _], at| compute(a[at], b[at]));
        }
    }

    fn singles_in_aligned_pairs_are_packed() {
        for (arithmetic, _, name, compute) in ARITHMETIC {
            let body = arithmetic.replace("%x", "%r");
            let counts = [(name, 2), ("v_pk_", 2), ("v_mov_b32", 0)];
            Case::singles(&body).check_singles(PACKED_SINGLES, &counts, |[a, b, c], at| compute(a[at], b[at], c[at]));
        }
    }

    fn singles_that_would_need_copies_are_not_packed() {
        let body = "%s = shufflevector T %a, T poison, <4 x i32> <i32 1, i32 2, i32 2, i32 3>
            %x = fmul T %s, %b
            %r = fadd T %x, %c";
        let counts = [("v_pk_", 3), ("v_mul_f32", 2), ("v_mov", 0)];
        Case::singles(body).check_singles(PACKED_SINGLES, &counts, |[a, b, c], at| a[[1, 2, 2, 3][at]] * b[at] + c[at]);
    }

    fn packed_products_still_fuse_with_lone_sums() {
        let body = "%m = fmul contract T %a, %b\n%r = fadd contract T %m, splat (float 2.0)";
        let counts = [("v_pk_", 2), ("v_pk_fma", 2)];
        Case::singles(body).check_singles(PACKED_SINGLES, &counts, |[a, b, _], at| a[at].mul_add(b[at], 2.0));
    }

    fn arithmetic_clamps_its_own_result() {
        for (at, (arithmetic, name, _, compute)) in ARITHMETIC.into_iter().enumerate() {
            let body = format!("{arithmetic}\n{CLAMP}");
            let lane = |[a, b, c]: [[f32; 4]; 3], at: usize| clamped(compute(a[at], b[at], c[at]));
            // The others are fused only where that is fast.
            let targets = if at < 4 { &["gfx600", "gfx803", "gfx1200"][..] } else { &["gfx906", "gfx1100"] };
            let case = Case::singles(&body);
            case.check_singles(targets, &[(name, 4), (" clamp", 4), ("v_max", 0), ("v_min", 0)], lane);
            case.check_singles(&["gfx942"], &[("v_pk_", 2), (" clamp", 4), ("v_min", 0)], lane);
        }
    }

    fn medians_clamp_in_either_ieee_mode() {
        let body = "%s = extractelement T %a, i32 0
            %n = fneg float %s
            %x = fmul float %n, 3.0
            %m = call float @llvm.amdgcn.fmed3(float %x, float 0.0, float 1.0)
            %r = insertelement T %b, float %m, i32 0";
        for attributes in [r#""amdgpu-ieee"="true""#, r#""amdgpu-ieee"="false""#] {
            let case = Case { attributes, ..Case::singles(body) };
            case.check_singles(GENERATIONS, &[(" clamp", 1), ("v_med3", 0), ("v_max", 0)], |[a, b, _], at| {
                if at == 0 { clamped(-a[0] * 3.0) } else { b[at] }
            });
        }
    }

    fn no_clamp_changes_what_a_nan_gives() {
        let (sum, none) = (|[a, b, _]: [[f32; 4]; 3], at: usize| a[at] + b[at], [(" clamp", 0)]);
        let body = format!("%x = fadd T %a, %b\n{CLAMP}");
        let attributes = r#""amdgpu-dx10-clamp"="false""#;
        for body in [&body, &body.replace("%r = call", "%r = call nnan")] {
            let case = Case { attributes, ..Case::singles(body) };
            case.check_singles(&["gfx900"], &none, |inputs, at| clamped(sum(inputs, at)));
        }
        let body = body.replace("%f = call", "%f = call nnan");
        let finite = Case::new("<4 x float>", &body, |bits| (bits as i32 as f32 / 2e9).to_bits());
        let case = Case { attributes, ..finite };
        case.check_singles(&["gfx900"], &[(" clamp", 4)], |inputs, at| clamped(sum(inputs, at)));

        let other_order = "%x = fadd T %a, %b
            %f = call T @llvm.minnum(T %x, T splat (float 1.0))
            %r = call T @llvm.maxnum(T %f, T zeroinitializer)";
        Case::singles(other_order).check_singles(&["gfx900"], &none, |inputs, at| {
            if sum(inputs, at).is_nan() { 1.0 } else { clamped(sum(inputs, at)) }
        });
    }

    fn other_readers_see_the_result_unclamped() {
        let body = format!("%x = fmul T %a, %b\n{}\n%r = fsub T %x, %y", CLAMP.replace("%r", "%y"));
        Case::singles(&body).check_singles(&["gfx900"], &[(" clamp", 4), ("v_mul_f32", 4)], |[a, b, _], at| {
            a[at] * b[at] - clamped(a[at] * b[at])
        });
    }
}
