//! The 64 bytes from which the hardware launches a kernel, as one list of fields.

use wavelift_isa::{Features, Target};

use crate::{InitialSgprs, Input, Kernel};

/// The size and alignment of a descriptor.
pub(crate) const BYTES: usize = 64;
/// Where a descriptor holds the 64-bit distance from itself to the code.
pub(crate) const ENTRY_OFFSET: u64 = 16;
/// What a descriptor's name adds to its kernel's.
pub(crate) const SUFFIX: &str = ".kd";

/// The first bits of the descriptor's registers.
const RSRC3: usize = 44 * 8;
const RSRC1: usize = 48 * 8;
const RSRC2: usize = 52 * 8;
const PROPERTIES: usize = 56 * 8;

/// How a value gets into the descriptor.
#[derive(Clone, Copy)]
enum Field {
    /// The directive `.amdhsa_NAME` puts it at this bit.
    Plain(&'static str, usize),
    /// The assembler derives other fields from this directive.
    Directive(&'static str),
    /// It is derived, and goes at this bit.
    Derived(usize),
}

/// Visits each field that `target` has, with its value. Fields that are always zero are left out.
fn fields(target: &Target, kernel: &Kernel, code_bytes: u64, mut visit: impl FnMut(Field, u32)) {
    use Field::*;
    use Input::*;
    const ALL: Features = Features::empty();
    const RDNA: Features = Features::GFX10_PLUS;
    const SET_UP: Features = Features::BUFFER_SCRATCH;

    let mut row = |requires: Features, field: Field, value: u32| {
        if target.has(requires) {
            visit(field, value);
        }
    };
    let input = |input| u32::from(kernel.inputs.contains(input));
    let blocks = |count: u32, granule: u32| count.max(1).div_ceil(granule) - 1;
    let (mode, registers) = (kernel.float_mode, kernel.named(target));
    let vgprs = kernel.total_vgprs(target);
    let user_sgprs = InitialSgprs::new(target, kernel.inputs).user_count();
    let most_lines = if target.has(Features::GFX12_PLUS) { 255 } else { 63 };
    let prefetched_lines = code_bytes.div_ceil(128).min(most_lines) as u32;

    row(ALL, Plain("group_segment_fixed_size", 0), kernel.lds_bytes);
    row(ALL, Plain("private_segment_fixed_size", 32), kernel.scratch_bytes);
    row(ALL, Plain("kernarg_size", 64), kernel.kernarg_bytes);

    row(ALL, Plain("user_sgpr_count", RSRC2 + 1), user_sgprs);
    row(SET_UP, Plain("user_sgpr_private_segment_buffer", PROPERTIES), input(PrivateSegmentBuffer));
    row(ALL, Plain("user_sgpr_dispatch_ptr", PROPERTIES + 1), input(DispatchPtr));
    row(ALL, Plain("user_sgpr_queue_ptr", PROPERTIES + 2), input(QueuePtr));
    row(ALL, Plain("user_sgpr_kernarg_segment_ptr", PROPERTIES + 3), input(KernargSegmentPtr));
    row(ALL, Plain("user_sgpr_dispatch_id", PROPERTIES + 4), input(DispatchId));
    row(SET_UP, Plain("user_sgpr_flat_scratch_init", PROPERTIES + 5), input(FlatScratchInit));
    row(ALL, Plain("user_sgpr_private_segment_size", PROPERTIES + 6), input(PrivateSegmentSize));
    row(RDNA, Plain("wavefront_size32", PROPERTIES + 10), (!target.is_wave64()).into());
    row(ALL, Plain("uses_dynamic_stack", PROPERTIES + 11), kernel.dynamic_stack.into());

    row(
        SET_UP,
        Plain("system_sgpr_private_segment_wavefront_offset", RSRC2),
        input(PrivateSegmentWaveOffset),
    );
    row(Features::ARCHITECTED_SCRATCH, Plain("enable_private_segment", RSRC2), kernel.uses_scratch().into());
    row(ALL, Plain("system_sgpr_workgroup_id_x", RSRC2 + 7), input(WorkgroupIdX));
    row(ALL, Plain("system_sgpr_workgroup_id_y", RSRC2 + 8), input(WorkgroupIdY));
    row(ALL, Plain("system_sgpr_workgroup_id_z", RSRC2 + 9), input(WorkgroupIdZ));
    row(ALL, Plain("system_vgpr_workitem_id", RSRC2 + 11), kernel.last_workitem_axis.into());

    row(ALL, Directive("next_free_vgpr"), vgprs);
    row(ALL, Derived(RSRC1), blocks(vgprs, target.vgpr_encoding_granule()));
    row(Features::CDNA2_PLUS, Directive("accum_offset"), registers.accum_offset());
    row(Features::CDNA2_PLUS, Derived(RSRC3), blocks(registers.accum_offset(), 4));
    row(ALL, Directive("next_free_sgpr"), registers.sgprs);
    row(ALL, Directive("reserve_vcc"), registers.vcc.into());
    row(Features::GFX7_PLUS | SET_UP, Directive("reserve_flat_scratch"), registers.flat_scratch.into());
    // gfx6 has no FLAT_SCRATCH, but LLVM's assembler counts it there and has no directive to say otherwise.
    let with_flat_scratch = registers.sgprs + target.extra_sgprs(true, true);
    let sgprs =
        if target.has(Features::BEFORE_GFX7) { with_flat_scratch } else { kernel.total_sgprs(target) };
    let sgpr_blocks = blocks(sgprs, target.sgpr_encoding_granule());
    row(Features::BEFORE_GFX10, Derived(RSRC1 + 6), sgpr_blocks);

    row(ALL, Plain("float_denorm_mode_32", RSRC1 + 16), mode.denormals_32 as u32);
    row(ALL, Plain("float_denorm_mode_16_64", RSRC1 + 18), mode.denormals_16_64 as u32);
    row(Features::BEFORE_GFX12, Plain("dx10_clamp", RSRC1 + 21), mode.dx10_clamp.into());
    row(Features::BEFORE_GFX12, Plain("ieee_mode", RSRC1 + 23), mode.ieee.into());
    row(RDNA, Plain("workgroup_processor_mode", RSRC1 + 29), (!target.cu_mode()).into());
    row(RDNA, Plain("memory_ordered", RSRC1 + 30), 1);
    row(RDNA, Plain("forward_progress", RSRC1 + 31), 1);
    row(Features::GFX11_PLUS, Plain("inst_pref_size", RSRC3 + 4), prefetched_lines);
}

/// The descriptor, with its entry offset left for a relocation.
pub(crate) fn encode(target: &Target, kernel: &Kernel, code_bytes: u64) -> impl Iterator<Item = u8> {
    let mut words = [0u32; BYTES / 4];
    fields(target, kernel, code_bytes, |field, value| {
        if let Field::Plain(_, bit) | Field::Derived(bit) = field {
            words[bit / 32] |= value << (bit % 32);
        }
    });
    words.into_iter().flat_map(u32::to_le_bytes)
}

/// Visits the name and value of each `.amdhsa_` directive that makes the same descriptor.
pub(crate) fn directives(
    target: &Target,
    kernel: &Kernel,
    code_bytes: u64,
    mut visit: impl FnMut(&str, u32),
) {
    fields(target, kernel, code_bytes, |field, value| {
        if let Field::Plain(name, _) | Field::Directive(name) = field {
            visit(name, value);
        }
    });
}

impl Kernel {
    pub(crate) const fn uses_scratch(&self) -> bool {
        self.scratch_bytes > 0 || self.dynamic_stack
    }
}
