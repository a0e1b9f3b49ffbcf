//! Instructions, apart from calls and those that touch memory.

use std::collections::BTreeMap;

use smallvec::{SmallVec, smallvec};
use wavelift_ir::{Block, Flags, FloatCmp, IntCmp, Op, Result, Type, Value};

use super::Reader;
use super::cursor::Cursor;
use super::keywords::Keywords;
use super::repeats::{Regular, Seen};
use crate::spelling::{CALL_MARKERS, FLAGS, allowed_flags};

/// What follows an opcode.
#[derive(Clone, Copy)]
enum Syntax {
    Binary(Op),
    Cast(Op),
    Unary(Op),
    Address,
    Load,
    Store,
    Alloca,
    AtomicRmw,
    CmpXchg,
    Fence,
    Call,
    /// `call` comes next, and gets these flags.
    MarkedCall(Flags),
    ICmp,
    FCmp,
    Phi,
    Select,
    ExtractElement,
    InsertElement,
    Shuffle,
    ExtractValue,
    InsertValue,
    Branch,
    Switch,
    Ret,
    Unreachable,
}

impl Syntax {
    /// Whether every such instruction has a [shape](super::shapes). Branches and some calls and addresses have one too.
    fn is_regular(self) -> bool {
        use Syntax::*;
        matches!(
            self,
            Binary(_) | Cast(_) | Unary(_) | ICmp | FCmp | Select | Load | Store | AtomicRmw | Fence
        ) || matches!(self, ExtractElement | InsertElement | Shuffle | ExtractValue | InsertValue)
    }
}

#[rustfmt::skip]
static OPCODES: Keywords<Syntax, 58> = {
    use Syntax::*;
    Keywords::new([
        ("add", Binary(Op::Add)), ("sub", Binary(Op::Sub)), ("mul", Binary(Op::Mul)),
        ("udiv", Binary(Op::UDiv)), ("sdiv", Binary(Op::SDiv)),
        ("urem", Binary(Op::URem)), ("srem", Binary(Op::SRem)),
        ("shl", Binary(Op::Shl)), ("lshr", Binary(Op::LShr)), ("ashr", Binary(Op::AShr)),
        ("and", Binary(Op::And)), ("or", Binary(Op::Or)), ("xor", Binary(Op::Xor)),
        ("fadd", Binary(Op::FAdd)), ("fsub", Binary(Op::FSub)), ("fmul", Binary(Op::FMul)),
        ("fdiv", Binary(Op::FDiv)), ("frem", Binary(Op::FRem)),
        ("trunc", Cast(Op::Trunc)), ("zext", Cast(Op::ZExt)), ("sext", Cast(Op::SExt)),
        ("fptrunc", Cast(Op::FpTrunc)), ("fpext", Cast(Op::FpExt)),
        ("fptoui", Cast(Op::FpToUi)), ("fptosi", Cast(Op::FpToSi)),
        ("uitofp", Cast(Op::UiToFp)), ("sitofp", Cast(Op::SiToFp)),
        ("ptrtoint", Cast(Op::PtrToInt)), ("ptrtoaddr", Cast(Op::PtrToInt)), ("inttoptr", Cast(Op::IntToPtr)),
        ("bitcast", Cast(Op::Bitcast)), ("addrspacecast", Cast(Op::AddrSpaceCast)),
        ("fneg", Unary(Op::FNeg)), ("freeze", Unary(Op::Freeze)),
        ("getelementptr", Address), ("load", Load), ("store", Store), ("alloca", Alloca),
        ("atomicrmw", AtomicRmw), ("cmpxchg", CmpXchg), ("fence", Fence),
        ("call", Call),
        (CALL_MARKERS[0].0, MarkedCall(CALL_MARKERS[0].1)),
        (CALL_MARKERS[1].0, MarkedCall(CALL_MARKERS[1].1)),
        (CALL_MARKERS[2].0, MarkedCall(CALL_MARKERS[2].1)),
        ("icmp", ICmp), ("fcmp", FCmp), ("phi", Phi), ("select", Select),
        ("extractelement", ExtractElement), ("insertelement", InsertElement), ("shufflevector", Shuffle),
        ("extractvalue", ExtractValue), ("insertvalue", InsertValue),
        ("br", Branch), ("switch", Switch), ("ret", Ret), ("unreachable", Unreachable),
    ])
};

/// The operation that `word` names, if it is a binary one, a cast or an address.
pub(super) fn plain_op(word: &str) -> Option<Op> {
    match OPCODES.find(word.as_bytes())?.0 {
        Syntax::Binary(op) | Syntax::Cast(op) => Some(op),
        Syntax::Address => Some(Op::PtrAdd),
        _ => None,
    }
}

/// Whether `text` starts with an opcode.
pub(super) fn starts_instruction(text: &[u8]) -> bool {
    OPCODES.find(text).is_some()
}

static FLAG_WORDS: Keywords<Flags, { FLAGS.len() }> = Keywords::new(FLAGS);
// The promises about addresses are looked for only where a flag may start.
const _: () = assert!(FLAG_WORDS.may_start(b"inrange") && FLAG_WORDS.may_start(b"nusw"));

