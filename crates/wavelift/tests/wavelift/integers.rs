//! Integer arithmetic of every width against plain Rust.

use crate::operations::{Operation, Row, check, mask, signed};
use crate::support::{GENERATIONS, random_numbers, setups, suite};

/// An operation whose reference gives `None` where the result is poison.
fn exact(code: impl Into<String>, bits: u32, reference: impl Fn(Row) -> Option<u64> + 'static) -> Operation {
    let accepts = move |row, got| reference(row).is_none_or(|expected| expected & mask(bits) == got);
    Operation { code: code.into(), result: format!("i{bits}"), accepts: Box::new(accepts) }
}

fn rows(bits: u32) -> Vec<Row> {
    let top = 1 << (bits - 1);
    let edges = [
        0,
        1,
        2,
        3,
        7,
        top - 1,
        top,
        top + 1,
        mask(bits) - 1,
        mask(bits),
        0xff_ffff,
        0x100_0001,
        0xffff_ffff,
    ];
    let mut random = random_numbers(bits.into());
    let mut next = || random.next().map(|value| value >> (value % 4 * 15)).unwrap();
    let mut rows: Vec<Row> =
        edges.iter().flat_map(|&a| edges.map(|b| (a, b))).map(|(a, b)| [a, b, next()]).collect();
    rows.extend((0..150).map(|_| [next(), next(), next()]));
    rows
}

fn arithmetic(w: u32) -> Vec<Operation> {
    let s = move |value| i128::from(signed(value, w));
    let (least, most) = (s(1 << (w - 1)), s(mask(w) >> 1));
    let mut all = Vec::new();
    let mut binary = |name: &str, reference: fn(u64, u64, u32) -> Option<u64>| {
        let code = if name.starts_with('@') {
            format!("%r = call T {name}(T %a, T %b)")
        } else {
            format!("%r = {name} T %a, %b")
        };
        all.push(exact(code, w, move |[a, b, _]| reference(a, b, w)));
    };
    binary("add", |a, b, _| Some(a.wrapping_add(b)));
    binary("sub", |a, b, _| Some(a.wrapping_sub(b)));
    binary("mul", |a, b, _| Some(a.wrapping_mul(b)));
    binary("and", |a, b, _| Some(a & b));
    binary("or", |a, b, _| Some(a | b));
    binary("xor", |a, b, _| Some(a ^ b));
    binary("shl", |a, b, w| (b < w.into()).then(|| a << b));
    binary("lshr", |a, b, w| (b < w.into()).then(|| a >> b));
    binary("ashr", |a, b, w| (b < w.into()).then(|| (signed(a, w) >> b) as u64));
    binary("udiv", |a, b, _| a.checked_div(b));
    binary("urem", |a, b, _| a.checked_rem(b));
    binary("sdiv", |a, b, w| signed(a, w).checked_div(signed(b, w)).map(|q| q as u64));
    binary("srem", |a, b, w| signed(a, w).checked_rem(signed(b, w)).map(|r| r as u64));
    binary("@llvm.umin", |a, b, _| Some(a.min(b)));
    binary("@llvm.umax", |a, b, _| Some(a.max(b)));
    binary("@llvm.smin", |a, b, w| Some(signed(a, w).min(signed(b, w)) as u64));
    binary("@llvm.smax", |a, b, w| Some(signed(a, w).max(signed(b, w)) as u64));
    binary("@llvm.uadd.sat", |a, b, w| Some(a.saturating_add(b).min(mask(w))));
    binary("@llvm.usub.sat", |a, b, _| Some(a.saturating_sub(b)));
    all.push(exact("%r = call i8 @llvm.ucmp(T %a, T %b)", 8, |[a, b, _]| Some(a.cmp(&b) as i64 as u64)));
    all.push(exact("%r = call i64 @llvm.scmp(T %a, T %b)", 64, move |[a, b, _]| {
        Some(s(a).cmp(&s(b)) as i64 as u64)
    }));

    for (name, op) in [
        ("add", i128::wrapping_add as fn(_, _) -> _),
        ("sub", i128::wrapping_sub),
        ("mul", i128::wrapping_mul),
    ] {
        let overflow = |sign| {
            format!(
                "%p = call {{T, i1}} @llvm.{sign}{name}.with.overflow(T %a, T %b); %r = extractvalue {{T, i1}} %p, 1"
            )
        };
        all.push(exact(overflow('s'), 1, move |[a, b, _]| {
            Some((!(least..=most).contains(&op(s(a), s(b)))).into())
        }));
        all.push(exact(overflow('u'), 1, move |[a, b, _]| Some((op(a.into(), b.into()) >> w != 0).into())));
        if name != "mul" {
            let code = format!("%r = call T @llvm.s{name}.sat(T %a, T %b)");
            all.push(exact(code, w, move |[a, b, _]| Some(op(s(a), s(b)).clamp(least, most) as u64)));
        }
    }
    for (name, holds) in [("eq", 2), ("ne", 5), ("lt", 1), ("le", 3), ("gt", 4), ("ge", 6)] {
        for sign in if holds == 2 || holds == 5 { &[""][..] } else { &["u", "s"] } {
            let order = move |a: u64, b| if *sign == "s" { s(a).cmp(&s(b)) } else { a.cmp(&b) };
            all.push(exact(format!("%r = icmp {sign}{name} T %a, %b"), 1, move |[a, b, _]| {
                Some(holds >> (order(a, b) as i32 + 1) & 1)
            }));
        }
    }
    all
}

