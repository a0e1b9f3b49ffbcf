//! Instructions, apart from calls and those that touch memory.

use std::collections::BTreeMap;

use smallvec::{SmallVec, smallvec};
use wavelift_ir::{Block, Flags, FloatCmp, IntCmp, Op, Result, Type, Value};

use super::Reader;
use super::cursor::Cursor;
use crate::spelling::{allowed_flags, flag};

#[inline]
pub(super) fn binary_op(word: &str) -> Option<Op> {
    Some(match word {
        "add" => Op::Add,
        "sub" => Op::Sub,
        "mul" => Op::Mul,
        "udiv" => Op::UDiv,
        "sdiv" => Op::SDiv,
        "urem" => Op::URem,
        "srem" => Op::SRem,
        "shl" => Op::Shl,
        "lshr" => Op::LShr,
        "ashr" => Op::AShr,
        "and" => Op::And,
        "or" => Op::Or,
        "xor" => Op::Xor,
        "fadd" => Op::FAdd,
        "fsub" => Op::FSub,
        "fmul" => Op::FMul,
        "fdiv" => Op::FDiv,
        "frem" => Op::FRem,
        _ => return None,
    })
}

#[inline]
pub(super) fn cast_op(word: &str) -> Option<Op> {
    Some(match word {
        "trunc" => Op::Trunc,
        "zext" => Op::ZExt,
        "sext" => Op::SExt,
        "fptrunc" => Op::FpTrunc,
        "fpext" => Op::FpExt,
        "fptoui" => Op::FpToUi,
        "fptosi" => Op::FpToSi,
        "uitofp" => Op::UiToFp,
        "sitofp" => Op::SiToFp,
        "ptrtoint" | "ptrtoaddr" => Op::PtrToInt,
        "inttoptr" => Op::IntToPtr,
        "bitcast" => Op::Bitcast,
        "addrspacecast" => Op::AddrSpaceCast,
        _ => return None,
    })
}

impl<'a> Reader<'a> {
    /// Reads an instruction from its opcode on. Returns `None` for one that is dropped.
    pub(super) fn instruction(&mut self) -> Result<Option<Value>> {
        let start = self.cursor;
        let word = self.cursor.word();
        if let Some(op) = binary_op(word) {
            let flags = self.flags(op)?;
            let (ty, operands) = self.operand_pair()?;
            return Ok(Some(self.emit(op, ty, flags, &operands)));
        }
        if let Some(op) = cast_op(word) {
            let flags = self.flags(op)?;
            return self.cast(op, flags).map(Some);
        }
        let value = match word {
            "getelementptr" => self.flags(Op::PtrAdd).and_then(|flags| self.getelementptr(flags)),
            "load" => self.load(),
            "store" => self.store(),
            "alloca" => self.alloca(),
            "atomicrmw" => self.atomic_rmw(),
            "cmpxchg" => self.cmpxchg(),
            "fence" => self.fence(),
            "call" => return self.call(Flags::empty()),
            "tail" | "musttail" | "notail" => return self.marked_call(word),
            "icmp" => self.icmp(),
            "fcmp" => self.fcmp(),
            "phi" => self.phi(),
            "fneg" => self.with_typed_operands(Op::FNeg, |[a]| a),
            "freeze" => self.with_typed_operands(Op::Freeze, |[a]| a),
            "select" => self.with_typed_operands(Op::Select, |[_, a, _]| a),
            "extractelement" => self.with_typed_operands(Op::ExtractElement, |[vector, _]| vector.element()),
            "insertelement" => self.with_typed_operands(Op::InsertElement, |[vector, _, _]| vector),
            "shufflevector" => self.with_typed_operands(Op::ShuffleVector, |[a, _, mask]| {
                if a.is_vector() { a.vector(mask.lanes()) } else { a }
            }),
            "extractvalue" => self.extract_value(),
            "insertvalue" => self.insert_value(),
            "br" => self.branch(),
            "switch" => self.switch(),
            "ret" => self.ret(),
            "unreachable" => Ok(self.terminate(Op::Unreachable, &[], &[])),
            _ => Err(not_an_instruction(start, word)),
        };
        value.map(Some)
    }

