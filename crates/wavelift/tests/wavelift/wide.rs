//! Division, intrinsics, conversions and vectors of integers of more than 64 bits.

use crate::buffers::kernel;
use crate::floats::{TYPES, decode, integer, rows, sticky, within};
use crate::operations::{Operation, Row, check};
use crate::support::{Setup, random_numbers, setups};

/// The operands `%x` and `%y`, of `W` bits.
const OPERANDS: &str = "%l = zext T %a to W; %h = zext T %b to W; %u = shl W %h, 64; %x = or W %u, %l;\
                        %k = sext T %c to W; %n = and W %l, 63; %y = shl W %k, %n";

#[derive(Clone, Copy)]
struct Wide {
    bits: u32,
    x: u128,
    y: u128,
}

impl Wide {
    fn new(bits: u32, [a, b, c]: Row) -> Self {
        let mask = u128::MAX >> (128 - bits);
        Wide {
            bits,
            x: (u128::from(b) << 64 | u128::from(a)) & mask,
            y: (c as i64 as u128) << (a & 63) & mask,
        }
    }

    fn spare(self) -> u32 {
        128 - self.bits
    }

    /// Both operands at the top of 128 bits, where they overflow as in their own width.
    fn tops(self) -> (u128, u128) {
        (self.x << self.spare(), self.y << self.spare())
    }

    fn signed(self) -> (i128, i128) {
        (self.tops().0 as i128 >> self.spare(), self.tops().1 as i128 >> self.spare())
    }
}

fn wide_rows() -> Vec<Row> {
    let edges = [0, 1, 1 << 63, u64::MAX];
    let mut random = random_numbers(5).map(|bits| (bits as i64 >> (bits % 64)) as u64);
    let corners = (0..64).map(|at| [edges[at % 4], edges[at / 4 % 4], edges[at / 16]]);
    corners.chain((0..64).map(|_| [(); 3].map(|()| random.next().unwrap()))).collect()
}

