//! Blocks and instructions.

use std::collections::BTreeSet;
use std::fmt::{self, Display, Write};

use cranelift_entity::EntityRef;
use wavelift_ir::{
    Access, Align, Assembly, Block, Flags, Function, ImageOp, ImageParam, Intrinsic, Module, Op, Scope,
    Shape, SyncScope, Type, TypeKind, Value,
};

use super::constant::write_constant;
use super::header::{call_conv, param_attributes, result};
use super::{commas, name, quoted};
use crate::spelling::{CALL_MARKERS, FLAGS, MARKERS, allowed_flags};

/// A function, with the names of its values and blocks.
pub(super) struct Body<'a> {
    pub module: &'a Module,
    pub function: &'a Function,
    /// The number of each value that has a result and no name. An erased instruction has none.
    numbers: Vec<Option<u32>>,
    /// What the label of each block starts with: no parameter's name does.
    label: String,
}

impl<'a> Body<'a> {
    pub(super) fn new(module: &'a Module, function: &'a Function) -> Self {
        let unnamed = (0..function.params.len()).filter(|&index| function.params[index].name.is_empty());
        let results = function.blocks().flat_map(|block| function.insts(block)).copied();
        let mut numbers = vec![None; function.value_count()];
        let numbered =
            unnamed.map(Value::new).chain(results.filter(|&value| function.ty(value) != Type::VOID));
        for (number, value) in (0..).zip(numbered) {
            numbers[value.index()] = Some(number);
        }
        let mut label = String::from("bb");
        while function.params.iter().any(|param| param.name.starts_with(&label)) {
            label.push('.');
        }
        Self { module, function, numbers, label }
    }

    pub(super) fn value(&self, value: Value) -> impl Display {
        fmt::from_fn(move |f| match (self.function.constant(value), self.numbers[value.index()]) {
            (Some(constant), _) => write_constant(f, self.module, self.function, value, constant),
            (None, Some(number)) => write!(f, "%{number}"),
            (None, None) => match self.function.params.get(value.index()) {
                Some(param) => name('%', &param.name).fmt(f),
                None => write!(f, "%erased.{}", value.index()),
            },
        })
    }

    pub(super) fn type_of(&self, value: Value) -> impl Display {
        self.module.types.display(self.function.ty(value))
    }

    fn typed(&self, value: Value) -> impl Display {
        fmt::from_fn(move |f| write!(f, "{} {}", self.type_of(value), self.value(value)))
    }

    pub(super) fn all_typed(&self, values: &[Value]) -> impl Display {
        commas(values.iter().map(|&value| self.typed(value)))
    }

    fn target(&self, block: Block) -> impl Display {
        fmt::from_fn(move |f| write!(f, "label %{}{}", self.label, block.index()))
    }

    /// Writes the blocks to `out`, and adds to `declarations` those of the intrinsics that they call.
    pub(super) fn print(&self, out: &mut String, declarations: &mut BTreeSet<String>) -> fmt::Result {
        for block in self.function.blocks() {
            writeln!(out, "{}{}:", self.label, block.index())?;
            for &value in self.function.insts(block) {
                out.push_str("  ");
                if self.function.ty(value) != Type::VOID {
                    write!(out, "{} = ", self.value(value))?;
                }
                match self.function.op(value) {
                    Op::Intrinsic(intrinsic @ (Intrinsic::Chain | Intrinsic::Dead)) => {
                        declarations.insert(self.chain_intrinsic(out, value, intrinsic)?);
                    }
                    Op::Intrinsic(intrinsic) => {
                        _ = declarations.insert(self.intrinsic(out, value, intrinsic)?)
                    }
                    Op::MemCpy(to, from) | Op::MemMove(to, from) => {
                        declarations.insert(self.bulk_memory(out, value, to, Some(from))?);
                    }
                    Op::Image(image) => _ = declarations.insert(self.image(out, value, image)?),
                    Op::Assembly(number) => self.assembly(out, value, self.function.assembly(number))?,
                    Op::MemSet(to) => _ = declarations.insert(self.bulk_memory(out, value, to, None)?),
                    _ => self.instruction(out, block, value)?,
                }
                if let Some(token) = self.function.token(value) {
                    write!(out, " convergent [ \"convergencectrl\"({}) ]", self.typed(token))?;
                }
                self.metadata(out, value)?;
                out.push('\n');
            }
        }
        Ok(())
    }