    /// Reads the flags that `op` may have.
    #[inline]
    pub(super) fn flags(&mut self, op: Op) -> Result<Flags> {
        self.flags_among(allowed_flags(op))
    }

    #[inline]
    pub(super) fn flags_among(&mut self, allowed: Flags) -> Result<Flags> {
        let mut flags = Flags::empty();
        // Most often a type follows, and no flag starts like `i32`, `<4`, `float` or `ptr`.
        while self.cursor.peek_at(1).is_ascii_lowercase() && !matches!(self.cursor.peek_at(1), b'l' | b't') {
            let word = self.cursor.peek_word();
            match flag(word) {
                Some(flag) if allowed.contains(flag) => flags |= flag,
                Some(_) => {
                    return Err(self.cursor.invalid(format_args!("this instruction cannot be `{word}`")));
                }
                // Promises that the IR has no flag for.
                None if matches!(word, "nusw" | "inrange") && allowed.contains(Flags::INBOUNDS) => {}
                None => break,
            }
            self.cursor.advance(word.len());
            if word == "inrange" {
                self.cursor.skip_arguments()?;
            }
        }
        Ok(flags)
    }

    /// `type a, b`.
    #[inline]
    fn operand_pair(&mut self) -> Result<(Type, [Value; 2])> {
        let ty = self.sized_type()?;
        let a = self.value(ty)?;
        self.cursor.expect(b',')?;
        Ok((ty, [a, self.value(ty)?]))
    }

    /// An instruction with `N` operands that each state their type, from which `result` finds its own.
    #[inline]
    fn with_typed_operands<const N: usize>(
        &mut self,
        op: Op,
        result: fn([Type; N]) -> Type,
    ) -> Result<Value> {
        let flags = self.flags(op)?;
        let mut operands = [self.typed_value()?; N];
        for operand in &mut operands[1..] {
            *operand = self.next_typed_value()?;
        }
        let ty = result(operands.map(|operand| self.function.ty(operand)));
        Ok(self.emit(op, ty, flags, &operands))
    }

    /// `type a to type`.
    pub(super) fn cast(&mut self, op: Op, flags: Flags) -> Result<Value> {
        let operand = self.typed_value()?;
        self.cursor.expect_word("to")?;
        let ty = self.sized_type()?;
        Ok(self.emit(op, ty, flags, &[operand]))
    }

    fn icmp(&mut self) -> Result<Value> {
        self.cursor.eat_word("samesign");
        let predicate =
            self.cursor.keyword("a comparison of integers, such as `slt`", IntCmp::from_keyword)?;
        self.compare(Op::ICmp(predicate), Flags::empty())
    }

    fn fcmp(&mut self) -> Result<Value> {
        let flags = self.flags_among(Flags::FAST)?;
        let predicate =
            self.cursor.keyword("a comparison of floats, such as `olt`", FloatCmp::from_keyword)?;
        self.compare(Op::FCmp(predicate), flags)
    }

    fn compare(&mut self, op: Op, flags: Flags) -> Result<Value> {
        let (ty, operands) = self.operand_pair()?;
        Ok(self.emit(op, ty.with_element(Type::I1), flags, &operands))
    }

    fn phi(&mut self) -> Result<Value> {
        let flags = self.flags(Op::Phi)?;
        let ty = self.sized_type()?;
        let phi = self.emit(Op::Phi, ty, flags, &[]);
        let mut expressions = BTreeMap::new();
        let mut more = self.cursor.peek() == b'[';
        while more {
            self.cursor.expect(b'[')?;
            let (start, computed) = (self.cursor, self.prologue.len());
            let mut value = self.value(ty)?;
            // Parallel edges must bring one value, so a constant expression that is repeated is shared.
            if self.prologue.len() > computed {
                value = *expressions
                    .entry(&start.rest()[..self.cursor.offset() - start.offset()])
                    .or_insert(value);
            }
            self.cursor.expect(b',')?;
            let block = self.block_name()?;
            self.cursor.expect(b']')?;
            self.function.add_incoming(phi, block, value);
            more = self.eat_operand_comma();
        }
        Ok(phi)
    }

