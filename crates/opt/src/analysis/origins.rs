//! Where pointers come from.

use cranelift_entity::EntityRef;
use wavelift_flow::refill;
use wavelift_ir::{Block, Constant, Function, Module, Op, ParamFlags, Value};

/// For each pointer, a set of up to 64 possible origins, followed through arithmetic, phis and selects.
#[derive(Default)]
pub(crate) struct Origins {
    sets: Vec<u64>,
    derived: Vec<Value>,
}

impl Origins {
    /// The set of a pointer about which nothing is known.
    pub const ANY: u64 = u64::MAX;
    /// Each round follows one more back edge. Code that needs more gets no answer, and costs no more time.
    const ROUNDS: usize = 8;

    /// `source` gives the set of a pointer, or `None` for the union of the sets of its operands.
    pub fn compute(
        &mut self,
        function: &Function,
        order: impl Iterator<Item = Block>,
        source: impl Fn(Value) -> Option<u64>,
    ) {
        refill(&mut self.sets, function.value_count(), 0);
        let (sets, is_pointer) = (&mut self.sets[..], |&value: &Value| function.ty(value).is_pointer());
        let params = (0..function.params.len()).map(|index| function.param(index));
        let roots = params.chain(function.constant_values()).filter(is_pointer);
        roots.for_each(|pointer| sets[pointer.index()] = source(pointer).unwrap_or(0));
        self.derived.clear();
        for block in order {
            for pointer in function.insts(block).iter().copied().filter(is_pointer) {
                match source(pointer) {
                    Some(set) => sets[pointer.index()] = set,
                    None => self.derived.push(pointer),
                }
            }
        }

        let has_phis = self.derived.iter().any(|&inst| matches!(function.op(inst), Op::Phi));
        for _ in 0..Self::ROUNDS {
            let mut changed = false;
            for &inst in &self.derived {
                let set = function.operands(inst).iter().fold(0, |set, from| set | self.sets[from.index()]);
                changed |= std::mem::replace(&mut self.sets[inst.index()], set) != set;
            }
            if !(changed && has_phis) {
                return;
            }
        }
        for inst in &self.derived {
            self.sets[inst.index()] = Self::ANY;
        }
    }

    /// The set of `pointer`.
    pub fn of(&self, pointer: Value) -> u64 {
        self.sets.get(pointer.index()).copied().unwrap_or(Self::ANY)
    }

    /// The instructions whose sets come from their operands, in the order given.
    pub fn derived(&self) -> &[Value] {
        &self.derived
    }
}

/// For each pointer, the objects that it may address. Pointers whose sets are disjoint never alias.
///
/// Objects of one kind share a bit when there are many of them.
#[derive(Default)]
pub(crate) struct Objects(Origins);

impl Objects {
    /// Global variables, which are also all that a parameter without `noalias` shares with anything else.
    pub const SHARED: u64 = 0xffff;
    const FIRST_NOALIAS: usize = 16;
    const FIRST_SLOT: usize = 48;

    pub fn compute(&mut self, module: &Module, function: &Function, order: impl Iterator<Item = Block>) {
        let bit = |first: usize, end: usize, index: usize| 1 << (first + index % (end - first));
        self.0.compute(function, order, |pointer| {
            Some(match function.op(pointer) {
                Op::PtrAdd | Op::AddrSpaceCast | Op::Phi | Op::Select => return None,
                Op::Alloca { .. } => bit(Self::FIRST_SLOT, 64, pointer.index()),
                Op::Param(index) if function.params[index as usize].flags.contains(ParamFlags::NOALIAS) => {
                    bit(Self::FIRST_NOALIAS, Self::FIRST_SLOT, index as usize)
                }
                Op::Param(_) => Self::SHARED,
                _ => match function.constant(pointer) {
                    // These all have one address.
                    Some(Constant::Global(global, _)) if module.globals[global].is_dynamic_lds() => 1,
                    Some(Constant::Global(global, _)) => bit(0, Self::FIRST_NOALIAS, global.index()),
                    Some(Constant::Undef | Constant::Poison) => 0,
                    _ => Origins::ANY,
                },
            })
        });
    }

    /// The set of `pointer`.
    pub fn of(&self, pointer: Value) -> u64 {
        self.0.of(pointer)
    }
}
