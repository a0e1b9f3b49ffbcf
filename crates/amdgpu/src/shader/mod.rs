//! Shaders and chain functions, whose parameters and results are plain runs of registers.

mod chain;
mod inputs;
mod scratch;

use smallvec::SmallVec;
use wavelift_emit::{self as emit, Definition, RegisterUse, Stage};
use wavelift_ir::{CallConv, Error, Intrinsic, Op as IrOp, Result, Type, TypeKind};
use wavelift_isa::{Code, Features, Inst, Opcode as Isa, Operand as IsaOperand, Reg};
use wavelift_mir::{self as mir, Bank, File, Function, Modifiers, Opcode, Operand, Phys, RegData, RegSet};
use wavelift_regalloc::Usage;

pub(crate) use self::chain::jump;
use self::inputs::Inputs;
pub(crate) use self::scratch::SCRATCH_SYMBOLS;
use self::scratch::{Exits, Scratch};
use crate::abi::{Builder, Context, Image, Implicit, Role, scalar};
use crate::frame::{Convention, Frame};
use crate::late::Entry;
use crate::lower::EXPORTING_PRIORITY;
use crate::machine::phys;

/// The SGPRs and the VGPRs that a shader can be given, or can leave to its epilog.
const MOST_SGPRS: u16 = 44;
const MOST_VGPRS: u16 = 136;

/// The return address and the stack's pointers, which are set up after the prologue.
const FRAME_SGPRS: std::ops::Range<u16> = 30..36;

pub(crate) struct Shader {
    /// `None` for a chain function.
    stage: Option<Stage>,
    inputs: Inputs,
    results: SmallVec<[Phys; 8]>,
    scratch: Scratch,
    exports: bool,
    /// With `init.whole.wave`, where the prologue leaves the lanes that were on.
    entry_lanes: Option<Reg>,
    /// Those lanes as a value, and the copy that reads them.
    entry_mask: Option<(Operand, mir::Inst)>,
}

fn stage_of(convention: CallConv) -> Option<Stage> {
    Some(match convention {
        CallConv::Compute => Stage::Compute,
        CallConv::Pixel => Stage::Pixel,
        CallConv::Vertex => Stage::Vertex,
        CallConv::Geometry => Stage::Geometry,
        CallConv::Hull => Stage::Hull,
        CallConv::Export => Stage::Export,
        CallConv::Local => Stage::Local,
        _ => return None,
    })
}

/// The registers in which the epilog finds the result.
fn result_registers(cx: &Context) -> Result<SmallVec<[Phys; 8]>> {
    let too_large =
        || Error::unsupported(format!("the result takes more than {MOST_SGPRS} SGPRs or {MOST_VGPRS} VGPRs"));
    let (mut registers, mut counts) = (SmallVec::new(), [0, 0]);
    if cx.source.result == Type::VOID {
        return Ok(registers);
    } else if cx.module.types.size(cx.source.result) > inputs::MOST_BYTES {
        return Err(too_large());
    }
    let packs = cx.machine.has(Features::GFX8_PLUS);
    cx.for_each_register(cx.source.result, |leaf, _| {
        // LLVM takes a `double`, and a pair of `bfloat`, for integers.
        let is_float = match leaf.kind() {
            TypeKind::BF16 => !leaf.is_vector() || !packs,
            kind => matches!(kind, TypeKind::F16 | TypeKind::F32),
        };
        let (file, index) =
            (if is_float { File::Vector } else { File::Scalar }, &mut counts[usize::from(is_float)]);
        registers.push(Phys { file, index: *index, size: 1 });
        *index += 1;
    });
    if counts[0] > MOST_SGPRS || counts[1] > MOST_VGPRS { Err(too_large()) } else { Ok(registers) }
}

impl Shader {
    pub fn new(cx: &Context) -> Result<Self> {
        let (source, stage) = (cx.source, stage_of(cx.source.call_conv));
        let (mut exits, mut exports, mut inits_whole_wave) = (Exits::default(), false, false);
        for &inst in source.blocks().flat_map(|block| source.insts(block)) {
            match source.op(inst) {
                IrOp::Intrinsic(Intrinsic::Chain) => exits.jumps = true,
                IrOp::Intrinsic(Intrinsic::InitWholeWave) => inits_whole_wave = true,
                IrOp::Intrinsic(Intrinsic::Export | Intrinsic::ExportPacked | Intrinsic::ExportRow) => {
                    exports = true
                }
                IrOp::Call(_) | IrOp::CallIndirect(_) if source.call_conv == CallConv::ChainPreserve => {
                    let message = "a function that preserves its VGPRs for the next in the chain cannot call";
                    return Err(source.locate(inst, Error::unsupported(message)));
                }
                IrOp::Call(_) | IrOp::CallIndirect(_) => exits.calls = true,
                _ => {}
            }
        }
        let (inputs, results) = (Inputs::new(cx, stage)?, result_registers(cx)?);
        let scalar_results = results.iter().filter(|register| register.file == File::Scalar).count() as u16;
        let scratch = Scratch::new(cx, stage, (inputs.sgprs, scalar_results), exits);
        let entry_lanes = inits_whole_wave.then(|| {
            let size = cx.machine.mask_size();
            let mut candidates = (scratch.read_sgprs.next_multiple_of(2)..).step_by(2);
            let is_free = |&first: &u16| {
                !FRAME_SGPRS.contains(&first) && !scratch.descriptor.overlaps(Reg::sgpr(first, 2))
            };
            Reg::sgpr(candidates.find(is_free).unwrap_or_default(), size)
        });
        Ok(Self { stage, inputs, results, scratch, exports, entry_lanes, entry_mask: None })
    }