    /// Reads the indexes of a member inside a value of type `ty`, and returns each with its member's type.
    fn member_path(&mut self, mut ty: Type) -> Result<SmallVec<[(u32, Type); 4]>> {
        let mut path = SmallVec::new();
        self.cursor.expect(b',')?;
        loop {
            let place = self.cursor;
            let index: u32 = self.cursor.number()?;
            let types = &self.module.types;
            let Some((member, _)) = types.member(ty, index.into()) else {
                return Err(place.invalid(format_args!("`{}` has no member {index}", types.display(ty))));
            };
            ty = member;
            path.push((index, ty));
            if !self.eat_operand_comma() {
                return Ok(path);
            }
        }
    }

    fn extract_value(&mut self) -> Result<Value> {
        let aggregate = self.typed_value()?;
        let path = self.member_path(self.function.ty(aggregate))?;
        Ok(path.iter().fold(aggregate, |outer, &(index, ty)| {
            self.emit(Op::ExtractValue(index), ty, Flags::empty(), &[outer])
        }))
    }

    /// A nested member is replaced by taking out each aggregate around it, and putting them back.
    fn insert_value(&mut self) -> Result<Value> {
        let (aggregate, member) = (self.typed_value()?, self.next_typed_value()?);
        let path = self.member_path(self.function.ty(aggregate))?;
        let mut around: SmallVec<[Value; 4]> = smallvec![aggregate];
        for (depth, &(index, ty)) in path[..path.len() - 1].iter().enumerate() {
            around.push(self.emit(Op::ExtractValue(index), ty, Flags::empty(), &[around[depth]]));
        }
        Ok(around.iter().zip(&path).rfold(member, |inner, (&outer, &(index, _))| {
            self.emit(Op::InsertValue(index), self.function.ty(outer), Flags::empty(), &[outer, inner])
        }))
    }

    fn terminate(&mut self, op: Op, operands: &[Value], successors: &[Block]) -> Value {
        self.function.set_terminator(self.block, op, operands, successors)
    }

    /// `, label %name`.
    fn next_label(&mut self) -> Result<Block> {
        self.cursor.expect(b',')?;
        self.cursor.expect_word("label")?;
        self.block_name()
    }

    fn branch(&mut self) -> Result<Value> {
        if self.cursor.eat_word("label") {
            let target = self.block_name()?;
            return Ok(self.terminate(Op::Br, &[], &[target]));
        }
        let condition = self.typed_value()?;
        let targets = [self.next_label()?, self.next_label()?];
        Ok(self.terminate(Op::CondBr, &[condition], &targets))
    }

    fn switch(&mut self) -> Result<Value> {
        let (mut operands, mut targets) = (vec![self.typed_value()?], vec![self.next_label()?]);
        self.cursor.expect(b'[')?;
        while !self.cursor.eat(b']') {
            operands.push(self.typed_value()?);
            targets.push(self.next_label()?);
        }
        Ok(self.terminate(Op::Switch, &operands, &targets))
    }

    fn ret(&mut self) -> Result<Value> {
        let ty = self.ty()?;
        let value = if ty == Type::VOID { None } else { Some(self.value(ty)?) };
        Ok(self.terminate(Op::Ret, value.as_slice(), &[]))
    }
}

#[cold]
fn not_an_instruction(start: Cursor<'_>, word: &str) -> wavelift_ir::Error {
    const REFUSED: &str = "invoke callbr indirectbr resume landingpad catchswitch catchpad catchret cleanuppad cleanupret va_arg";
    if start.at_label() || start.peek() == b'}' {
        start.expected("an instruction that ends the block, such as `br` or `ret`")
    } else if REFUSED.split(' ').any(|refused| refused == word) {
        start.unsupported(format_args!("`{word}`"))
    } else {
        start.expected("an instruction")
    }
}
