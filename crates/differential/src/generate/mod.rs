//! Random programs, made through the public builder, whose results the IR fixes to the last bit.
//!
//! A [`Recipe`] is only seeds: one for each variable and one for each statement. Any of them can be taken away
//! and what is left is still a valid program, which is all that shrinking needs.

mod calls;
mod control;
mod convert;
mod dice;
mod expression;
mod idioms;
mod kind;
mod lanes;
mod memory;

use proptest::collection::vec;
use proptest::prelude::{Strategy, any};
use wavelift::{Axis, Block, FunctionBuilder, MemoryOptions, Module, Result, Type, Value};

use self::calls::Callee;
pub(crate) use self::dice::Dice;
use self::kind::Kind;
use self::memory::{COMMUTING, Places};

/// The name of the kernel.
pub const KERNEL: &str = "k";
/// The bytes of the input that any work-item may read at random.
const INPUT_BYTES: u32 = 256;
/// The bytes that each work-item has to itself in each kind of memory.
const OWN_BYTES: u32 = 64;

/// The seeds of one function.
#[derive(Clone, Debug)]
struct Routine {
    seed: u64,
    variables: Vec<u64>,
    statements: Vec<u64>,
}

/// The seeds of a program.
#[derive(Clone, Debug)]
pub struct Recipe {
    functions: Vec<Routine>,
    kernel: Routine,
}

/// Where a program may use flat addresses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flat {
    /// Nowhere.
    Never,
    /// Where the implicit inputs reach, which rules out the graphics convention.
    ThroughInputs,
    /// In any function.
    Anywhere,
}

/// A program with the buffers to run it on.
#[derive(Debug)]
pub struct Case {
    /// Its kernel is [`KERNEL`].
    pub module: Module,
    /// The arguments of the kernel.
    pub buffers: Vec<Vec<u8>>,
}

fn routine(variables: usize, statements: usize) -> impl Strategy<Value = Routine> {
    let seed = || any::<u64>().no_shrink();
    (vec(seed(), 0..=statements), vec(seed(), 0..=variables), seed())
        .prop_map(|(statements, variables, seed)| Routine { seed, variables, statements })
}

impl Recipe {
    /// Recipes for programs of up to a few thousand instructions.
    pub fn strategy() -> impl Strategy<Value = Self> {
        (routine(24, 30), vec(routine(12, 8), 0..=2))
            .prop_map(|(kernel, functions)| Self { functions, kernel })
    }

    /// Builds the program for a workgroup of `items`.
    pub fn build(&self, items: u32, flat: Flat) -> Result<Case> {
        let (mut module, mut callees) = (Module::new(), Vec::new());
        for routine in &self.functions {
            callees.push(calls::define(&mut module, routine, &callees, flat)?);
        }
        let lds = module.lds("lds", Type::I32.vector(OWN_BYTES / 4), items.into())?;
        let mut f = module.kernel(KERNEL, [Type::GLOBAL_PTR; 4]);
        let [input, state, memory, counters] = f.params();
        let (item, lds) = (f.local_id(Axis::X), f.address_of(lds));
        let block = Type::I32.vector(OWN_BYTES / 4);
        let own = [f.element(block, memory, item), f.element(block, lds, item), f.stack_slot(block, 1)];
        let mut body = Body::new(f, Places { input, own, counters }, &callees, flat != Flat::Never);

        // Each variable is read from the state at the start, and written there at the end.
        let (mut bytes, mut homes) = (Vec::new(), Vec::new());
        for &seed in &self.kernel.variables {
            let mut dice = Dice(seed);
            let kind = Kind::any(&mut dice);
            homes.push(body.load_variable(seed, kind, (state, item), bytes.len() as u32));
            for _ in 0..items + 1 {
                let start = bytes.len();
                for _ in 0..kind.lanes {
                    bytes.extend(
                        &kind.edgy_bits(&mut dice).to_le_bytes()[..kind.in_memory().bits() as usize / 8],
                    );
                }
                bytes.resize(start + kind.bytes().next_power_of_two() as usize, 0);
            }
            bytes.resize(bytes.len().next_multiple_of(Kind::MOST_BYTES as usize), 0);
        }
        body.with_own_memory(|body| body.run(self.kernel.seed, &self.kernel.statements));
        body.store_variables(&homes);
        body.f.finish()?;

        let mut dice = Dice(self.kernel.seed);
        let mut words =
            |bytes: u32| (0..bytes / 4).flat_map(|_| (dice.edgy_integer(32) as u32).to_le_bytes()).collect();
        bytes.push(0);
        let buffers =
            vec![words(INPUT_BYTES), bytes, words(items * OWN_BYTES), words(8 * COMMUTING.len() as u32)];
        Ok(Case { module, buffers })
    }
}

