//! Intrinsics that move data between lanes. A value of any type moves one dword at a time.

use smallvec::SmallVec;
use wavelift_ir::{Intrinsic, Result, Type, Value};
use wavelift_mir::{Modifiers, Op, Opcode, Operand, Ty};

use super::Translation;
use crate::rule::Head;
use crate::{Builder, Target};

impl<T: Target> Translation<'_, T> {
    /// Translates an intrinsic of [`Family::Lanes`](wavelift_ir::Family::Lanes).
    pub(super) fn lane_intrinsic(&mut self, inst: Value, intrinsic: Intrinsic) -> Result<()> {
        use Intrinsic::*;
        match intrinsic {
            Ballot => return self.ballot(inst),
            InverseBallot => {
                let ty = self.mask_type(inst, self.function.operand(inst, 0))?;
                let mask = self.uniform_operand(inst, 0, ty.dwords());
                let lanes = self.b.lanes_of(mask);
                self.push(lanes);
            }
            ReadFirstLane => self.map_dwords(inst, [0], |b, [dword]| b.read_first(dword)),
            ReadLane | WaveShuffle if intrinsic == ReadLane || !self.b.is_divergent(self.scalar(inst, 1)) => {
                let lane = self.lane_number(inst, 1);
                self.map_dwords(inst, [0], |b, [dword]| b.op(Op::ReadLane, Ty::I32, [dword, lane]));
            }
            WaveShuffle => {
                let address = self.b.op(Op::Shl, Ty::I32, [self.scalar(inst, 1), 2.into()]);
                self.map_dwords(inst, [0], |b, [dword]| b.exchange(DsBpermute, 1, &[address, dword]));
            }
            WriteLane => self.write_lane(inst),
            Permlane64 if self.b.target.lanes() == 32 && self.b.rules.has_any(Head::Intrinsic(intrinsic)) => {
                self.push_copy_of(self.span(inst, 0));
            }
            Permlane16Swap | Permlane32Swap => {
                let [a, b, fetch_inactive, zero_fill] = [0, 1, 2, 3].map(|at| self.operand_tuple(inst, at));
                let pair = self.b.tuple(&[a, b]);
                let swapped = self.b.exchange(intrinsic, 2, &[pair, fetch_inactive, zero_fill]);
                self.tables.parts.extend(self.b.halves(swapped));
            }
            UpdateDpp | Permlane16 | PermlaneX16 => self.exchange_dwords(inst, intrinsic, [0, 1]),
            MovDpp | MovDpp8 | Permlane64 => self.exchange_dwords(inst, intrinsic, [0]),
            _ => {
                let ty = self.function.ty(inst);
                let source = self.uniform_operand(inst, 0, 2);
                let result = self.b.new_tuple((ty.bits() / 32) as u8, false);
                self.b.apply_intrinsic(intrinsic, result, &[source]);
                self.push(result);
            }
        }
        Ok(())
    }

    /// The type of a mask of this wave, if the integer `mask` has room for one.
    fn mask_type(&self, inst: Value, mask: Value) -> Result<Ty> {
        let (ty, lanes) = (self.function.ty(mask), self.b.target.lanes());
        if ![Type::I32, Type::I64].contains(&ty) || ty.bits() < lanes {
            let problem = format_args!("in a wave of {lanes} lanes with a mask of type `{ty}`");
            return Err(self.unsupported(inst).context(problem));
        }
        Ok(if lanes == 32 { Ty::I32 } else { Ty::I64 })
    }

    fn ballot(&mut self, inst: Value) -> Result<()> {
        let ty = self.mask_type(inst, inst)?;
        let mask = self.b.op(Op::Ballot, ty, [self.scalar(inst, 0)]);
        let mask = self.b.resize(mask, ty.bits(), self.function.ty(inst).bits(), false);
        self.push(mask);
        Ok(())
    }

    /// `v_writelane` would write an inactive lane too, where the register may hold a value of another path.
    fn write_lane(&mut self, inst: Value) {
        let (lane, ty) =
            (self.lane_number(inst, 1), if self.b.target.lanes() == 32 { Ty::I32 } else { Ty::I64 });
        let mask = self.b.op(Op::Shl, ty, [1.into(), lane]);
        let is_chosen = self.b.lanes_of(mask);
        self.map_dwords(inst, [0, 2], |b, [value, others]| {
            let value = b.read_first(value);
            b.op(Op::Select, Ty::I32, [is_chosen, value, others])
        });
    }

    /// An operand that names one lane for the whole wave.
    fn lane_number(&mut self, inst: Value, index: usize) -> Operand {
        match self.uniform_operand(inst, index, 1) {
            Operand::Imm(lane) => Operand::imm(lane.bits() % u64::from(self.b.target.lanes())),
            lane => lane,
        }
    }

    /// Up to `dwords` dwords of an integer operand, which the program promises to be uniform.
    fn uniform_operand(&mut self, inst: Value, index: usize, dwords: u8) -> Operand {
        let value = self.operand_tuple(inst, index);
        let low = self.b.read_first(self.b.dword(value, 0));
        if dwords == 1 || self.function.ty(self.function.operand(inst, index)).bits() <= 32 {
            return low;
        }
        let high = self.b.read_first(self.b.dword(value, 1));
        self.b.pair(low, high)
    }

    /// Applies `intrinsic` to each dword of its first `N` operands. The others are the same for all lanes.
    fn exchange_dwords<const N: usize>(&mut self, inst: Value, intrinsic: Intrinsic, data: [usize; N]) {
        let mut args = SmallVec::<[Operand; 6]>::from_elem(Operand::Undef, N);
        args.extend((N..self.function.operands(inst).len()).map(|at| self.uniform_operand(inst, at, 1)));
        self.map_dwords(inst, data, |b, dwords| {
            args[..N].copy_from_slice(&dwords);
            b.exchange(intrinsic, 1, &args)
        });
    }

    /// Appends a result, each dword of which is `compute` of that dword of the operands at `data`.
    fn map_dwords<const N: usize>(
        &mut self,
        inst: Value,
        data: [usize; N],
        mut compute: impl FnMut(&mut Builder<T>, [Operand; N]) -> Operand,
    ) {
        let ty = self.function.ty(inst);
        let sources = data.map(|at| {
            let mut dwords = self.take_dwords();
            self.write_dwords(ty, self.span(inst, at), &mut dwords);
            let source = SmallVec::<[Operand; 4]>::from_slice(&dwords);
            self.tables.dwords = dwords;
            source
        });
        let mut dwords = self.take_dwords();
        dwords.extend(
            (0..sources[0].len()).map(|at| compute(&mut self.b, sources.each_ref().map(|it| it[at]))),
        );
        self.push_from_dwords(ty, &dwords, 0);
        self.tables.dwords = dwords;
    }
}

impl<T: Target> Builder<'_, T> {
    /// What a dword is in the first active lane.
    pub(super) fn read_first(&mut self, dword: Operand) -> Operand {
        self.op(Op::ReadFirst, Ty::I32, [dword])
    }

    /// The `Bool` that holds in the lanes whose bits are set in the uniform `mask`.
    fn lanes_of(&mut self, mask: Operand) -> Operand {
        let lanes = self.new_register(self.register_for(Ty::Bool, true));
        self.apply_intrinsic(Intrinsic::InverseBallot, lanes, &[mask])
    }

    /// The `size` dwords that an intrinsic fetches from other lanes.
    fn exchange(&mut self, intrinsic: Intrinsic, size: u8, args: &[Operand]) -> Operand {
        let result = self.new_tuple(size, true);
        self.apply_intrinsic(intrinsic, result, args)
    }

    fn apply_intrinsic(&mut self, intrinsic: Intrinsic, result: Operand, args: &[Operand]) -> Operand {
        self.refused |= !self.rules.has_any(Head::Intrinsic(intrinsic));
        self.push(Opcode::Intrinsic(intrinsic), Modifiers::default(), &[result], args);
        result
    }
}
