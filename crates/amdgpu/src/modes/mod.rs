//! Decides which lanes run each instruction, where that is not just a matter of control flow.
//!
//! - What feeds `strict.wwm` or `strict.wqm` runs in inactive lanes too. [`strict`] marks those instructions,
//!   and gives them whole-wave registers. EXEC is switched around them once registers are assigned.
//! - Derivatives need helper lanes, which fill up each quad. They are switched on at the entry, and from then
//!   on are lanes like any other: [`plan`] finds what they must branch around and where they can leave, and
//!   [`helpers`] makes those branches. So EXEC lowering and the allocator need to know nothing of them.
//! - A lane that is killed leaves in the same way.
//!
//! The pass runs just before EXEC is made explicit, and edits only through an [`Editor`].

mod demands;
mod helpers;
mod horizon;
mod initial;
mod marks;
mod plan;
mod strict;

use wavelift_ir::{self as ir, CallConv, Error, Result};
use wavelift_isa::{ExportTarget, Format, Opcode as Isa};
use wavelift_mir::{
    Bank, Block, Editor, Function, Inst, LiveIntervals, LoopRanges, Modifiers, Opcode, Operand, Place,
};

pub(crate) use self::demands::mark_strict_sources;
use self::plan::Planner;
use self::strict::StrictModes;
use crate::machine::Amdgpu;
use crate::operands::real_opcode;
use crate::pseudo::Pseudo;
use crate::touch::takes_derivatives;

/// The pass and its reusable memory.
#[derive(Default)]
pub struct WaveModes {
    intervals: LiveIntervals,
    loops: LoopRanges,
    strict: StrictModes,
    planner: Planner,
}

/// The function that is being compiled, as far as its modes go.
#[derive(Clone, Copy)]
pub(crate) struct Shader<'a> {
    pub machine: &'a Amdgpu,
    pub source: &'a ir::Function,
}

impl Shader<'_> {
    fn is_pixel_shader(self) -> bool {
        self.source.call_conv == CallConv::Pixel
    }

    /// Whether it is a kernel with no mark of a mode. This is quick to tell, and true of most code.
    fn is_plain_kernel(self, function: &Function) -> bool {
        let is_mark = |opcode| matches!(opcode, Opcode::Target(opcode) if Pseudo::MODES.contains(&opcode));
        self.source.call_conv == CallConv::Kernel && !function.opcodes().any(is_mark)
    }

    /// Elsewhere the inactive lanes hold a caller's values.
    fn may_have_helpers(self) -> bool {
        self.source.call_conv.is_entry()
    }

    /// Whether it returns its results in the helper lanes too, as the prolog of a pixel shader does.
    fn returns_whole_quads(self) -> bool {
        self.is_pixel_shader() && self.source.attributes.get("amdgpu-ps-wqm-outputs").is_some()
    }

    fn takes_derivatives(self, function: &Function, inst: Inst) -> bool {
        self.is_pixel_shader() && takes_derivatives(function, inst)
    }
}

impl WaveModes {
    /// Replaces the marks of the modes in `function`, which was selected from `source`.
    ///
    /// With `verify`, the intervals are compared with a fresh computation after each step.
    pub fn run(
        &mut self,
        function: &mut Function,
        machine: &Amdgpu,
        source: &ir::Function,
        verify: bool,
    ) -> Result<()> {
        let shader = Shader { machine, source };
        if shader.is_plain_kernel(function) {
            return Ok(());
        }
        let has_mode = |&inst: &Inst| {
            pseudo(function, inst).is_some_and(Pseudo::is_mode)
                || source.call_conv != CallConv::Kernel
                    && (loads_parameter(function, inst) || exports_blend_source(function, inst))
                || shader.takes_derivatives(function, inst)
        };
        if !shader.returns_whole_quads()
            && !function.blocks.values().flat_map(|block| &block.insts).any(has_mode)
        {
            return Ok(());
        }
        self.switch_modes(function, shader, verify)
    }

    #[inline(never)]
    fn switch_modes(&mut self, function: &mut Function, shader: Shader, verify: bool) -> Result<()> {
        let machine = shader.machine;
        let check = |editor: &mut Editor| {
            if !verify {
                return Ok(());
            }
            let (function, intervals) = editor.intervals();
            intervals.verify(function, machine).map_err(|error| Error::internal(error.to_string()))
        };
        self.loops.compute(function);
        let editor = &mut Editor::new(function, machine, &mut self.intervals);
        let entry_start = initial::hoist(editor, machine);
        self.strict.run(editor, shader, &self.loops)?;
        check(editor)?;
        let plan = self.planner.plan(editor, shader, &self.loops)?;
        let live = helpers::apply(editor, shader, plan, entry_start);
        check(editor)?;
        marks::replace(editor, machine, live);
        check(editor)
    }
}

impl Pseudo {
    /// The marks that this pass replaces.
    const MODES: std::ops::RangeInclusive<u16> = Self::WQM as u16..=Self::INIT_EXEC_FROM_INPUT as u16;

    fn is_mode(self) -> bool {
        Self::MODES.contains(&(self as u16))
    }

    /// Whether it is a mark that has a result.
    pub(crate) fn marks_value(self) -> bool {
        (Self::WQM as u16..=Self::LIVE_MASK as u16).contains(&(self as u16))
    }
}

fn pseudo(function: &Function, inst: Inst) -> Option<Pseudo> {
    if let Opcode::Target(opcode) = function[inst].opcode { Pseudo::from_index(opcode) } else { None }
}

/// From gfx11 on, three lanes of a quad each load one parameter of an attribute for all four.
fn loads_parameter(function: &Function, inst: Inst) -> bool {
    real_opcode(function, inst).is_some_and(|opcode| opcode.info().format == Format::LdsDirect)
}

/// The two sources of dual-source blending are exported with their values exchanged between neighbouring lanes.
fn exports_blend_source(function: &Function, inst: Inst) -> bool {
    let first = u64::from(ExportTarget::DUAL_SOURCE0.0);
    real_opcode(function, inst) == Some(Isa::EXP)
        && function.uses(inst)[0].as_imm().is_some_and(|target| target == first || target == first + 1)
}

/// Inserts instructions one after another.
struct Cursor<'a, 'f> {
    editor: &'a mut Editor<'f>,
    place: Place,
}

impl<'a, 'f> Cursor<'a, 'f> {
    fn before_terminator(editor: &'a mut Editor<'f>, block: Block) -> Self {
        let place = (block, editor.function().blocks[block].insts.len() - 1);
        Cursor { editor, place }
    }

    fn push(&mut self, opcode: Opcode, defs: &[Operand], uses: &[Operand]) -> Inst {
        let inst = self.editor.insert(self.place, opcode, Modifiers::default(), defs, uses);
        self.place.1 += 1;
        inst
    }

    /// The lane mask that a new instruction gives.
    fn mask(&mut self, machine: &Amdgpu, opcode: Opcode, uses: &[Operand]) -> Operand {
        let result = self.editor.add_reg(Bank::Mask, machine.mask_size()).into();
        self.push(opcode, &[result], uses);
        result
    }
}
