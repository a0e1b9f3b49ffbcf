//! Functions, and calls to them.

use wavelift::{Convention, Function, Inlining, Module, Passing, Result, Signature, Type, Value};

use super::dice::Dice;
use super::kind::Kind;
use super::memory::Places;
use super::{Body, Flat, Routine};

/// The parameters that pass on the caller's [`Places`].
const PLACES: [Type; 5] =
    [Type::GLOBAL_PTR, Type::GLOBAL_PTR, Type::LOCAL_PTR, Type::PRIVATE_PTR, Type::GLOBAL_PTR];

/// A function that later ones may call.
pub(super) struct Callee {
    seed: u64,
    function: Function,
    /// Another of the same signature, for a call through a pointer to choose.
    twin: Option<Function>,
    signature: Signature,
    params: Vec<Kind>,
    result: Kind,
    /// Whether it has an operation across lanes.
    converges: bool,
}

/// Builds a function whose variables start as its parameters, and whose result depends on them all.
pub(super) fn define(
    module: &mut Module,
    routine: &Routine,
    callees: &[Callee],
    flat: Flat,
) -> Result<Callee> {
    let mut dice = Dice(routine.seed);
    let params: Vec<Kind> = routine.variables.iter().map(|&seed| Kind::any(&mut Dice(seed))).collect();
    let (any, tail) = (Kind::any(&mut dice), dice.one_in(2));
    let tail = callees.last().filter(|_| tail);
    let result = tail.map_or(any, |callee| callee.result);
    let rare = if flat == Flat::ThroughInputs { Convention::C } else { Convention::Graphics };
    let mut signature =
        Signature::new(PLACES.into_iter().chain(params.iter().map(|kind| kind.ty())), result.ty())
            .with_convention(dice.pick(&[Convention::C, Convention::C, rare]));
    // A waterfall loop makes a call for each distinct value, which decides the lanes that meet in it.
    let (has_scalars, has_twin) = (dice.one_in(4), dice.one_in(4));
    for (at, _) in
        routine.variables.iter().enumerate().filter(|&(_, &seed)| has_scalars && Body::is_uniform(seed))
    {
        signature = signature.with_passing(PLACES.len() + at, Passing::Scalar);
    }
    let may_converge = !has_scalars && !has_twin;

    let mut build = |name: String, statements: &[u64]| -> Result<(Function, bool)> {
        let function = module.declare(&name, &signature)?;
        let mut f = module.define(function);
        f.set_inlining(dice.pick(&[Inlining::Never, Inlining::Never, Inlining::BySize]));
        let [input, global, lds, stack, counters] = std::array::from_fn(|at| f.param(at));
        let mut body =
            Body::new(f, Places { input, own: [global, lds, stack], counters }, callees, flat != Flat::Never);
        body.may_converge = may_converge;
        for (at, (&seed, &kind)) in routine.variables.iter().zip(&params).enumerate() {
            let value = body.f.param(PLACES.len() + at);
            body.declare(seed, kind, value);
        }
        body.run(routine.seed, statements);
        body.leave(result, tail.filter(|callee| may_converge || !callee.converges));
        let converges = body.converges;
        Ok((body.f.finish()?, converges))
    };
    let (function, converges) = build(format!("f{}", callees.len()), &routine.statements)?;
    let fewer = routine.statements.get(1..).unwrap_or_default();
    let twin =
        has_twin.then(|| build(format!("twin{}", callees.len()), fewer)).transpose()?.map(|(twin, _)| twin);
    Ok(Callee { seed: routine.seed, function, twin, signature, params, result, converges })
}

impl Body<'_, '_> {
    pub(super) fn call(&mut self) {
        let allowed = self.callees.iter().filter(|callee| self.may_converge || !callee.converges);
        let Some(callee) = self.dice.elect(allowed.map(|callee| (callee.seed, callee))) else { return };
        let (target, arguments) = self.prepare(callee);
        let result = self.f.call(target, &arguments);
        self.keep(result, callee.result);
    }

    fn prepare<'c>(&mut self, callee: &'c Callee) -> (wavelift::Callee<'c>, Vec<Value>) {
        self.converges |= callee.converges;
        self.wants_uniform = self.dice.one_in(4);
        let Places { input, own: [global, lds, stack], counters } = self.places;
        let mut arguments = vec![input, global, lds, stack, counters];
        self.depth = 2;
        arguments.extend(callee.params.iter().map(|&kind| self.value(kind)));
        self.depth = 0;
        let Some(twin) = callee.twin else { return (callee.function.into(), arguments) };
        let ([a, b], condition) =
            ([callee.function, twin].map(|it| self.f.function_address(it)), self.condition());
        (wavelift::Callee::pointer(self.f.select(condition, a, b), &callee.signature), arguments)
    }

    /// Returns the sum of all variables, or what `tail` makes of them.
    fn leave(&mut self, result: Kind, tail: Option<&Callee>) {
        if let Some(callee) = tail {
            let (target, arguments) = self.prepare(callee);
            return self.f.tail_call(target, &arguments);
        }
        let mut sum = self.constant(result.as_int());
        for variable in self.variables.clone() {
            let value = self.f.get(variable.handle);
            let term = self.convert(value, variable.kind, result.as_int());
            sum = self.f.add(sum, term);
        }
        let value = self.convert(sum, result.as_int(), result);
        self.f.ret(value);
    }
}
