//! The arrays with names of LLVM's, which list symbols for the back end.

use wavelift_ir::{
    CallConv, Constant, Flags, Function, Initializer, Linkage, Op, Result, Symbol, Type, Visibility,
};

use super::Reader;
use super::cursor::Cursor;

/// A constructor or destructor is listed as a priority, a function and a key, each in eight bytes.
const ENTRY_BYTES: u64 = 24;

impl<'a> Reader<'a> {
    /// Reads the value of the array `name`, which has type `ty`, and does what it asks for.
    pub(super) fn special_list(&mut self, place: Cursor<'a>, name: &str, ty: Type) -> Result<()> {
        match name {
            "llvm.used" | "llvm.compiler.used" => self.only_naming(|reader| reader.kept_symbols(ty)),
            "llvm.global_ctors" => self.runtime_kernel(place, ty, "init"),
            "llvm.global_dtors" => self.runtime_kernel(place, ty, "fini"),
            "llvm.global.annotations" => self.cursor.skip_group(),
            _ => Err(place.unsupported(format_args!("`@{name}`"))),
        }
    }

    fn kept_symbols(&mut self, ty: Type) -> Result<()> {
        if self.cursor.peek() != b'[' {
            return self.initializer(ty).map(drop);
        }
        self.start_initializer();
        self.members(ty, |reader, member, _| {
            let mut value = reader.value(member)?;
            while reader.function.op(value).is_cast() {
                value = reader.function.operand(value, 0);
            }
            match reader.function.constant(value) {
                Some(Constant::Global(id, _)) => reader.module.kept.push(Symbol::Global(id)),
                Some(Constant::Function(id)) => reader.module.kept.push(Symbol::Function(id)),
                _ => {}
            }
            Ok(())
        })?;
        self.prologue.clear();
        Ok(())
    }

    /// Adds the kernel by which the runtime calls the constructors or the destructors.
    fn runtime_kernel(&mut self, place: Cursor<'a>, ty: Type, phase: &str) -> Result<()> {
        let types = &self.module.types;
        if types.member(ty, 0).is_some_and(|(entry, _)| types.size(entry) != ENTRY_BYTES) {
            return Err(place.invalid("a constructor or destructor is listed as `{ i32, ptr, ptr }`"));
        }
        let Initializer::Data { bytes, relocations } = self.initializer(ty)? else { return Ok(()) };
        let mut calls = Vec::new();
        for relocation in relocations.iter().filter(|relocation| relocation.offset % ENTRY_BYTES == 8) {
            match (relocation.symbol, bytes[relocation.offset as usize - 8..].first_chunk()) {
                (Symbol::Function(id), Some(&priority)) => calls.push((u32::from_le_bytes(priority), id)),
                _ => return Err(place.invalid("a constructor or destructor must be a function")),
            }
        }
        calls.sort_by_key(|&(priority, _)| priority);
        if phase == "fini" {
            calls.reverse();
        }
        let mut kernel =
            Function::new(format!("amdgcn.device.{phase}"), CallConv::Kernel, Vec::new(), Type::VOID);
        (kernel.linkage, kernel.visibility) = (Linkage::WeakOdr, Visibility::Protected);
        kernel.attributes.flat_workgroup_size = Some((1, 1));
        kernel.attributes.target_specific.push((format!("device-{phase}"), String::new()));
        let block = kernel.add_block();
        for (_, callee) in calls {
            kernel.append(block, Op::Call(callee), Type::VOID, Flags::empty(), &[]);
        }
        kernel.set_terminator(block, Op::Ret, &[], &[]);
        self.module.functions.push(kernel);
        Ok(())
    }
}