    /// The flags that follow the opcode, each after a space.
    fn flags(&self, value: Value) -> impl Display {
        let inst = self.function.inst(value);
        let mut flags = inst.flags & allowed_flags(inst.op);
        if !inst.ty.is_float() && !matches!(inst.op, Op::FCmp(_)) {
            flags.remove(Flags::FAST);
        }
        fmt::from_fn(move |f| {
            let mut left = flags;
            for (word, flag) in FLAGS {
                if left.contains(flag) {
                    left.remove(flag);
                    write!(f, " {word}")?;
                }
            }
            Ok(())
        })
    }

    fn instruction(&self, out: &mut String, block: Block, value: Value) -> fmt::Result {
        let function = self.function;
        let (op, operands, ty) = (function.op(value), function.operands(value), self.type_of(value));
        let (all, targets) = (self.all_typed(operands), function.successors(block));
        let atomic = matches!(op, Op::Load(access) | Op::Store(access) if access.is_atomic());
        if let Some((marker, _)) = CALL_MARKERS.iter().find(|row| function.flags(value).contains(row.1)) {
            write!(out, "{marker} ")?;
        }
        write!(out, "{}{}{}", op.name(), if atomic { " atomic" } else { "" }, self.flags(value))?;
        match (op, operands) {
            (Op::ICmp(predicate), &[a, b]) => {
                write!(out, " {} {}, {}", predicate.keyword(), self.typed(a), self.value(b))
            }
            (Op::FCmp(predicate), &[a, b]) => {
                write!(out, " {} {}, {}", predicate.keyword(), self.typed(a), self.value(b))
            }
            (_, &[a, b]) if op.is_int_binary() || op.is_float_binary() => {
                write!(out, " {}, {}", self.typed(a), self.value(b))
            }
            _ if op.is_cast() => write!(out, " {all} to {ty}"),
            (Op::Hold, _) => write!(out, " {all} ; hold"),
            (Op::Phi, _) => {
                let entry = |(from, value): (Block, Value)| {
                    format!("[ {}, %{}{} ]", self.value(value), self.label, from.index())
                };
                write!(out, " {ty} {}", commas(function.incoming(value).map(entry)))
            }
            (Op::ExtractValue(index) | Op::InsertValue(index), _) => write!(out, " {all}, {index}"),
            (Op::PtrAdd, _) => write!(out, " i8, {all}"),
            (Op::Alloca { size, align }, _) => {
                let comma = if operands.is_empty() { "" } else { ", " };
                write!(out, " [{size} x i8]{comma}{all}, align {}, addrspace(5)", align.bytes())
            }
            (Op::Load(access), _) => write!(out, " {ty}, {all}{}", access_tail(access, "")),
            (Op::Store(access), _) => write!(out, " {all}{}", access_tail(access, "")),
            (Op::AtomicRmw(rmw, access), _) => {
                write!(out, " {} {all}{}", rmw.keyword(), access_tail(access, ""))
            }
            (Op::CmpXchg(access, failure), _) => {
                write!(out, " {all}{}", access_tail(access, failure.keyword()))
            }
            (Op::Fence(ordering, sync), _) => write!(out, "{} {}", sync_scope(sync), ordering.keyword()),
            (Op::Call(callee), _) => {
                let callee = &self.module.functions[callee];
                self.call(out, value, callee, name('@', &callee.name), operands)
            }
            (Op::CallIndirect(signature), [callee, arguments @ ..]) => {
                self.call(out, value, &self.module.signatures[signature], self.value(*callee), arguments)
            }
            (Op::Br | Op::CondBr, _) => {
                let comma = if operands.is_empty() { "" } else { ", " };
                write!(out, " {all}{comma}{}", commas(targets.iter().map(|&target| self.target(target))))
            }
            (Op::Switch, _) => {
                for (index, (&operand, &target)) in operands.iter().zip(targets).enumerate() {
                    let (before, after) = if index == 0 { (" ", " [") } else { ("\n    ", "") };
                    write!(out, "{before}{}, {}{after}", self.typed(operand), self.target(target))?;
                }
                write!(out, "\n  ]")
            }
            (Op::Ret, []) => write!(out, " void"),
            (_, []) => Ok(()),
            _ => write!(out, " {all}"),
        }
    }