fn bit_operations(w: u32) -> Vec<Operation> {
    let joined = move |a: u64, b: u64| u128::from(a) << w | u128::from(b);
    let mut all = vec![
        exact("%r = call T @llvm.ctpop(T %a)", w, |[a, ..]| Some(a.count_ones().into())),
        exact("%r = call T @llvm.ctlz(T %a, i1 false)", w, move |[a, ..]| {
            Some((a.leading_zeros() + w - 64).into())
        }),
        exact("%r = call T @llvm.cttz(T %a, i1 false)", w, move |[a, ..]| {
            Some(a.trailing_zeros().min(w).into())
        }),
        exact("%r = call T @llvm.bitreverse(T %a)", w, move |[a, ..]| Some(a.reverse_bits() >> (64 - w))),
        exact("%r = call T @llvm.abs(T %a, i1 false)", w, move |[a, ..]| Some(signed(a, w).unsigned_abs())),
        exact("%t = icmp ult T %a, %b; %r = select i1 %t, T %c, T %a", w, |[a, b, c]| {
            Some(if a < b { c } else { a })
        }),
    ];
    for amount in [None, Some(0), Some(5 % u64::from(w)), Some(u64::from(w) - 1)] {
        let (text, by) = (amount.map_or("%c".into(), |amount| amount.to_string()), move |c| {
            amount.unwrap_or(c) % u64::from(w)
        });
        all.push(exact(format!("%r = call T @llvm.fshl(T %a, T %b, T {text})"), w, move |[a, b, c]| {
            Some((joined(a, b) << by(c) >> w) as u64)
        }));
        all.push(exact(format!("%r = call T @llvm.fshr(T %a, T %b, T {text})"), w, move |[a, b, c]| {
            Some((joined(a, b) >> by(c)) as u64)
        }));
    }
    if w.is_multiple_of(16) {
        all.push(exact("%r = call T @llvm.bswap(T %a)", w, move |[a, ..]| Some(a.swap_bytes() >> (64 - w))));
    }
    for to in [1, 9, 32, 47, 64].into_iter().filter(|&to| to != w) {
        all.push(exact(
            format!("%r = {} T %a to i{to}", if to < w { "trunc" } else { "zext" }),
            to,
            |[a, ..]| Some(a),
        ));
        if to > w {
            all.push(exact(format!("%r = sext T %a to i{to}"), to, move |[a, ..]| Some(signed(a, w) as u64)));
        }
    }
    all
}

fn constant_divisions(w: u32) -> Vec<Operation> {
    let divisors = [
        1,
        2,
        3,
        7,
        10,
        14,
        64,
        641,
        1_000_000_007,
        mask(w) >> 1,
        1 << (w - 1),
        mask(w) - 6,
        mask(w) - 3,
        mask(w),
    ];
    let divisors = divisors.map(|divisor| divisor & mask(w)).into_iter().filter(|&divisor| divisor != 0);
    let each = |d: u64| {
        let n = signed(d, w);
        [
            exact(format!("%r = udiv T %a, {n}"), w, move |[a, ..]| Some(a / d)),
            exact(format!("%r = urem T %a, {n}"), w, move |[a, ..]| Some(a % d)),
            exact(format!("%h = lshr T %a, 3; %r = udiv T %h, {n}"), w, move |[a, ..]| Some((a >> 3) / d)),
            exact(format!("%r = sdiv T %a, {n}"), w, move |[a, ..]| {
                signed(a, w).checked_div(n).map(|q| q as u64)
            }),
            exact(format!("%r = srem T %a, {n}"), w, move |[a, ..]| {
                signed(a, w).checked_rem(n).map(|r| r as u64)
            }),
        ]
    };
    divisors.flat_map(each).collect()
}

