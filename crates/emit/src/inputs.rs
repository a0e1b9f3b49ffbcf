//! The values that a kernel finds in SGPRs when it starts.

use wavelift_isa::{Features, Reg, Target};

/// A value that can arrive in SGPRs, in the order in which they are packed from s0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Input {
    /// The buffer descriptor of scratch memory. Not with architected scratch.
    PrivateSegmentBuffer,
    /// The address of the dispatch packet.
    DispatchPtr,
    /// The address of the queue.
    QueuePtr,
    /// The address of the arguments.
    KernargSegmentPtr,
    /// The number of the dispatch.
    DispatchId,
    /// What FLAT_SCRATCH is set up from. Not with architected scratch.
    FlatScratchInit,
    /// The bytes of scratch for each lane.
    PrivateSegmentSize,
    /// The workgroup's index along x. On gfx12 it arrives in ttmp9, and must still be asked for.
    WorkgroupIdX,
    /// The same along y, on gfx12 in the low half of ttmp7.
    WorkgroupIdY,
    /// The same along z, on gfx12 in the high half of ttmp7.
    WorkgroupIdZ,
    /// The wave's offset in scratch memory. Not with architected scratch.
    PrivateSegmentWaveOffset,
}

impl Input {
    /// Every input, in order.
    pub const ALL: [Self; 11] = [
        Self::PrivateSegmentBuffer,
        Self::DispatchPtr,
        Self::QueuePtr,
        Self::KernargSegmentPtr,
        Self::DispatchId,
        Self::FlatScratchInit,
        Self::PrivateSegmentSize,
        Self::WorkgroupIdX,
        Self::WorkgroupIdY,
        Self::WorkgroupIdZ,
        Self::PrivateSegmentWaveOffset,
    ];

    /// The SGPRs that it takes on `target`: 0 if it arrives elsewhere or does not exist.
    pub(crate) const fn dwords(self, target: &Target) -> u8 {
        use Input::*;
        match self {
            PrivateSegmentBuffer | FlatScratchInit | PrivateSegmentWaveOffset
                if target.has(Features::ARCHITECTED_SCRATCH) =>
            {
                0
            }
            WorkgroupIdX | WorkgroupIdY | WorkgroupIdZ if target.has(Features::ARCHITECTED_SGPRS) => 0,
            PrivateSegmentBuffer => 4,
            DispatchPtr | QueuePtr | KernargSegmentPtr | DispatchId | FlatScratchInit => 2,
            PrivateSegmentSize | WorkgroupIdX | WorkgroupIdY | WorkgroupIdZ | PrivateSegmentWaveOffset => 1,
        }
    }
}

/// A set of [`Input`]s.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Inputs(u16);

impl Inputs {
    /// Adds `input`.
    pub fn insert(&mut self, input: Input) {
        self.0 |= 1 << input as u16;
    }

    /// Whether `input` is in the set.
    pub const fn contains(self, input: Input) -> bool {
        self.0 >> input as u16 & 1 != 0
    }
}

impl FromIterator<Input> for Inputs {
    fn from_iter<I: IntoIterator<Item = Input>>(inputs: I) -> Self {
        let mut set = Self::default();
        inputs.into_iter().for_each(|input| set.insert(input));
        set
    }
}

/// Which SGPRs hold which inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InitialSgprs {
    registers: [Option<Reg>; Input::ALL.len()],
    user_count: u8,
    count: u8,
}

impl InitialSgprs {
    /// The layout of `inputs` on `target`.
    pub fn new(target: &Target, inputs: Inputs) -> Self {
        let dwords = |input: Input| if inputs.contains(input) { input.dwords(target) } else { 0 };
        let (user, system) = Input::ALL.split_at(Input::WorkgroupIdX as usize);
        let mut registers = [None; Input::ALL.len()];
        let mut place = |group: &[Input], mut next: u8| {
            for &input in group.iter().filter(|&&input| dwords(input) > 0) {
                registers[input as usize] = Some(Reg::sgpr(next.into(), dwords(input)));
                next += dwords(input);
            }
            next
        };
        let mut user_count = place(user, 0);
        if target.has(Features::USER_SGPR_INIT_16_BUG.union(Features::WAVE32)) {
            user_count = user_count.max(16 - system.iter().copied().map(dwords).sum::<u8>());
        }
        let count = place(system, user_count);
        Self { registers, user_count, count }
    }

    /// The SGPRs of `input`, if it was asked for and arrives in SGPRs.
    pub const fn get(&self, input: Input) -> Option<Reg> {
        self.registers[input as usize]
    }

    /// The number of user SGPRs, padding included.
    pub const fn user_count(&self) -> u32 {
        self.user_count as u32
    }

    /// The number of SGPRs that the hardware writes.
    pub const fn count(&self) -> u32 {
        self.count as u32
    }
}