    /// Writes what follows the flags of a call of `callee`, which is spelt `target`.
    fn call(
        &self,
        out: &mut String,
        call: Value,
        callee: &Function,
        target: impl Display,
        arguments: &[Value],
    ) -> fmt::Result {
        let types = &self.module.types;
        let arguments = commas(callee.params.iter().zip(arguments).map(|(param, &argument)| {
            format!("{} {}{}", self.type_of(argument), param_attributes(types, param), self.value(argument))
        }));
        let hints = [(Flags::ALWAYS_INLINE, " alwaysinline"), (Flags::NO_INLINE, " noinline")];
        let hint = hints.iter().find(|row| self.function.flags(call).contains(row.0)).map_or("", |row| row.1);
        write!(out, " {}{} {target}({arguments}){hint}", call_conv(callee.call_conv), result(types, callee))
    }

    fn assembly(&self, out: &mut String, call: Value, assembly: &Assembly) -> fmt::Result {
        let (ty, arguments) = (self.type_of(call), self.all_typed(self.function.arguments(call)));
        let [text, constraints] = [&assembly.text, &assembly.constraints].map(|it| quoted(it.as_bytes()));
        let effects = if assembly.has_side_effects { " sideeffect" } else { "" };
        write!(out, "call {ty} asm{effects} {text}, {constraints}({arguments})")
    }

    /// Writes the call, and returns the declaration.
    fn intrinsic(&self, out: &mut String, call: Value, intrinsic: Intrinsic) -> Result<String, fmt::Error> {
        let (function, operands) = (self.function, self.function.arguments(call));
        let mut name = intrinsic.name().to_owned();
        let mut shaped = intrinsic.info().params.iter().zip(operands);
        if shaped.any(|(&shape, &operand)| shape == Shape::Descriptor && function.ty(operand).is_pointer()) {
            name = name.replacen(".raw.", ".raw.ptr.", 1).replacen(".struct.", ".struct.ptr.", 1);
        }
        for ty in
            intrinsic.overloads(&self.module.types, function, call).unwrap_or_default().into_iter().flatten()
        {
            write!(name, ".{}", self.channels_suffix(ty))?;
        }
        self.named_call(out, call, &name)
    }

    /// Writes the call to an image intrinsic, and returns the declaration.
    fn image(&self, out: &mut String, call: Value, image: ImageOp) -> Result<String, fmt::Error> {
        use ImageParam::{Bias, Coordinate, Data, Gradient, Image, Sampler};
        let function = self.function;
        let mut name = image.name(function.ty(call));
        let type_of = |wanted| {
            let found = image.params().zip(function.operands(call)).find(|&(param, _)| param == wanted);
            found.map(|(_, &operand)| function.ty(operand))
        };
        let others = [Bias, Gradient, Coordinate, Image, Sampler].into_iter().filter_map(type_of);
        for ty in [type_of(Data).unwrap_or(function.ty(call))].into_iter().chain(others) {
            write!(name, ".{}", self.channels_suffix(ty))?;
        }
        self.named_call(out, call, &name)
    }

    /// The suffix for `ty`, which may be channels with a status.
    fn channels_suffix(&self, ty: Type) -> String {
        match self.module.types.channels_and_status(ty) {
            Some((channels, true)) => format!("sl_{}i32s", suffix(channels)),
            _ => suffix(ty),
        }
    }