    /// The lanes that were on before the prologue switched all of them on.
    fn entry_mask(&mut self, b: &mut Builder) -> Option<Operand> {
        let like = RegData { bank: Bank::Mask, size: self.entry_lanes?.dwords(), divergent: true };
        b.function.inits_whole_wave = true;
        Some(self.entry_mask.get_or_insert_with(|| b.entry_value(like)).0)
    }
}

impl Role for Shader {
    fn entry(&self) -> Entry {
        if self.stage.is_some() { Entry::Launched } else { Entry::Called }
    }

    fn convention(&self, cx: &Context) -> Convention {
        match cx.source.call_conv {
            CallConv::Chain => Convention::chained(RegSet::EMPTY),
            CallConv::ChainPreserve => Convention::chained(RegSet::of(File::Vector, chain::FIRST_VGPR..256)),
            _ => Convention { descriptor: phys(self.scratch.descriptor), ..Convention::launched() },
        }
    }

    fn parameter(
        &mut self,
        cx: &mut Context,
        b: &mut Builder,
        index: usize,
        dwords: &mut Vec<Operand>,
    ) -> Result<Image> {
        let registers = self.inputs.of_parameter(index).iter();
        dwords.extend(registers.map(|register| register.map_or(Operand::Undef, |it| cx.new_live_in(b, it))));
        Ok(Image::Registers)
    }

    fn ret(&mut self, cx: &mut Context, b: &mut Builder, result: &[Operand]) -> Result<()> {
        if cx.source.result == Type::VOID {
            b.push(Opcode::End, Modifiers::default(), &[], &[]);
            return Ok(());
        }
        let place = |(&value, register): (&Operand, &Phys)| {
            if register.file == File::Scalar { scalar(b, value) } else { value }
        };
        let values: SmallVec<[_; 8]> = result.iter().zip(&self.results).map(place).collect();
        let pins: SmallVec<[_; 8]> = self.results.iter().copied().map(Some).collect();
        cx.push_pinned(b, Opcode::Return, (&pins, &RegSet::EMPTY), &[], &values);
        Ok(())
    }

    fn input(&mut self, cx: &mut Context, b: &mut Builder, input: Implicit) -> Option<Operand> {
        self.scratch.is_flat |= input == Implicit::FlatScratch;
        let is_compute = matches!(self.stage, None | Some(Stage::Compute));
        let axis =
            input.workgroup_axis().filter(|_| is_compute && cx.machine.has(Features::ARCHITECTED_SGPRS))?;
        Some(cx.architected_workgroup_id(b, axis))
    }

    fn query(&mut self, cx: &mut Context, b: &mut Builder, intrinsic: Intrinsic) -> Option<Operand> {
        match intrinsic {
            Intrinsic::InitWholeWave => self.entry_mask(b),
            Intrinsic::ImplicitBufferPtr => self.inputs.implicit_buffer.map(|pair| cx.live_in(b, pair)),
            _ => None,
        }
    }

    fn place_inputs(&mut self, _: &Context, function: &mut Function) {
        if let Some(((_, copy), register)) = self.entry_mask.zip(self.entry_lanes) {
            function.uses_mut(copy)[0] = phys(register).into();
        }
    }

    fn prologue(&mut self, cx: &Context, frame: &Frame, code: &mut Code) -> Result<()> {
        let is_graphics = !matches!(self.stage, None | Some(Stage::Compute));
        code.has_epilog = cx.source.result != Type::VOID;
        if let Some(register) = self.entry_lanes {
            let opcode = if register.dwords() == 1 { Isa::S_OR_SAVEEXEC_B32 } else { Isa::S_OR_SAVEEXEC_B64 };
            let all = wavelift_isel::low_bits(cx.machine.target.lanes());
            code.push(Inst::new(opcode, &[register.into(), IsaOperand::Imm(all)]));
        }
        if is_graphics
            && (self.exports || !cx.callees.is_empty())
            && cx.machine.has(Features::EXPORT_PRIORITY_HAZARD)
        {
            code.push(Inst::new(Isa::S_SETPRIO, &[IsaOperand::Imm(EXPORTING_PRIORITY)]));
        }
        self.scratch.set_up(cx, frame.uses_scratch(), code)
    }

    fn describe(self: Box<Self>, cx: &Context, mut code: Code, usage: Usage) -> Definition {
        if code.insts().is_empty() {
            // Its symbol needs something to point at.
            code.push(Inst::new(Isa::S_NOP, &[IsaOperand::Imm(0)]));
        }
        let count = |file| self.results.iter().filter(|register| register.file == file).count() as u32;
        let registers = RegisterUse {
            sgprs: count(File::Scalar).max(self.scratch.given_sgprs.into()),
            vgprs: count(File::Vector).max(self.inputs.vgprs.into()).max(1),
            ..RegisterUse::default()
        };
        let shader = emit::Shader {
            stage: self.stage,
            registers,
            lds_bytes: cx.lds.bytes(),
            float_mode: cx.float_mode(),
            sgpr_spills: usage.scalar_spills,
            vgpr_spills: usage.vector_spills,
            user_sgprs: self.inputs.implicit_buffer.map_or(0, |pair| pair.dwords().into()),
            pixel_inputs: self.inputs.pixel,
            ..emit::Shader::default()
        };
        Definition::Shader(code, shader)
    }
}