#[derive(Clone, Copy)]
struct Variable {
    seed: u64,
    kind: Kind,
    handle: wavelift::Variable,
    /// It is only given values that are made of others of its kind, so that only control flow makes it diverge.
    is_uniform: bool,
}

/// A function that is being generated.
struct Body<'a, 'm> {
    f: FunctionBuilder<'m>,
    places: Places,
    callees: &'a [Callee],
    has_flat: bool,
    variables: Vec<Variable>,
    /// The block that follows the statements.
    end: Block,
    /// For each loop around, the blocks that continue and leave it.
    loops: Vec<Vec<Block>>,
    /// The choices of the present statement.
    dice: Dice,
    /// How deep in its tree the present value lies.
    depth: u32,
    wants_uniform: bool,
    /// Whether it is defined which lanes are together here.
    may_converge: bool,
    converges: bool,
}

impl<'a, 'm> Body<'a, 'm> {
    fn new(mut f: FunctionBuilder<'m>, places: Places, callees: &'a [Callee], has_flat: bool) -> Self {
        Self {
            end: f.new_block(),
            f,
            places,
            callees,
            has_flat,
            variables: Vec::new(),
            loops: Vec::new(),
            dice: Dice(0),
            depth: 0,
            wants_uniform: false,
            may_converge: true,
            converges: false,
        }
    }

    fn is_uniform(seed: u64) -> bool {
        seed.is_multiple_of(3)
    }

    fn declare(&mut self, seed: u64, kind: Kind, value: Value) {
        let handle = self.f.variable(value);
        self.variables.push(Variable { seed, kind, handle, is_uniform: Self::is_uniform(seed) });
    }

    fn run(&mut self, seed: u64, statements: &[u64]) {
        self.statements(statements);
        self.f.br(self.end);
        self.f.switch_to(self.end);
        self.dice = Dice(seed);
    }

    /// Declares a variable whose values lie at `offset` in the state: a uniform one, then one for each
    /// work-item. Gives the address of this work-item's.
    fn load_variable(&mut self, seed: u64, kind: Kind, (state, item): (Value, Value), offset: u32) -> Value {
        let (stored, stride) = (kind.in_memory(), Type::I8.vector(kind.bytes().next_power_of_two()));
        let (offset, one) = (self.number(offset), self.number(1));
        let shared = self.f.element(Type::I8, state, offset);
        let first = self.f.element(stride, shared, one);
        let own = self.f.element(stride, first, item);
        let value = self.f.load(stored.ty(), if Self::is_uniform(seed) { shared } else { own });
        let value = self.resize(value, stored, kind, false);
        self.declare(seed, kind, value);
        own
    }

    fn store_variables(&mut self, homes: &[Value]) {
        for (Variable { kind, handle, .. }, &home) in self.variables.clone().into_iter().zip(homes) {
            let value = self.f.get(handle);
            let value = self.settled(value, kind);
            let value = self.resize(value, kind, kind.in_memory(), false);
            self.f.store(value, home);
        }
        self.f.ret_void();
    }

    /// Fills LDS and the stack from global memory before `inside`, and adds them to it afterwards.
    fn with_own_memory(&mut self, inside: impl FnOnce(&mut Self)) {
        let [global, others @ ..] = self.places.own;
        let (quarter, options) = (Type::I32.vector(4), MemoryOptions::new().align(16));
        let len = self.number(OWN_BYTES);
        others
            .into_iter()
            .for_each(|to| self.f.memcpy(to, global, len, wavelift::MemoryOptions::new().align(16)));
        inside(self);
        for at in 0..OWN_BYTES / 16 {
            let index = self.number(at);
            let addresses = self.places.own.map(|base| self.f.element(quarter, base, index));
            let [a, b, c] = addresses.map(|address| self.f.load_with(quarter, address, options));
            let sum = self.f.add(a, b);
            let sum = self.f.sub(sum, c);
            self.f.store_with(sum, addresses[0], options);
        }
    }
}