fn integer_operations(bits: u32) -> Vec<Operation> {
    let mut all = Vec::new();
    let mut add = |code: &str, reference: fn(Wide) -> Option<u128>| {
        // The halves are mixed, so that one result checks both.
        let code = format!(
            "{OPERANDS}; {code}; %s = lshr W %v, 61; %m = xor W %s, %v; %z = lshr W %v, 64;\
                            %t = add W %m, %z; %r = trunc W %t to T"
        );
        all.push(integer(code.replace('W', &format!("i{bits}")), 64, move |row| {
            let value = reference(Wide::new(bits, row))? & u128::MAX >> (128 - bits);
            Some((value >> 61 ^ value).wrapping_add(value >> 64) as u64)
        }));
    };
    let divisor = "%e = icmp eq W %y, 0; %d = select i1 %e, W 1, W %y";
    add(&format!("{divisor}; %v = udiv W %x, %d"), |w| w.x.checked_div(w.y));
    add(&format!("{divisor}; %v = urem W %x, %d"), |w| w.x.checked_rem(w.y));
    add(&format!("{divisor}; %v = sdiv W %x, %d"), |w| Some(w.signed().0.checked_div(w.signed().1)? as u128));
    add(&format!("{divisor}; %v = srem W %x, %d"), |w| Some(w.signed().0.checked_rem(w.signed().1)? as u128));
    add("%v = call W @llvm.umin(W %x, W %y)", |w| Some(w.x.min(w.y)));
    add("%v = call W @llvm.smax(W %x, W %y)", |w| Some(w.signed().0.max(w.signed().1) as u128));
    add("%v = call W @llvm.scmp(W %x, W %y)", |w| Some(w.signed().0.cmp(&w.signed().1) as i128 as u128));
    add("%v = call W @llvm.abs(W %x, i1 false)", |w| Some(w.signed().0.unsigned_abs()));
    add("%v = call W @llvm.ctpop(W %x)", |w| Some(w.x.count_ones().into()));
    add("%v = call W @llvm.ctlz(W %x, i1 false)", |w| Some((w.x.leading_zeros() - w.spare()).into()));
    add("%v = call W @llvm.cttz(W %x, i1 false)", |w| Some(w.x.trailing_zeros().min(w.bits).into()));
    add("%v = call W @llvm.bswap(W %x)", |w| Some(w.tops().0.swap_bytes()));
    add("%v = call W @llvm.bitreverse(W %x)", |w| Some(w.tops().0.reverse_bits()));
    add("%v = call W @llvm.uadd.sat(W %x, W %y)", |w| {
        Some(w.tops().0.saturating_add(w.tops().1) >> w.spare())
    });
    add("%v = call W @llvm.usub.sat(W %x, W %y)", |w| Some(w.x.saturating_sub(w.y)));
    add("%v = call W @llvm.ssub.sat(W %x, W %y)", |w| {
        Some((w.tops().0 as i128).saturating_sub(w.tops().1 as i128) as u128 >> w.spare())
    });
    add("%v = call W @llvm.sadd.sat(W %x, W %y)", |w| {
        Some((w.tops().0 as i128).saturating_add(w.tops().1 as i128) as u128 >> w.spare())
    });
    add("%v = call W @llvm.fshl(W %x, W %y, W %l)", |w| {
        let amount = (w.x as u64 % u64::from(w.bits)) as u32;
        Some(w.x << amount | w.y >> 1 >> (w.bits - 1 - amount))
    });
    let overflow = |name| {
        format!(
            "%p = call {{W, i1}} @llvm.{name}.with.overflow(W %x, W %y); %q = extractvalue {{W, i1}} %p, 0;\
                 %o = extractvalue {{W, i1}} %p, 1; %v = select i1 %o, W 7, W %q"
        )
    };
    add(&overflow("umul"), |w| Some(w.tops().0.checked_mul(w.y).map_or(7, |top| top >> w.spare())));
    add(&overflow("smul"), |w| {
        Some((w.tops().0 as i128).checked_mul(w.signed().1).map_or(7, |top| top as u128 >> w.spare()))
    });
    add(
        "%v1 = insertelement <2 x W> splat (W 3), W %x, i32 1; %i = trunc T %a to i1;\
         %v2 = insertelement <2 x W> %v1, W %y, i1 %i; %v3 = shufflevector <2 x W> %v2, <2 x W> %v1, <2 x i32> <i32 3, i32 0>;\
         %v4 = mul <2 x W> %v3, %v2; %c1 = icmp ult <2 x W> %v2, %v3; %v5 = select <2 x i1> %c1, <2 x W> %v4, <2 x W> %v1;\
         %j = trunc T %b to i1; %v = extractelement <2 x W> %v5, i1 %j",
        |w| {
            let (first, lane) = ([3, w.x], (w.x >> 64 & 1) as usize);
            let second = if w.x & 1 == 0 { [w.y, w.x] } else { [3, w.y] };
            let third = [w.x, second[0]];
            Some(if second[lane] < third[lane] {
                third[lane].wrapping_mul(second[lane])
            } else {
                first[lane]
            })
        },
    );
    all
}

#[test]
fn division_intrinsics_and_vectors_are_right() {
    check(setups(&["gfx1100"]), "i64", "", &integer_operations(128), &wide_rows());
    check([Setup::new("gfx700")].into_iter(), "i64", "", &integer_operations(80), &wide_rows());
}

