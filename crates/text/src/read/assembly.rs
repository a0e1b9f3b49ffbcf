//! Inline assembly, and reads of named registers.

use wavelift_ir::{Assembly, Flags, Intrinsic, Op, Result, Type, Value};

use super::Reader;

impl Reader<'_> {
    /// Reads a call from the word `asm` on.
    pub(super) fn inline_assembly(&mut self, ty: Type) -> Result<Value> {
        let place = self.cursor;
        self.cursor.expect_word("asm")?;
        let has_side_effects = self.cursor.eat_word("sideeffect");
        for hint in ["alignstack", "inteldialect", "unwind"] {
            self.cursor.eat_word(hint);
        }
        let text = self.cursor.string()?;
        self.cursor.expect(b',')?;
        let assembly = Assembly::new(&text, &self.cursor.string()?, has_side_effects);
        let op = self.function.add_assembly(assembly.map_err(|error| error.at(place.position()))?);
        let arguments = self.arguments()?;
        Ok(self.emit(op, ty, Flags::empty(), &arguments.values))
    }

    /// Reads the arguments of `llvm.read_register`. Only EXEC can be read, which is a ballot. The register's name
    /// may come later in the text, and then sets the shift that chooses a half.
    pub(super) fn read_register(&mut self, ty: Type) -> Result<Value> {
        self.cursor.expect(b'(')?;
        self.cursor.expect_word("metadata")?;
        let name = self.cursor;
        self.skip_node()?;
        self.cursor.expect(b')')?;
        let (yes, zero, none) =
            (self.function.const_bool(true), self.function.const_int(Type::I64, 0), Flags::empty());
        let lanes = self.emit(Op::Intrinsic(Intrinsic::Ballot), Type::I64, none, &[yes]);
        let shift = self.emit(Op::LShr, Type::I64, none, &[lanes, zero]);
        if let Some(function) = self.function_id {
            self.metadata.name_register(function, shift, name);
        }
        Ok(if ty == Type::I32 { self.emit(Op::Trunc, ty, none, &[shift]) } else { shift })
    }
}