impl<'a> Reader<'a> {
    /// Reads an instruction from its opcode on. Returns `None` for one that is dropped.
    pub(super) fn instruction(&mut self) -> Result<Option<Value>> {
        let (syntax, len) =
            OPCODES.find(self.cursor.rest()).ok_or_else(|| not_an_instruction(self.cursor))?;
        self.cursor.advance(len);
        self.trace.regular = syntax.is_regular().then_some(Regular::Instruction);
        let value = match syntax {
            Syntax::Binary(op) => {
                let flags = self.flags(op)?;
                self.operand_pair().map(|(ty, operands)| self.emit(op, ty, flags, &operands))
            }
            Syntax::Cast(op) => self.flags(op).and_then(|flags| self.cast(op, flags)),
            Syntax::Unary(op) => self.with_typed_operands(op, |[a]| a),
            Syntax::Address => self.flags(Op::PtrAdd).and_then(|flags| self.getelementptr(flags)),
            Syntax::Load => self.load(),
            Syntax::Store => self.store(),
            Syntax::Alloca => self.alloca(),
            Syntax::AtomicRmw => self.atomic_rmw(),
            Syntax::CmpXchg => self.cmpxchg(),
            Syntax::Fence => self.fence(),
            Syntax::Call => return self.call(Flags::empty()),
            Syntax::MarkedCall(marker) => {
                return self.cursor.expect_word("call").and_then(|()| self.call(marker));
            }
            Syntax::ICmp => self.icmp(),
            Syntax::FCmp => self.fcmp(),
            Syntax::Phi => self.phi(),
            Syntax::Select => self.with_typed_operands(Op::Select, |[_, a, _]| a),
            Syntax::ExtractElement => {
                self.with_typed_operands(Op::ExtractElement, |[vector, _]| vector.element())
            }
            Syntax::InsertElement => self.with_typed_operands(Op::InsertElement, |[vector, _, _]| vector),
            Syntax::Shuffle => self.with_typed_operands(Op::ShuffleVector, |[a, _, mask]| {
                if a.is_vector() { a.vector(mask.lanes()) } else { a }
            }),
            Syntax::ExtractValue => self.extract_value(),
            Syntax::InsertValue => self.insert_value(),
            Syntax::Branch => self.branch(),
            Syntax::Switch => self.switch(),
            Syntax::Ret => self.ret(),
            Syntax::Unreachable => Ok(self.terminate(Op::Unreachable, &[], &[])),
        };
        value.map(Some)
    }

    /// Reads the flags that `op` may have.
    #[inline]
    pub(super) fn flags(&mut self, op: Op) -> Result<Flags> {
        self.flags_among(allowed_flags(op))
    }

    #[inline(always)]
    pub(super) fn flags_among(&mut self, allowed: Flags) -> Result<Flags> {
        if FLAG_WORDS.may_start(self.cursor.rest()) { self.some_flags(allowed) } else { Ok(Flags::empty()) }
    }

    #[inline(never)]
    fn some_flags(&mut self, allowed: Flags) -> Result<Flags> {
        let mut flags = Flags::empty();
        loop {
            if !FLAG_WORDS.may_start(self.cursor.rest()) {
                return Ok(flags);
            } else if let Some((flag, len)) = FLAG_WORDS.find(self.cursor.rest()) {
                if !allowed.contains(flag) {
                    return Err(misplaced_flag(self.cursor));
                }
                flags |= flag;
                self.cursor.advance(len);
            } else if !(allowed.contains(Flags::INBOUNDS) && self.skip_promise()?) {
                return Ok(flags);
            }
        }
    }

    /// Skips a promise about an address that the IR has no flag for, and says whether there was one.
    fn skip_promise(&mut self) -> Result<bool> {
        if self.cursor.eat_word("inrange") {
            return self.cursor.skip_arguments().map(|()| true);
        }
        Ok(self.cursor.eat_word("nusw"))
    }

    /// `type a, b`.
    #[inline(never)]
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
        let (mut entries, mut expressions) = (SmallVec::<[_; 8]>::new(), BTreeMap::new());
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
            entries.push((self.block_name()?, value));
            more = self.cursor.eat_before(b"], ", b'[') || {
                self.cursor.expect(b']')?;
                self.eat_operand_comma()
            };
        }
        self.function.set_incoming(phi, &entries);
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

    pub(super) fn terminate(&mut self, op: Op, operands: &[Value], successors: &[Block]) -> Value {
        self.function.set_terminator(self.block, op, operands, successors)
    }

    /// `, label %name`.
    fn next_label(&mut self) -> Result<Block> {
        self.cursor.expect(b',')?;
        self.cursor.expect_word("label")?;
        self.target_block()
    }

    fn target_block(&mut self) -> Result<Block> {
        let (start, block) = (self.cursor.offset(), self.block_name()?);
        self.trace.seen.push(Seen { value: None, start, end: self.cursor.offset() });
        Ok(block)
    }

    fn branch(&mut self) -> Result<Value> {
        self.trace.regular = Some(Regular::Branch);
        if self.cursor.eat_word("label") {
            let target = self.target_block()?;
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
fn misplaced_flag(start: Cursor<'_>) -> wavelift_ir::Error {
    start.invalid(format_args!("this instruction cannot be `{}`", start.peek_word()))
}

#[cold]
fn not_an_instruction(start: Cursor<'_>) -> wavelift_ir::Error {
    let word = start.peek_word();
    const REFUSED: &str = "invoke callbr indirectbr resume landingpad catchswitch catchpad catchret cleanuppad cleanupret va_arg";
    if { start }.label().is_some() || start.peek() == b'}' {
        start.expected("an instruction that ends the block, such as `br` or `ret`")
    } else if REFUSED.split(' ').any(|refused| refused == word) {
        start.unsupported(format_args!("`{word}`"))
    } else {
        start.expected("an instruction")
    }
}
