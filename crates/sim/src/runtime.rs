//! What the runtime prepares for a launch: the buffers, the arguments, the dispatch packet and the queue.

use wavelift_isa::Features;

use crate::error::LaunchError;
use crate::launch::Argument;
use crate::load::{Kernel, Parameter};
use crate::memory::{Contents, Global, IMAGE_BASE, MAX_REGIONS, PRIVATE_APERTURE, SHARED_APERTURE, Tracked};
use crate::value::Value;

/// The stack that each work-item is given when the kernel cannot tell its need.
const DYNAMIC_STACK_SIZE: u32 = 64 << 10;
/// More scratch memory than the hardware can give one work-item.
const MAX_PRIVATE_SIZE: u32 = 2 << 20;

/// The sizes of a launch, checked against the kernel.
#[derive(Clone, Copy)]
pub(crate) struct Shape {
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub dynamic_lds: u32,
    /// Static and dynamic LDS together.
    pub lds: u32,
    /// The scratch memory of one work-item.
    pub private_size: u32,
}

impl Shape {
    pub fn new(
        kernel: &Kernel,
        grid: [u32; 3],
        block: [u32; 3],
        dynamic_lds: u32,
    ) -> Result<Self, LaunchError> {
        let Kernel { metadata, descriptor, .. } = kernel;
        let refuse = |reason| Err(LaunchError::Shape(reason));
        if grid.contains(&0) || block.contains(&0) {
            return refuse("the grid and the block need a size of at least 1 on every axis".into());
        }
        if (0..3).any(|axis| grid[axis].checked_mul(block[axis]).is_none()) {
            return refuse("an axis of the grid has 2^32 or more work-items".into());
        }
        let most = metadata.max_workgroup_size.min(1024);
        if block.into_iter().fold(1, u32::saturating_mul) > most {
            return refuse(format!("a block of {block:?} exceeds the kernel's limit of {most} work-items"));
        }
        if let Some(required) =
            metadata.required_workgroup_size.as_ref().filter(|size| **size != block.map(u64::from))
        {
            return refuse(format!("the kernel requires a block of {required:?}"));
        }
        let (target, work_items) = (&descriptor.target, block.into_iter().product());
        let vgprs = descriptor.vgprs + if target.has(Features::CDNA2_PLUS) { descriptor.agprs } else { 0 };
        if target.waves_with_vgprs(vgprs) < target.waves_needed_for_workgroup(work_items) {
            return refuse(format!(
                "{work_items} work-items with {vgprs} VGPRs each do not fit on the processor"
            ));
        }
        let lds = dynamic_lds_start(kernel).saturating_add(dynamic_lds);
        let available = descriptor.target.lds_bytes();
        if lds > available {
            return refuse(format!("the launch needs {lds} bytes of LDS, and the processor has {available}"));
        }
        if descriptor.private_size > MAX_PRIVATE_SIZE {
            return refuse(format!(
                "no work-item can have {} bytes of scratch memory",
                descriptor.private_size
            ));
        }
        let stack = if descriptor.dynamic_stack { DYNAMIC_STACK_SIZE } else { 0 };
        let private_size =
            if descriptor.scratch_enabled { descriptor.private_size.next_multiple_of(4) + stack } else { 0 };
        Ok(Self { grid, block, dynamic_lds, lds, private_size })
    }

    pub fn work_items(&self) -> u32 {
        self.block.iter().product()
    }

    fn dimensions(&self) -> u32 {
        (1..3).rfind(|&axis| self.grid[axis] * self.block[axis] > 1).map_or(1, |axis| axis as u32 + 1)
    }
}

/// Dynamic LDS follows the static, aligned for every argument that points into it.
fn dynamic_lds_start(kernel: &Kernel) -> u32 {
    let alignment =
        kernel.metadata.parameters.iter().map(|parameter| parameter.pointee_align).max().unwrap_or(1);
    kernel.descriptor.group_size.checked_next_multiple_of(alignment).unwrap_or(u32::MAX)
}

/// The addresses that a kernel can ask for.
pub(crate) struct Pointers {
    pub kernarg: u64,
    pub packet: u64,
    pub queue: u64,
}

