//! The names of functions and global variables.

use hashbrown::{HashMap, HashSet};
use wavelift_ir::{AddressSpace, Align, Constant, FuncId, Function, Global, Result, Symbol, Type, Value};

use super::Reader;
use super::alias::{Aliasee, skip_to_aliasee};
use super::cursor::{Cursor, Name};
use super::types::NamedType;

struct Entry<'a> {
    symbol: Symbol,
    /// The first use, until the definition is read.
    forward: Option<Cursor<'a>>,
}

#[derive(Default)]
pub(super) struct Symbols<'a> {
    entries: HashMap<Name<'a>, Entry<'a>>,
    /// The global variables in the rest of the text, once [`Reader::look_ahead`] has run.
    later_globals: Option<HashSet<Name<'a>>>,
    pub(super) defined_types: HashSet<Name<'a>>,
    pub(super) aliases: HashMap<Name<'a>, Aliasee<'a>>,
    pub(super) replaceable_aliases: HashSet<Name<'a>>,
    pub(super) alias_uses: Vec<(Cursor<'a>, Name<'a>)>,
    /// The start of the definition being read, from which to look ahead.
    pub(super) resume: Option<Cursor<'a>>,
}

impl Symbols<'_> {
    pub(super) fn check_all_defined(&self) -> Result<()> {
        let undefined = self.entries.iter().filter_map(|(name, entry)| Some((name, entry.forward?)));
        match undefined.min_by_key(|(_, place)| place.offset()) {
            Some((name, place)) => Err(place.invalid(format_args!("`@{name}` is not defined or declared"))),
            None => Ok(()),
        }
    }
}

/// The name of the symbol for `@name`.
pub(super) fn symbol_name(name: &Name<'_>) -> String {
    match name {
        Name::Number(number) => format!("__unnamed_{number}"),
        // A leading byte 1 tells LLVM not to mangle the name.
        Name::Text(text) => text.strip_prefix('\u{1}').unwrap_or(text).to_owned(),
    }
}

impl<'a> Reader<'a> {
    /// Finds the types, aliases and global variables that the text defines further on. Few modules need this.
    pub(super) fn look_ahead(&mut self) {
        if self.symbols.later_globals.is_some() {
            return;
        }
        let mut globals = HashSet::new();
        let mut ahead = self.symbols.resume.unwrap_or(self.cursor);
        let mut step = |ahead: &mut Cursor<'a>| match ahead.peek() {
            sigil @ (b'@' | b'%') => ahead.name(sigil).map(|name| match ahead.eat(b'=') {
                true if sigil == b'@' => match skip_to_aliasee(*ahead) {
                    Some(aliasee) => _ = self.symbols.aliases.entry(name).or_insert(Aliasee::Unread(aliasee)),
                    None => _ = globals.insert(name),
                },
                true if ahead.eat_word("type") => {
                    _ = self.named_types.entry(name).or_insert(NamedType::Unread(*ahead))
                }
                _ => {}
            }),
            _ => ahead.skip_token(),
        };
        // An error is reported when the reader itself gets there.
        while !ahead.at_end() && step(&mut ahead).is_ok() {}
        self.symbols.later_globals = Some(globals);
    }

    /// A place in the module for a function, or for a global variable in `space`.
    fn reserve_symbol(&mut self, space: Option<AddressSpace>) -> Symbol {
        match space {
            Some(space) => Symbol::Global(self.module.globals.push(Global::new("", space, 0, Align::ONE))),
            None => Symbol::Function(self.module.functions.push(Function::default())),
        }
    }

    fn use_symbol(&mut self, place: Cursor<'a>, name: Name<'a>, space: Option<AddressSpace>) -> Symbol {
        if let Some(entry) = self.symbols.entries.get(&name) {
            return entry.symbol;
        }
        let symbol = self.reserve_symbol(space);
        self.symbols.entries.insert(name, Entry { symbol, forward: Some(place) });
        symbol
    }

    pub(super) fn is_named(&self, name: &Name<'a>) -> bool {
        self.symbols.entries.contains_key(name)
    }

    /// Defines `name` at `place` as a function, or as a global variable in `space`.
    pub(super) fn define_symbol(
        &mut self,
        place: Cursor<'a>,
        name: &Name<'a>,
        space: Option<AddressSpace>,
    ) -> Result<Symbol> {
        let symbol = self.use_symbol(place, name.clone(), space);
        let entry = self.symbols.entries.get_mut(name).filter(|_| !self.symbols.aliases.contains_key(name));
        let Some(first_use) = entry.and_then(|entry| entry.forward.take()) else {
            return Err(place.invalid(format_args!("`@{name}` is defined twice")));
        };
        let used_space = match symbol {
            Symbol::Global(id) => Some(self.module.globals[id].space),
            Symbol::Function(_) => None,
        };
        if used_space != space {
            let line = place.position().line();
            return Err(first_use
                .invalid(format_args!("this use of `@{name}` does not suit its definition on line {line}")));
        }
        Ok(symbol)
    }

    /// The function that a call names.
    pub(super) fn callee(&mut self, place: Cursor<'a>, name: Name<'a>) -> Result<FuncId> {
        let aliased = self.aliasee(place, &name)?;
        match aliased.unwrap_or_else(|| (self.use_symbol(place, name, None), 0)) {
            (Symbol::Function(id), _) => Ok(id),
            (Symbol::Global(_), _) => Err(place.invalid("a global variable cannot be called")),
        }
    }

    /// Reads `@name` as a pointer of type `ty`.
    #[inline(never)]
    pub(super) fn symbol_address(&mut self, ty: Type) -> Result<Value> {
        let place = self.cursor;
        let name = self.cursor.name(b'@')?;
        let mut space = ty.address_space();
        if space == Some(AddressSpace::FLAT) && !self.symbols.entries.contains_key(&name) {
            self.look_ahead();
            space =
                space.filter(|_| self.symbols.later_globals.as_ref().is_some_and(|all| all.contains(&name)));
        }
        let aliased = self.aliasee(place, &name)?;
        let (symbol, offset) = aliased.unwrap_or_else(|| (self.use_symbol(place, name, space), 0));
        self.check_type(&place, self.module.symbol_type(symbol), ty)?;
        let constant = match symbol {
            Symbol::Global(id) => Constant::Global(id, offset),
            Symbol::Function(id) => Constant::Function(id),
        };
        Ok(self.function.intern(ty, constant, &[]))
    }
}