#[test]
fn conversions_round_once() {
    let operands = OPERANDS.replace('W', "i128");
    let from_integers = |ty: &'static str| {
        let convert = move |value: i128| Some(if ty == "double" { value as f64 } else { sticky(value) });
        let unsigned = format!("{operands}; %p = lshr i128 %x, 1; %r = uitofp i128 %p to {ty}");
        [
            within(0, unsigned, ty, move |row| convert((Wide::new(128, row).x >> 1) as i128)),
            within(0, format!("{operands}; %r = sitofp i128 %x to {ty}"), ty, move |row| {
                convert(Wide::new(128, row).signed().0)
            }),
        ]
    };
    let near_ties = [8, 24, 53].map(|kept| [1, 1 << 60 | 1 << (60 - kept), 0]);
    let operations: Vec<_> = TYPES.into_iter().flat_map(from_integers).collect();
    check(setups(&["gfx900"]), "i64", "", &operations, &[&wide_rows()[..], &near_ties].concat());

    for ty in ["half", "float", "double"] {
        let halves = |(code, reference): (&str, fn(f64) -> Option<u128>)| {
            [0, 64].map(|half| {
                let code = format!("%v = {code}; %s = lshr i128 %v, {half}; %r = trunc i128 %s to i64");
                integer(code, 64, move |[a, ..]| Some((reference(decode(ty, a))? >> half) as u64))
            })
        };
        type Conversion = fn(f64) -> Option<u128>;
        let conversions: [(&str, Conversion); 3] = [
            ("fptosi T %a to i128", |a| (a.abs() < 1e38).then_some(a as i128 as u128)),
            ("call i128 @llvm.fptosi.sat(T %a)", |a| Some(a as i128 as u128)),
            ("call i128 @llvm.fptoui.sat(T %a)", |a| Some(a as u128)),
        ];
        let operations: Vec<_> = conversions.into_iter().flat_map(halves).collect();
        check([Setup::new("gfx1030")].into_iter(), ty, "", &operations, &rows(ty));
    }
}

#[test]
fn private_atomics_compare_wide_integers() {
    type Update = fn(u128, u128) -> u128;
    let updates: [(&str, Update); 6] = [
        ("umax", u128::max),
        ("umin", u128::min),
        ("max", |x, y| (x as i128).max(y as i128) as u128),
        ("min", |x, y| (x as i128).min(y as i128) as u128),
        ("usub_sat", u128::saturating_sub),
        ("udec_wrap", |x, y| x.wrapping_sub(1).min(y)),
    ];
    for (name, update) in updates {
        let module = kernel(
            "",
            &format!(
                "%slot = alloca i128, addrspace(5)
             %both = load <2 x i128>, ptr addrspace(1) %in
             %x = extractelement <2 x i128> %both, i32 0
             %y = extractelement <2 x i128> %both, i32 1
             store i128 %x, ptr addrspace(5) %slot
             %old = atomicrmw volatile {name} ptr addrspace(5) %slot, i128 %y monotonic
             %new = load i128, ptr addrspace(5) %slot
             store i128 %new, ptr addrspace(1) %out"
            ),
        );
        let compiled = Setup::new("gfx90a").compile(&module);
        for (x, y) in [(5 << 64, 7), (7, 5 << 64), (u128::MAX, 1 << 100), (0, 9)] {
            let (mut input, mut out) = ([x, y].map(u128::to_le_bytes).concat(), vec![0; 16]);
            compiled.run((1, 1), &mut [&mut input, &mut out], &[]);
            assert_eq!(out, update(x, y).to_le_bytes(), "{name} {x} {y}");
        }
    }
}

#[test]
fn what_is_too_wide_is_refused_under_its_own_name() {
    let cases = [
        (513, "call { T, i1 } @llvm.umul.with.overflow(T %x, T %x)", "llvm.umul.with.overflow"),
        (32768, "call { T, i1 } @llvm.smul.with.overflow(T %x, T %x)", "llvm.smul.with.overflow"),
        (1025, "call T @llvm.ctpop(T %x)", "llvm.ctpop"),
        (65535, "call T @llvm.bitreverse(T %x)", "llvm.bitreverse"),
        (2000, "udiv T 99, %x", "udiv"),
    ];
    for (bits, operation, name) in cases {
        let result = if operation.contains('{') { "{ T, i1 }" } else { "T" };
        let body = format!(
            "%x = load T, ptr addrspace(1) %in\n%r = {operation}\nstore {result} %r, ptr addrspace(1) %out"
        );
        let module = kernel("", &body.replace('T', &format!("i{bits}")));
        let error = Setup::new("gfx1100").try_compile(&module).err().unwrap();
        assert_eq!(error.kind(), wavelift::ErrorKind::Unsupported, "{error}");
        assert!(error.message().contains(&format!("`{name}` on `i{bits}`")), "{error}");
    }
}