/// Each has a shape for which there is a rule of its own.
fn combinations() -> Vec<Operation> {
    let pair = |first: &str, second: &str| format!("%t = {first} T %a, %b; %r = {second} T %t, %c");
    let widened = |how: &str| {
        format!("%x = {how} T %a to i64; %y = {how} T %b to i64; %z = zext T %c to i64; %p = mul i64 %x, %y")
    };
    let product = |a, b| signed(a, 32).wrapping_mul(signed(b, 32)) as u64;
    vec![
        exact(pair("add", "add"), 32, |[a, b, c]| Some(a + b + c)),
        exact(pair("and", "or"), 32, |[a, b, c]| Some(a & b | c)),
        exact(pair("or", "or"), 32, |[a, b, c]| Some(a | b | c)),
        exact(pair("xor", "xor"), 32, |[a, b, c]| Some(a ^ b ^ c)),
        exact("%t = shl T %a, 5; %r = add T %t, %c", 32, |[a, _, c]| Some((a << 5) + c)),
        exact("%t = shl T %a, 6; %r = or T %t, %c", 32, |[a, _, c]| Some(a << 6 | c)),
        exact("%t = add T %a, %c; %r = shl T %t, 7", 32, |[a, _, c]| Some((a + c) << 7)),
        exact("%t = xor T %b, -1; %r = and T %a, %t", 32, |[a, b, _]| Some(a & !b)),
        exact("%t = lshr T %a, 9; %r = and T %t, 127", 32, |[a, ..]| Some(a >> 9 & 127)),
        exact("%t = lshr T %a, 11; %n = trunc T %t to i7; %r = sext i7 %n to T", 32, |[a, ..]| {
            Some(signed(a >> 11, 7) as u64)
        }),
        exact("%x = lshr T %a, 8; %y = lshr T %b, 8; %r = mul T %x, %y", 32, |[a, b, _]| {
            Some((a >> 8) * (b >> 8))
        }),
        exact(
            "%x = lshr T %a, 9; %y = lshr T %b, 8; %p = mul T %x, %y; %r = add T %p, %c",
            32,
            |[a, b, c]| Some((a >> 9) * (b >> 8) + c),
        ),
        exact("%x = ashr T %a, 8; %y = ashr T %b, 8; %r = mul T %x, %y", 32, |[a, b, _]| {
            Some(((signed(a, 32) >> 8) * (signed(b, 32) >> 8)) as u64)
        }),
        exact(widened("zext") + "; %r = add i64 %p, %z", 64, |[a, b, c]| Some(a * b + c)),
        exact(widened("sext") + "; %r = add i64 %p, %z", 64, move |[a, b, c]| {
            Some(product(a, b).wrapping_add(c))
        }),
        exact("%x = sext T %a to i64; %y = sext T %c to i64; %r = mul i64 %x, %y", 64, move |[a, _, c]| {
            Some(product(a, c))
        }),
        exact(
            "%x = sext T %a to i64; %y = sext T %c to i64; %s = shl i64 %x, 3; %r = add i64 %s, %y",
            64,
            |[a, _, c]| Some(((signed(a, 32) << 3) + signed(c, 32)) as u64),
        ),
        exact(
            "%x = trunc T %a to i16; %y = trunc T %b to i16; %v = insertelement <2 x i16> poison, i16 %x, i32 0;\
             %w = insertelement <2 x i16> %v, i16 %y, i32 1; %r = bitcast <2 x i16> %w to T",
            32,
            |[a, b, _]| Some(a & 0xffff | b << 16),
        ),
        exact(
            "%v = bitcast T %a to <4 x i8>; %i = and T %b, 3; %r = extractelement <4 x i8> %v, T %i",
            8,
            |[a, b, _]| Some(a >> (8 * (b & 3))),
        ),
        exact(
            "%v = bitcast T %a to <2 x i16>; %i = and T %b, 1; %w = insertelement <2 x i16> %v, i16 -1, T %i; %r = bitcast <2 x i16> %w to T",
            32,
            |[a, b, _]| Some(a | 0xffff << (16 * (b & 1))),
        ),
    ]
}

