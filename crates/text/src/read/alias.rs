//! Aliases. A use of one becomes a use of what it stands for, which is read when it is first needed.

use wavelift_ir::{Alias, Constant, Function, Linkage, Op, Result, Symbol, Value, Visibility};

use super::Reader;
use super::cursor::{Cursor, Name};
use super::instruction::plain_op;
use super::symbols::symbol_name;

/// What an alias stands for.
#[derive(Clone, Copy)]
pub(super) enum Aliasee<'a> {
    Unread(Cursor<'a>),
    Read(Symbol, i64),
}

/// What follows the word `alias`, if the definition whose `=` has just been taken has that word.
pub(super) fn skip_to_aliasee(mut cursor: Cursor<'_>) -> Option<Cursor<'_>> {
    loop {
        match cursor.word() {
            "alias" => return Some(cursor),
            "" | "global" | "constant" => return None,
            _ => {}
        }
    }
}

impl<'a> Reader<'a> {
    /// Reads the definition of `name` from the word after `alias` on.
    pub(super) fn alias(
        &mut self,
        place: Cursor<'a>,
        name: Name<'a>,
        linkage: Linkage,
        visibility: Visibility,
    ) -> Result<()> {
        if self.is_named(&name) {
            return Err(place.invalid(format_args!("`@{name}` is already the name of something else")));
        }
        let (target, offset) = self.only_naming(Self::read_aliasee)?;
        if !linkage.is_discardable() {
            self.module.aliases.push(Alias { name: symbol_name(&name), linkage, visibility, target, offset });
        }
        self.symbols.replaceable_aliases.extend(linkage.is_replaceable().then(|| name.clone()));
        self.symbols.aliases.insert(name, Aliasee::Read(target, offset));
        Ok(())
    }

    /// Runs `read` on text that names aliases without using what they stand for.
    pub(super) fn only_naming<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let uses = self.symbols.alias_uses.len();
        read(self).inspect(|_| self.symbols.alias_uses.truncate(uses))
    }

    /// An alias and its target stay the same only if a linker can replace neither.
    pub(super) fn check_alias_uses(&self) -> Result<()> {
        let is_replaceable = |name| {
            self.symbols.replaceable_aliases.contains(name)
                || match self.symbols.aliases.get(name) {
                    Some(&Aliasee::Read(Symbol::Function(id), _)) => {
                        self.module.functions[id].linkage.is_replaceable()
                    }
                    Some(&Aliasee::Read(Symbol::Global(id), _)) => {
                        self.module.globals[id].linkage.is_replaceable()
                    }
                    _ => false,
                }
        };
        match self.symbols.alias_uses.iter().find(|(_, name)| is_replaceable(name)) {
            Some((place, _)) => {
                Err(place.unsupported("the use of an alias that a linker may part from its target"))
            }
            None => Ok(()),
        }
    }

    /// The symbol and the offset that `name` stands for, if it is an alias. It is used at `place`.
    pub(super) fn aliasee(&mut self, place: Cursor<'a>, name: &Name<'a>) -> Result<Option<(Symbol, i64)>> {
        let (symbol, offset) = match self.symbols.aliases.get(name) {
            None => return Ok(None),
            Some(&Aliasee::Read(symbol, offset)) => (symbol, offset),
            Some(&Aliasee::Unread(start)) => self.read_at(start, Self::read_aliasee)?,
        };
        self.symbols.alias_uses.push((place, name.clone()));
        self.symbols.aliases.insert(name.clone(), Aliasee::Read(symbol, offset));
        Ok(Some((symbol, offset)))
    }

    /// The limit on nesting ends a cycle of aliases.
    fn read_aliasee(&mut self) -> Result<(Symbol, i64)> {
        self.ty()?;
        self.cursor.skip_arguments()?;
        self.cursor.expect(b',')?;
        let (start, mut scratch) = (self.cursor, Box::new(Function::default()));
        let block = std::mem::replace(&mut self.block, scratch.add_block());
        std::mem::swap(&mut self.function, &mut scratch);
        let found = self.nested(Self::pointer_constant).map(|value| match self.function.constant(value) {
            Some(Constant::Global(id, offset)) => Some((Symbol::Global(id), offset)),
            _ => self.address(value),
        });
        (self.function, self.block) = (*scratch, block);
        let found = found?.filter(|&(symbol, offset)| offset == 0 || matches!(symbol, Symbol::Global(_)));
        found.ok_or_else(|| start.unsupported("this expression in an alias"))
    }

    /// An expression has no type before it here.
    fn pointer_constant(&mut self) -> Result<Value> {
        let expression = |word| plain_op(word).filter(|&op| op.is_cast() || op == Op::PtrAdd);
        let Some(op) = self.cursor.eat_keyword(expression) else { return self.typed_value() };
        let flags = self.flags(op)?;
        self.cursor.expect(b'(')?;
        let value = if op == Op::PtrAdd { self.getelementptr(flags)? } else { self.cast(op, flags)? };
        self.cursor.expect(b')').map(|()| value)
    }
}
