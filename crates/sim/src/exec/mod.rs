//! What instructions do to registers and memory.

mod access;
mod address;
mod arithmetic;
mod atomic;
mod buffer;
mod control;
mod field;
mod formatted;
mod graphics;
mod image;
mod lanes;
mod matrix;
mod plan;
mod relative;

use std::ops::Range;

use wavelift_isa::{Flags, Format, Inst, Reg, Role, Target};

use self::access::Access;
use self::arithmetic::Results;
pub(crate) use self::control::{DEALLOCATE_VGPRS, immediate};
pub(crate) use self::graphics::Attributes;
pub(crate) use self::image::with_shape;
use self::matrix::Product;
use self::plan::Plan;
pub(crate) use self::relative::resolve;
use crate::check::Handover;
use crate::error::{Checked, FaultKind};
use crate::memory::{Global, Tracked};
use crate::wave::Wave;

/// Everything that an instruction can reach outside its own wave.
pub(crate) struct Machine<'a> {
    pub target: Target,
    pub pedantic: bool,
    pub global: Global<'a>,
    /// The LDS of the workgroup that is running.
    pub lds: Tracked,
    pub handover: Handover,
    pub attributes: Attributes,
    /// How often the wave that is furthest ahead has signalled the barrier.
    pub most_barrier_signals: u64,
    /// The number of instructions executed.
    pub clock: u64,
    /// Room for the two halves of a dual issue.
    results: Box<[Results; 2]>,
}

impl<'a> Machine<'a> {
    pub fn new(target: Target, pedantic: bool, global: Global<'a>) -> Self {
        let (lds, handover, attributes, results) = Default::default();
        Self {
            target,
            pedantic,
            global,
            lds,
            handover,
            attributes,
            most_barrier_signals: 0,
            clock: 0,
            results,
        }
    }
}

/// The memories other than global that some lane of an access went to.
#[derive(Default)]
pub(crate) struct Reached {
    pub lds: bool,
    pub lds_stores: Vec<Range<u64>>,
    pub scratch: bool,
}

/// The meaning of an instruction, worked out once.
pub(crate) enum Action {
    /// One ALU operation, or the two of a dual issue.
    Arithmetic(Vec<Plan>),
    Access(Access),
    /// An access to an image or a formatted buffer.
    Converting(fn(&mut Machine<'_>, &mut Wave, &Inst) -> Checked, Inst),
    Product(Product),
    Exchange(lanes::Exchange, Inst),
    Control(control::Control, Inst),
}

impl Action {
    /// The action of one instruction, or of the two halves of a dual issue.
    pub fn new(insts: &[Inst], target: &Target) -> Checked<Self> {
        let inst = &insts[0];
        let action = if let Some(control) = control::find(inst.opcode).or_else(|| graphics::find(inst.opcode))
        {
            Some(Self::Control(control, *inst))
        } else if let Some(exchange) = lanes::find(inst.opcode) {
            Some(Self::Exchange(exchange, *inst))
        } else if inst.info().flags.intersects(Flags::WMMA | Flags::MFMA) {
            Product::new(inst, target).map(Self::Product)
        } else if inst.info().format == Format::Image {
            Some(Self::Converting(image::run, *inst))
        } else if inst.info().has(Flags::FORMATTED) {
            Some(Self::Converting(formatted::run, *inst))
        } else if inst.info().memory_kind().is_some() {
            Access::new(inst, target).map(Self::Access)
        } else {
            insts.iter().map(|inst| Plan::new(inst, target)).collect::<Option<_>>().map(Self::Arithmetic)
        };
        action.ok_or_else(|| FaultKind::Unsupported.because("the emulator does not model it"))
    }

    pub fn run(&self, machine: &mut Machine<'_>, wave: &mut Wave) -> Checked<Reached> {
        match self {
            Self::Arithmetic(plans) => {
                plans
                    .iter()
                    .zip(&mut *machine.results)
                    .try_for_each(|(plan, results)| plan.compute(wave, results))?;
                plans.iter().zip(&*machine.results).for_each(|(plan, results)| plan.commit(wave, results));
            }
            Self::Access(access) => return access.run(machine, wave),
            Self::Converting(access, inst) => access(machine, wave, inst)?,
            Self::Product(product) => product.run(wave)?,
            Self::Exchange(exchange, inst) => exchange(wave, inst, &machine.target),
            Self::Control(control, inst) => control(machine, wave, inst)?,
        }
        Ok(Reached::default())
    }
}

/// An operand that the encoding allows only registers for.
fn register(inst: &Inst, role: Role) -> Reg {
    inst.operand(role).reg().unwrap_or(Reg::NULL)
}
