//! Functions, and calls to them.

use wavelift::{Function, Module, Result, Type, Value};

use super::dice::Dice;
use super::kind::Kind;
use super::memory::Places;
use super::{Body, Routine};

/// The parameters that pass on the caller's [`Places`].
const PLACES: [Type; 5] =
    [Type::GLOBAL_PTR, Type::GLOBAL_PTR, Type::LOCAL_PTR, Type::PRIVATE_PTR, Type::GLOBAL_PTR];

/// A function that later ones may call.
pub(super) struct Callee {
    seed: u64,
    function: Function,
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
    has_flat: bool,
) -> Result<Callee> {
    let mut dice = Dice(routine.seed);
    let params: Vec<Kind> = routine.variables.iter().map(|&seed| Kind::any(&mut Dice(seed))).collect();
    let (name, result) = (format!("f{}", callees.len()), Kind::any(&mut dice));
    let mut f =
        module.function(&name, PLACES.into_iter().chain(params.iter().map(|kind| kind.ty())), result.ty());
    let [input, global, lds, stack, counters] = std::array::from_fn(|at| f.param(at));
    let mut body = Body::new(f, Places { input, own: [global, lds, stack], counters }, callees, has_flat);
    for (at, (&seed, &kind)) in routine.variables.iter().zip(&params).enumerate() {
        let value = body.f.param(PLACES.len() + at);
        body.declare(seed, kind, value);
    }
    body.run(routine);

    let mut sum = body.constant(result.as_int());
    for variable in body.variables.clone() {
        let value = body.f.get(variable.handle);
        let term = body.convert(value, variable.kind, result.as_int());
        sum = body.f.add(sum, term);
    }
    let value = body.convert(sum, result.as_int(), result);
    body.f.ret(value);
    Ok(Callee { seed: routine.seed, converges: body.converges, function: body.f.finish()?, params, result })
}

impl Body<'_, '_> {
    pub(super) fn call(&mut self) {
        let allowed = self.callees.iter().filter(|callee| self.may_converge || !callee.converges);
        let Some(callee) = self.dice.elect(allowed.map(|callee| (callee.seed, callee))) else { return };
        self.converges |= callee.converges;
        let Places { input, own: [global, lds, stack], counters } = self.places;
        let mut arguments: Vec<Value> = vec![input, global, lds, stack, counters];
        self.depth = 2;
        arguments.extend(callee.params.iter().map(|&kind| self.value(kind)));
        self.depth = 0;
        let result = self.f.call(callee.function, &arguments);
        self.keep(result, callee.result);
    }
}