/// Arithmetic on `%x` and `%y` of `w` bits, made of the rows. Each result is checked in two halves.
fn wide(w: u32) -> Vec<Operation> {
    let cut = move |value: u128| value << (128 - w) >> (128 - w);
    let s = move |value: u128| (value << (128 - w)) as i128 >> (128 - w);
    let operands =
        move |[a, b, c]: Row| (cut(u128::from(b) << 64 | u128::from(a)), cut(c as i64 as u128), a as u32 % w);
    let start = format!(
        "%l = zext T %a to W; %h = zext T %b to W; %u = shl W %h, 64; %x = or W %u, %l; %y = sext T %c to W;\
         %m = trunc T %a to i32; %k = urem i32 %m, {w}; %n = zext i32 %k to W"
    );
    let mut all = Vec::new();
    let mut check = |code: &str, reference: fn(u128, u128, u32, &dyn Fn(u128) -> i128) -> u128| {
        for half in [0, w - 64] {
            let code = format!("{start}; {code}; %s = lshr W %v, {half}; %r = trunc W %s to T")
                .replace('W', &format!("i{w}"));
            all.push(exact(code, 64, move |row| {
                Some(operands(row)).map(|(x, y, n)| (cut(reference(x, y, n, &s)) >> half) as u64)
            }));
        }
    };
    check("%v = add W %x, %y", |x, y, _, _| x.wrapping_add(y));
    check("%v = sub W %x, %y", |x, y, _, _| x.wrapping_sub(y));
    check("%v = mul W %x, %y", |x, y, _, _| x.wrapping_mul(y));
    check("%t = and W %x, %y; %v = xor W %t, -2", |x, y, _, _| x & y ^ !1);
    check("%v = shl W %x, %n", |x, _, n, _| x << n);
    check("%v = lshr W %x, %n", |x, _, n, _| x >> n);
    check("%v = ashr W %x, %n", |x, _, n, s| (s(x) >> n) as u128);
    check("%t = icmp slt W %x, %y; %v = sext i1 %t to W", |x, y, _, s| if s(x) < s(y) { !0 } else { 0 });
    check(
        "%t = icmp uge W %x, %l; %e = icmp ne W %x, %l; %b2 = and i1 %t, %e; %v = zext i1 %b2 to W",
        |x, _, _, _| (x >> 64 != 0).into(),
    );
    all
}

fn logic() -> Vec<Operation> {
    vec![
        exact("%n = xor T %b, true; %r = and T %a, %n", 1, |[a, b, _]| Some(a & !b)),
        exact("%x = xor T %a, %b; %r = select T %x, T %c, T true", 1, |[a, b, c]| Some(!(a ^ b) | c)),
        exact("%x = xor T %a, %c; %r = select T %x, T %b, T %c", 1, |[a, b, c]| {
            Some(if a != c { b } else { c })
        }),
    ]
}

suite! {
    fn the_register_widths_are_right_on_every_generation() {
        for bits in [32, 64] {
            let operations: Vec<_> = [arithmetic(bits), bit_operations(bits)].into_iter().flatten().collect();
            check(setups(GENERATIONS), &format!("i{bits}"), "", &operations, &rows(bits));
        }
    }

    fn other_widths_are_right() {
        for bits in [1, 3, 8, 16, 24, 33, 48] {
            let operations: Vec<_> = [arithmetic(bits), bit_operations(bits)].into_iter().flatten().collect();
            check(setups(&["gfx1100"]), &format!("i{bits}"), "", &operations, &rows(bits));
        }
    }

    fn integers_wider_than_the_registers_are_right() {
        for bits in [65, 96, 128] {
            check(setups(&["gfx1100"]), "i64", "", &wide(bits), &rows(64));
        }
    }

    fn division_by_constants_is_exact() {
        for bits in [8, 32, 64] {
            check(setups(&["gfx1200"]), &format!("i{bits}"), "", &constant_divisions(bits), &rows(bits));
        }
    }

    fn folded_operations_are_right() {
        // Apart, so that no two of them share a result.
        for operation in combinations() {
            check(setups(&["gfx803", "gfx950", "gfx1100"]), "i32", "", &[operation], &rows(32)[140..200]);
        }
        check(setups(&["gfx1100", "gfx1100/64"]), "i1", "", &logic(), &rows(1));
    }
}