    fn named_call(&self, out: &mut String, call: Value, name: &str) -> Result<String, fmt::Error> {
        let (ty, operands) = (self.type_of(call), self.function.arguments(call));
        write!(out, "call{} {ty} @{name}({})", self.flags(call), self.all_typed(operands))?;
        Ok(format!("declare {ty} @{name}({})", commas(operands.iter().map(|&operand| self.type_of(operand)))))
    }

    /// Writes the call to `llvm.memcpy` or its kin, and returns the declaration.
    fn bulk_memory(
        &self,
        out: &mut String,
        call: Value,
        to: Align,
        from: Option<Align>,
    ) -> Result<String, fmt::Error> {
        let (function, operands) = (self.function, self.function.operands(call));
        let mut name = function.op(call).name().to_owned();
        let mut arguments = String::new();
        for (index, (&operand, align)) in operands.iter().zip([Some(to), from, None]).enumerate() {
            // The byte that `llvm.memset` stores has one type only, and so no suffix.
            if index != 1 || from.is_some() {
                write!(name, ".{}", suffix(function.ty(operand)))?;
            }
            let align = align.map(|align| format!(" align {}", align.bytes())).unwrap_or_default();
            write!(arguments, "{}{align} {}, ", self.type_of(operand), self.value(operand))?;
        }
        write!(out, "call void @{name}({arguments}i1 {})", function.flags(call).contains(Flags::VOLATILE))?;
        Ok(format!(
            "declare void @{name}({}, i1)",
            commas(operands.iter().map(|&operand| self.type_of(operand)))
        ))
    }

    fn metadata(&self, out: &mut String, value: Value) -> fmt::Result {
        let flags = self.function.flags(value);
        for (kind, _, node) in MARKERS.iter().filter(|row| flags.contains(row.1)) {
            write!(out, ", !{kind} {node}")?;
        }
        if flags.contains(Flags::NOT_PRIVATE) {
            out.push_str(", !noalias.addrspace !{i32 5, i32 6}");
        }
        if flags.contains(Flags::ULP_1) && self.function.ty(value).is_float() {
            write!(
                out,
                ", !fpmath !{{float {}}}",
                if flags.contains(Flags::ULP_2_5) { "2.5" } else { "1.0" }
            )?;
        }
        Ok(())
    }
}

/// `ty` as LLVM spells it in the name of an intrinsic.
pub(super) fn suffix(ty: Type) -> String {
    let lanes = if ty.is_vector() { format!("v{}", ty.lanes()) } else { String::new() };
    match (ty.address_space(), ty.kind()) {
        (Some(space), _) => format!("{lanes}p{}", space.0),
        (None, TypeKind::Int) => format!("{lanes}i{}", ty.element_bits()),
        (None, TypeKind::BF16) => format!("{lanes}bf16"),
        (None, _) => format!("{lanes}f{}", ty.element_bits()),
    }
}

/// A space and `syncscope(...)`, or nothing for the default.
fn sync_scope(sync: SyncScope) -> impl Display {
    fmt::from_fn(move |f| match (sync.scope, sync.one_address_space) {
        (Scope::System, false) => Ok(()),
        (Scope::System, true) => f.write_str(" syncscope(\"one-as\")"),
        (scope, false) => write!(f, " syncscope(\"{}\")", scope.keyword()),
        (scope, true) => write!(f, " syncscope(\"{}-one-as\")", scope.keyword()),
    })
}

/// What follows the operands of an access. `failure` is the second ordering of a `cmpxchg`, or empty.
fn access_tail(access: Access, failure: &str) -> impl Display {
    fmt::from_fn(move |f| {
        if let Some(ordering) = access.ordering {
            let space = if failure.is_empty() { "" } else { " " };
            write!(f, "{} {}{space}{failure}", sync_scope(access.sync), ordering.keyword())?;
        }
        write!(f, ", align {}", access.align.bytes())
    })
}