/// Maps the buffers and everything that describes the launch.
pub(crate) fn prepare<'a>(
    global: &mut Global<'a>,
    kernel: &Kernel,
    shape: &Shape,
    arguments: Vec<Argument<'a>>,
) -> Result<Pointers, LaunchError> {
    let queue = global.map("the queue", Contents::Constant(queue()));
    // Runtimes align the segment to 64 bytes, and compilers read past its end on the strength of that.
    let mut segment = Tracked::new(u64::from(kernel.metadata.kernarg_size).next_multiple_of(64));
    write_explicit(&mut segment, global, kernel, arguments)?;
    for parameter in &kernel.metadata.parameters {
        if let Some(value) = hidden_argument(&parameter.kind, shape, queue) {
            segment.write(parameter.offset.into(), parameter.size.min(8), Value::known(value));
        }
    }
    let kernarg = global.map("the kernel arguments", Contents::Constant(segment));
    let packet = global.map("the dispatch packet", Contents::Constant(packet(kernel, shape, kernarg)));
    Ok(Pointers { kernarg, packet, queue })
}

fn write_explicit<'a>(
    segment: &mut Tracked,
    global: &mut Global<'a>,
    kernel: &Kernel,
    arguments: Vec<Argument<'a>>,
) -> Result<(), LaunchError> {
    let parameters: Vec<&Parameter> =
        kernel.metadata.parameters.iter().filter(|it| !it.is_hidden()).collect();
    let (wanted, given) = (parameters.len(), arguments.len());
    let refuse = |reason| Err(LaunchError::Arguments(reason));
    if wanted != given {
        return refuse(format!("`{}` takes {wanted} arguments, not {given}", kernel.metadata.name));
    }
    if given > MAX_REGIONS {
        return refuse(format!("the emulator passes at most {MAX_REGIONS} arguments"));
    }
    for (index, (parameter, argument)) in parameters.into_iter().zip(arguments).enumerate() {
        let (what, mut bytes) = match argument {
            Argument::Value(bytes) => ("value", bytes),
            Argument::Buffer(bytes) => {
                let address =
                    global.map(format!("argument {index}"), Contents::Bytes { bytes, writable_from: 0 });
                ("buffer's address", address.to_le_bytes().into())
            }
        };
        if bytes.len() != parameter.size as usize {
            return refuse(format!(
                "argument {index} has {} bytes, but the {what} has {}",
                parameter.size,
                bytes.len()
            ));
        }
        if let ("dynamic_shared_pointer", Some(offset)) = (parameter.kind.as_str(), bytes.first_chunk_mut()) {
            *offset = u32::from_le_bytes(*offset).wrapping_add(dynamic_lds_start(kernel)).to_le_bytes();
        }
        segment.write_bytes(parameter.offset.into(), &bytes);
    }
    Ok(())
}

/// The value of a hidden argument. Those that the metadata does not list stay undefined.
fn hidden_argument(kind: &str, shape: &Shape, queue: u64) -> Option<u64> {
    let kind = kind.strip_prefix("hidden_")?;
    let along =
        |sizes: [u32; 3]| Some(sizes[["_x", "_y", "_z"].iter().position(|axis| kind.ends_with(axis))?]);
    let value = match kind {
        "none" => return None,
        "queue_ptr" => return Some(queue),
        "grid_dims" => shape.dimensions(),
        "dynamic_lds_size" => shape.dynamic_lds,
        "private_base" => PRIVATE_APERTURE,
        "shared_base" => SHARED_APERTURE,
        _ if kind.starts_with("block_count") => along(shape.grid)?,
        _ if kind.starts_with("group_size") => along(shape.block)?,
        // Remainders and global offsets are zero, and services such as printf are absent.
        _ => 0,
    };
    Some(value.into())
}

/// The HSA kernel dispatch packet.
fn packet(kernel: &Kernel, shape: &Shape, kernarg: u64) -> Tracked {
    const KERNEL_DISPATCH: u64 = 2;
    let mut packet = Tracked::new(64);
    let mut put = |offset: u64, size, value: u64| packet.write(offset, size, Value::known(value));
    put(0, 2, KERNEL_DISPATCH);
    put(2, 2, shape.dimensions().into());
    for (axis, (groups, size)) in (0..).zip(shape.grid.into_iter().zip(shape.block)) {
        put(4 + 2 * axis, 2, size.into());
        put(12 + 4 * axis, 4, (groups * size).into());
    }
    put(10, 2, 0);
    put(24, 4, shape.private_size.into());
    put(28, 4, shape.lds.into());
    put(32, 8, IMAGE_BASE + kernel.descriptor_address);
    put(40, 8, kernarg);
    put(48, 8, 0);
    put(56, 8, 0);
    packet
}

/// The queue, of which kernels read only the apertures.
fn queue() -> Tracked {
    let mut queue = Tracked::new(256);
    queue.write(0x40, 4, Value::known(SHARED_APERTURE.into()));
    queue.write(0x44, 4, Value::known(PRIVATE_APERTURE.into()));
    queue
}
