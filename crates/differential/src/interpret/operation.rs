//! The instructions whose result depends on their operands alone.

use smallvec::{SmallVec, smallvec};
use wavelift_ir::{AddressSpace, Flags, Function, Intrinsic, Op, Type, Types, Value};

use super::element::{Element, Elements, count, members, ones, regroup, signed};
use super::memory::flatten;
use super::{Stop, float, integer};

/// The result of `inst` in one work-item, given its operands there.
pub(super) fn evaluate(
    types: &Types,
    function: &Function,
    inst: Value,
    operands: &[&[Element]],
) -> Result<Elements, Stop> {
    let (op, ty) = (function.op(inst), function.ty(inst));
    let first = function.operands(inst).first().map_or(Type::VOID, |&operand| function.ty(operand));
    let lane = |at: usize| operands[at][0].bits().filter(|&lane| lane < first.lanes().into());
    let member = |index: u32| {
        let size = |(member, _)| count(types, member);
        let start: usize = members(types, first).take(index as usize).map(size).sum();
        start..start + members(types, first).nth(index as usize).map_or(0, size)
    };
    let replaced = |range: std::ops::Range<usize>| {
        let mut whole = Elements::from_slice(operands[0]);
        whole[range].copy_from_slice(operands[1]);
        whole
    };
    Ok(match op {
        Op::Freeze | Op::Hold => operands[0].into(),
        Op::Bitcast => regroup(operands[0], first.element_bits(), ty.element_bits(), ty.lanes()),
        Op::ExtractValue(index) => operands[0][member(index)].into(),
        Op::InsertValue(index) => replaced(member(index)),
        Op::ExtractElement => smallvec![lane(1).map_or(Element::Poison, |lane| operands[0][lane as usize])],
        Op::InsertElement => match lane(2) {
            Some(lane) => replaced(lane as usize..lane as usize + 1),
            None => smallvec![Element::Poison; operands[0].len()],
        },
        Op::ShuffleVector => {
            let source = |lane: u32| operands[0].iter().chain(operands[1]).nth(lane as usize).copied();
            function.shuffle_mask(inst).map(|lane| lane.and_then(source).unwrap_or(Element::Poison)).collect()
        }
        Op::Select => (0..operands[1].len())
            .map(|at| match operands[0][at % operands[0].len()] {
                Element::Bits(holds) => operands[2 - holds as usize][at],
                _ => Element::Poison,
            })
            .collect(),
        Op::Intrinsic(intrinsic) if ty.is_aggregate() => overflowing(intrinsic, first, operands)?,
        _ => (0..ty.lanes() as usize)
            .map(|lane| {
                // A scalar operand applies to every lane.
                let element =
                    |at: usize| operands.get(at).map_or(Element::Bits(0), |all| all[lane % all.len()]);
                scalar(op, function.flags(inst), (first, ty), [0, 1, 2].map(element))
            })
            .collect::<Result<_, _>>()?,
    })
}

fn overflowing(intrinsic: Intrinsic, ty: Type, operands: &[&[Element]]) -> Result<Elements, Stop> {
    let (mut values, mut flags) = (Elements::new(), SmallVec::<[Element; 4]>::new());
    for (a, b) in operands[0].iter().zip(operands.get(1).copied().unwrap_or(operands[0])) {
        let (value, flag) = match a.bits().zip(b.bits()) {
            Some((a, b)) => integer::overflowing(intrinsic, ty.element_bits(), a, b)
                .map(|(value, flag)| (Element::Bits(value), flag.into()))
                .ok_or(Stop::NotModelled(intrinsic.name()))?,
            None => (Element::Poison, Element::Poison),
        };
        values.push(value);
        flags.push(flag);
    }
    values.extend(flags);
    Ok(values)
}

/// One lane of an operation whose first operand has the type `from`.
pub(super) fn scalar(
    op: Op,
    flags: Flags,
    (from, to): (Type, Type),
    operands: [Element; 3],
) -> Result<Element, Stop> {
    let (bits, [first, second, _]) = (from.element_bits(), operands);
    if integer::traps(op, bits, first.bits(), second.bits()) {
        return Err(Stop::Undefined("a division overflows"));
    }
    if operands.contains(&Element::Poison) {
        return Ok(Element::Poison);
    }
    let [a, b, c] = operands.map(|element| element.bits().unwrap_or(0));
    let not_modelled = Stop::NotModelled(op.name());
    let result = match op {
        Op::FCmp(predicate) => return Ok(predicate.holds(float::order(from, first, second)).into()),
        _ if op.is_cast() && (from.is_float() || to.is_float()) => {
            return Ok(float::convert(op, from, to, first));
        }
        _ if from.is_float() => return float::arithmetic(op, from, operands).ok_or(not_modelled),
        _ if op.is_int_binary() => integer::binary(op, flags, bits, a, b),
        Op::ICmp(predicate) => Some(integer::compare(predicate, bits, a, b).into()),
        Op::Trunc | Op::ZExt | Op::PtrToInt | Op::IntToPtr => Some(a),
        Op::SExt => Some(signed(a, bits) as u128),
        Op::PtrAdd => Some(a.wrapping_add(b)),
        Op::AddrSpaceCast => Some(flatten(from.address_space().unwrap_or(AddressSpace::FLAT), a).into()),
        Op::Intrinsic(intrinsic) => integer::intrinsic(intrinsic, bits, [a, b, c]).ok_or(not_modelled)?,
        _ => return Err(not_modelled),
    };
    Ok(result.map(|bits| bits & ones(to.element_bits())).into())
}
