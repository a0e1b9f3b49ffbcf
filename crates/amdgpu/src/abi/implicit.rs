//! The values that a function can ask for without naming them among its parameters.

use wavelift_ir::{self as ir, Intrinsic};
use wavelift_isa::Reg;

/// An implicit input. It starts in a kernel, and each C function passes it on to the callees that need it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Implicit {
    DispatchPtr,
    QueuePtr,
    /// The address of the hidden kernel arguments.
    HiddenArguments,
    DispatchId,
    WorkgroupIdX,
    WorkgroupIdY,
    WorkgroupIdZ,
    /// The address of the LDS that the launch adds. It takes the register in which LLVM passes a kernel's number,
    /// which also means nothing outside its module.
    DynamicLds,
    WorkitemIdX,
    WorkitemIdY,
    WorkitemIdZ,
    /// Not a value: flat addresses must reach scratch memory.
    FlatScratch,
}

/// The VGPR in which a C function finds all three work-item ids.
pub(crate) const WORKITEM_IDS: Reg = Reg::vgpr(31, 1);

/// The bits of each work-item id where the three share a register.
pub(crate) const PACKED_ID_BITS: u32 = 10;

struct Row {
    input: Implicit,
    /// How errors name it.
    name: &'static str,
    intrinsic: Option<Intrinsic>,
    sgprs: Option<Reg>,
    /// A function that has all of these attributes does without it.
    declined_by: &'static [&'static str],
}

const fn row(
    input: Implicit,
    name: &'static str,
    intrinsic: Option<Intrinsic>,
    sgprs: Option<Reg>,
    declined_by: &'static [&'static str],
) -> Row {
    Row { input, name, intrinsic, sgprs, declined_by }
}

#[rustfmt::skip]
const ROWS: [Row; 12] = {
    use Implicit::*;
    use Intrinsic as I;
    [
        row(DispatchPtr,     "the dispatch packet",   Some(I::DispatchPtr),    Some(Reg::sgpr(4, 2)),  &["amdgpu-no-dispatch-ptr"]),
        row(QueuePtr,        "the queue",             Some(I::QueuePtr),       Some(Reg::sgpr(6, 2)),  &["amdgpu-no-queue-ptr"]),
        row(HiddenArguments, "the hidden arguments",  Some(I::ImplicitArgPtr), Some(Reg::sgpr(8, 2)),  &["amdgpu-no-implicitarg-ptr"]),
        row(DispatchId,      "the dispatch id",       Some(I::DispatchId),     Some(Reg::sgpr(10, 2)), &["amdgpu-no-dispatch-id"]),
        row(WorkgroupIdX,    "the workgroup id in x", Some(I::WorkgroupIdX),   Some(Reg::sgpr(12, 1)), &["amdgpu-no-workgroup-id-x", "amdgpu-no-cluster-id-x"]),
        row(WorkgroupIdY,    "the workgroup id in y", Some(I::WorkgroupIdY),   Some(Reg::sgpr(13, 1)), &["amdgpu-no-workgroup-id-y", "amdgpu-no-cluster-id-y"]),
        row(WorkgroupIdZ,    "the workgroup id in z", Some(I::WorkgroupIdZ),   Some(Reg::sgpr(14, 1)), &["amdgpu-no-workgroup-id-z", "amdgpu-no-cluster-id-z"]),
        row(DynamicLds,      "dynamic LDS",           Some(I::StaticLdsSize),  Some(Reg::sgpr(15, 1)), &["amdgpu-no-lds-kernel-id"]),
        row(WorkitemIdX,     "the work-item id in x", Some(I::WorkitemIdX),    None,                   &["amdgpu-no-workitem-id-x"]),
        row(WorkitemIdY,     "the work-item id in y", Some(I::WorkitemIdY),    None,                   &["amdgpu-no-workitem-id-y"]),
        row(WorkitemIdZ,     "the work-item id in z", Some(I::WorkitemIdZ),    None,                   &["amdgpu-no-workitem-id-z"]),
        row(FlatScratch,     "flat scratch",          None,                    None,                   &["amdgpu-no-flat-scratch-init"]),
    ]
};

impl Implicit {
    pub const WORKGROUP_IDS: [Self; 3] = [Self::WorkgroupIdX, Self::WorkgroupIdY, Self::WorkgroupIdZ];
    pub const WORKITEM_IDS: [Self; 3] = [Self::WorkitemIdX, Self::WorkitemIdY, Self::WorkitemIdZ];

    /// The input that an intrinsic gives.
    pub fn of(intrinsic: Intrinsic) -> Option<Self> {
        ROWS.iter().find(|row| row.intrinsic == Some(intrinsic)).map(|row| row.input)
    }

    /// The input in which code before gfx9 finds the apertures.
    pub fn with_apertures(module: &ir::Module) -> Self {
        if module.code_object_version == Some(4) { Self::QueuePtr } else { Self::HiddenArguments }
    }

    pub fn name(self) -> &'static str {
        ROWS[self as usize].name
    }

    /// The SGPRs that the C convention keeps for it.
    pub fn sgprs(self) -> Option<Reg> {
        ROWS[self as usize].sgprs
    }

    pub fn workgroup_axis(self) -> Option<usize> {
        Self::WORKGROUP_IDS.iter().position(|&id| id == self)
    }

    pub fn workitem_axis(self) -> Option<usize> {
        Self::WORKITEM_IDS.iter().position(|&id| id == self)
    }
}

/// A set of implicit inputs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Implicits(u16);

impl Implicits {
    pub const ALL: Self = Self((1 << ROWS.len()) - 1);

    /// Those that no attribute declines.
    pub fn allowed_by(attributes: &ir::Attributes) -> Self {
        let is_allowed = |row: &&Row| row.declined_by.iter().any(|name| attributes.get(name).is_none());
        ROWS.iter().filter(is_allowed).fold(Self::default(), |set, row| set.with(row.input))
    }

    #[must_use]
    pub fn with(self, input: Implicit) -> Self {
        Self(self.0 | 1 << input as u16)
    }

    pub fn contains(self, input: Implicit) -> bool {
        self.0 >> input as u16 & 1 != 0
    }

    pub fn iter(self) -> impl Iterator<Item = Implicit> {
        ROWS.iter().map(|row| row.input).filter(move |&input| self.contains(input))
    }
}

impl std::ops::BitOr for Implicits {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl std::ops::BitAnd for Implicits {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}
