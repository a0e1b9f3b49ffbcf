//! The table of intrinsics.

use super::BufferOp::{Atomic, CmpSwap, Load, LoadFormatted, LoadTyped, Store, StoreFormatted, StoreTyped};
use super::Family::{
    Control, Graphics, Lanes, Lds, Mfma, Modes, Other, RawBuffer, SparseMfma, SparseWmma, StructBuffer, Wmma,
};
use super::Shape::{Any, Anything, Bool, Descriptor, Immediate, Is, Pair};
use super::{Class, IntrinsicInfo, Properties, Shape};
use crate::RmwOp::{
    Add, And, FAdd, FMax, FMin, Or, SMax, SMin, Sub, UDecWrap, UIncWrap, UMax, UMin, USubCond, USubSat, Xchg,
    Xor,
};
use crate::Type;

const VOID: Shape = Is(Type::VOID);
const I1: Shape = Is(Type::I1);
const I16: Shape = Is(Type::I16);
const I32: Shape = Is(Type::I32);
const I64: Shape = Is(Type::I64);
const F16: Shape = Is(Type::F16);
const BF16: Shape = Is(Type::BF16);
const F32: Shape = Is(Type::F32);
const F64: Shape = Is(Type::F64);
const V2BF16: Shape = Is(Type::BF16.vector(2));
const V8BF16: Shape = Is(Type::BF16.vector(8));
const V16BF16: Shape = Is(Type::BF16.vector(16));
const V2F16: Shape = Is(Type::F16.vector(2));
const V4F16: Shape = Is(Type::F16.vector(4));
const V8F16: Shape = Is(Type::F16.vector(8));
const V16F16: Shape = Is(Type::F16.vector(16));
const V2F32: Shape = Is(Type::F32.vector(2));
const V4F32: Shape = Is(Type::F32.vector(4));
const V16F32: Shape = Is(Type::F32.vector(16));
const V32F32: Shape = Is(Type::F32.vector(32));
const V4F64: Shape = Is(Type::F64.vector(4));
const V2I16: Shape = Is(Type::I16.vector(2));
const V4I16: Shape = Is(Type::I16.vector(4));
const V8I16: Shape = Is(Type::I16.vector(8));
const V2I32: Shape = Is(Type::I32.vector(2));
const V4I32: Shape = Is(Type::I32.vector(4));
const V8I32: Shape = Is(Type::I32.vector(8));
const V16I32: Shape = Is(Type::I32.vector(16));
const V32I32: Shape = Is(Type::I32.vector(32));

const LDS: Shape = Is(Type::LOCAL_PTR);
const FLAG: Shape = Immediate(Type::I1);
const IMM: Shape = Immediate(Type::I32);
const IMM16: Shape = Immediate(Type::I16);
const WORD: Shape = Any(0, Class::Word);
const SINGLE: Shape = Any(0, Class::Single);
const INT: Shape = Any(0, Class::Int);
const FLOAT: Shape = Any(0, Class::Float);
const DATA: Shape = Any(0, Class::Primitive);
const EXPONENT: Shape = Any(1, Class::Int);
const INT_AB: Shape = Any(1, Class::Int);
const FLOAT_AB: Shape = Any(1, Class::Float);
const INT_B: Shape = Any(2, Class::Int);
const FLOAT_B: Shape = Any(2, Class::Float);
const INDEX: Shape = Any(3, Class::Int);

const PURE: Properties = Properties::SPECULATABLE;
const MATH: Properties = PURE.union(Properties::ELEMENTWISE);
const SYMMETRIC: Properties = MATH.union(Properties::COMMUTATIVE);
const LANE_ID: Properties = PURE.union(Properties::DIVERGENT);
const WAVE_INPUT: Properties = PURE.union(Properties::UNIFORM);
const BROADCAST: Properties = Properties::CONVERGENT.union(Properties::UNIFORM);
const EXCHANGE: Properties = Properties::CONVERGENT.union(Properties::DIVERGENT);
const MATRIX: Properties = EXCHANGE;
const LOAD: Properties = Properties::READS;
const STORE: Properties = Properties::WRITES;
const EFFECT: Properties = LOAD.union(STORE);
const ATOMIC: Properties = EFFECT.union(Properties::DIVERGENT);
const BARRIER: Properties = EFFECT.union(Properties::CONVERGENT);
const WAVE_STATE: Properties = EFFECT.union(Properties::UNIFORM);

/// A row is: variant, LLVM's name, `[arguments] -> result`, properties, and a family unless it is `Other`.
macro_rules! intrinsics {
    (@family) => { Other };
    (@family $family:expr) => { $family };
    ($($variant:ident $name:literal [$($param:expr),*] -> $result:expr, $properties:expr $(, $family:expr)?;)*) => {
        /// An operation that LLVM IR writes as a call to a function named `llvm.*`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(u16)]
        pub enum Intrinsic {
            $(#[doc = concat!("`llvm.", $name, "`.")] $variant,)*
        }

        impl Intrinsic {
            /// Every intrinsic.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The intrinsic whose [name](Self::name) is `name`.
            pub fn from_name(name: &str) -> Option<Self> {
                match name.strip_prefix("llvm.")? {
                    $($name => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }

        pub(super) static TABLE: &[IntrinsicInfo] = &[$(IntrinsicInfo {
            name: concat!("llvm.", $name),
            result: $result,
            params: &[$($param),*],
            properties: $properties,
            family: intrinsics!(@family $($family)?),
        }),*];
    };
}

intrinsics! {
    // Integers.
    SMin "smin" [INT, INT] -> INT, SYMMETRIC;
    SMax "smax" [INT, INT] -> INT, SYMMETRIC;
    UMin "umin" [INT, INT] -> INT, SYMMETRIC;
    UMax "umax" [INT, INT] -> INT, SYMMETRIC;
    SAddSat "sadd.sat" [INT, INT] -> INT, SYMMETRIC;
    UAddSat "uadd.sat" [INT, INT] -> INT, SYMMETRIC;
    SSubSat "ssub.sat" [INT, INT] -> INT, MATH;
    USubSat "usub.sat" [INT, INT] -> INT, MATH;
    SShlSat "sshl.sat" [INT, INT] -> INT, MATH;
    UShlSat "ushl.sat" [INT, INT] -> INT, MATH;
    SCmp "scmp" [INT_AB, INT_AB] -> INT, MATH;
    UCmp "ucmp" [INT_AB, INT_AB] -> INT, MATH;
    Abs "abs" [INT, FLAG] -> INT, MATH;
    Ctlz "ctlz" [INT, FLAG] -> INT, MATH;
    Cttz "cttz" [INT, FLAG] -> INT, MATH;
    Ctpop "ctpop" [INT] -> INT, MATH;
    Bswap "bswap" [INT] -> INT, MATH;
    BitReverse "bitreverse" [INT] -> INT, MATH;
    Fshl "fshl" [INT, INT, INT] -> INT, MATH;
    Fshr "fshr" [INT, INT, INT] -> INT, MATH;
    SAddWithOverflow "sadd.with.overflow" [INT, INT] -> Pair(&INT, &Bool), PURE;
    UAddWithOverflow "uadd.with.overflow" [INT, INT] -> Pair(&INT, &Bool), PURE;
    SSubWithOverflow "ssub.with.overflow" [INT, INT] -> Pair(&INT, &Bool), PURE;
    USubWithOverflow "usub.with.overflow" [INT, INT] -> Pair(&INT, &Bool), PURE;
    SMulWithOverflow "smul.with.overflow" [INT, INT] -> Pair(&INT, &Bool), PURE;
    UMulWithOverflow "umul.with.overflow" [INT, INT] -> Pair(&INT, &Bool), PURE;
    PtrMask "ptrmask" [DATA, INT_AB] -> DATA, PURE;

    // Floats.
    FAbs "fabs" [FLOAT] -> FLOAT, MATH;
    Floor "floor" [FLOAT] -> FLOAT, MATH;
    Ceil "ceil" [FLOAT] -> FLOAT, MATH;
    Trunc "trunc" [FLOAT] -> FLOAT, MATH;
    Rint "rint" [FLOAT] -> FLOAT, MATH;
    NearbyInt "nearbyint" [FLOAT] -> FLOAT, MATH;
    Round "round" [FLOAT] -> FLOAT, MATH;
    RoundEven "roundeven" [FLOAT] -> FLOAT, MATH;
    Sqrt "sqrt" [FLOAT] -> FLOAT, MATH;
    Exp2 "exp2" [FLOAT] -> FLOAT, MATH;
    Log2 "log2" [FLOAT] -> FLOAT, MATH;
    Exp "exp" [FLOAT] -> FLOAT, MATH;
    Log "log" [FLOAT] -> FLOAT, MATH;
    Exp10 "exp10" [FLOAT] -> FLOAT, MATH;
    Log10 "log10" [FLOAT] -> FLOAT, MATH;
    Sin "sin" [FLOAT] -> FLOAT, MATH;
    Cos "cos" [FLOAT] -> FLOAT, MATH;
    Pow "pow" [FLOAT, FLOAT] -> FLOAT, MATH;
    Powi "powi" [FLOAT, EXPONENT] -> FLOAT, PURE;
    Canonicalize "canonicalize" [FLOAT] -> FLOAT, MATH;
    ArithmeticFence "arithmetic.fence" [FLOAT] -> FLOAT, PURE;
    CopySign "copysign" [FLOAT, FLOAT] -> FLOAT, MATH;
    MinNum "minnum" [FLOAT, FLOAT] -> FLOAT, SYMMETRIC;
    MaxNum "maxnum" [FLOAT, FLOAT] -> FLOAT, SYMMETRIC;
    Minimum "minimum" [FLOAT, FLOAT] -> FLOAT, SYMMETRIC;
    Maximum "maximum" [FLOAT, FLOAT] -> FLOAT, SYMMETRIC;
    MinimumNum "minimumnum" [FLOAT, FLOAT] -> FLOAT, SYMMETRIC;
    MaximumNum "maximumnum" [FLOAT, FLOAT] -> FLOAT, SYMMETRIC;
    Fma "fma" [FLOAT, FLOAT, FLOAT] -> FLOAT, SYMMETRIC;
    FMulAdd "fmuladd" [FLOAT, FLOAT, FLOAT] -> FLOAT, SYMMETRIC;
    Ldexp "ldexp" [FLOAT, EXPONENT] -> FLOAT, MATH;
    Frexp "frexp" [FLOAT] -> Pair(&FLOAT, &EXPONENT), PURE;
    IsFpClass "is.fpclass" [FLOAT, IMM] -> Bool, MATH;
    FpToSiSat "fptosi.sat" [FLOAT_AB] -> INT, MATH;
    FpToUiSat "fptoui.sat" [FLOAT_AB] -> INT, MATH;

    // The hardware's approximations. Its logarithm is to base 2, and its angles are in whole turns.
    AmdgcnRcp "amdgcn.rcp" [FLOAT] -> FLOAT, PURE;
    AmdgcnRsq "amdgcn.rsq" [FLOAT] -> FLOAT, PURE;
    AmdgcnSqrt "amdgcn.sqrt" [FLOAT] -> FLOAT, PURE;
    AmdgcnExp2 "amdgcn.exp2" [FLOAT] -> FLOAT, PURE;
    AmdgcnLog "amdgcn.log" [FLOAT] -> FLOAT, PURE;
    AmdgcnFract "amdgcn.fract" [FLOAT] -> FLOAT, PURE;
    AmdgcnSin "amdgcn.sin" [FLOAT] -> FLOAT, PURE;
    AmdgcnCos "amdgcn.cos" [FLOAT] -> FLOAT, PURE;
    RsqClamp "amdgcn.rsq.clamp" [FLOAT] -> FLOAT, PURE;
    LogClamp "amdgcn.log.clamp" [SINGLE] -> SINGLE, PURE;
    RcpLegacy "amdgcn.rcp.legacy" [F32] -> F32, PURE;
    RsqLegacy "amdgcn.rsq.legacy" [F32] -> F32, PURE;
    FDivFast "amdgcn.fdiv.fast" [F32, F32] -> F32, PURE;

    // Single float instructions. In a legacy product, zero times anything is zero.
    DivScale "amdgcn.div.scale" [FLOAT, FLOAT, FLAG] -> Pair(&FLOAT, &I1), PURE;
    DivFmas "amdgcn.div.fmas" [FLOAT, FLOAT, FLOAT, I1] -> FLOAT, PURE;
    DivFixup "amdgcn.div.fixup" [FLOAT, FLOAT, FLOAT] -> FLOAT, PURE;
    TrigPreop "amdgcn.trig.preop" [FLOAT, I32] -> FLOAT, PURE;
    FrexpMant "amdgcn.frexp.mant" [FLOAT] -> FLOAT, PURE;
    FrexpExp "amdgcn.frexp.exp" [FLOAT_AB] -> INT, PURE;
    AmdgcnClass "amdgcn.class" [FLOAT, I32] -> Bool, PURE;
    FMed3 "amdgcn.fmed3" [FLOAT, FLOAT, FLOAT] -> FLOAT, PURE;
    FMadFtz "amdgcn.fmad.ftz" [FLOAT, FLOAT, FLOAT] -> FLOAT, PURE;
    FMulLegacy "amdgcn.fmul.legacy" [F32, F32] -> F32, PURE;
    FmaLegacy "amdgcn.fma.legacy" [F32, F32, F32] -> F32, PURE;
    CubeId "amdgcn.cubeid" [F32, F32, F32] -> F32, PURE;
    CubeSc "amdgcn.cubesc" [F32, F32, F32] -> F32, PURE;
    CubeTc "amdgcn.cubetc" [F32, F32, F32] -> F32, PURE;
    CubeMa "amdgcn.cubema" [F32, F32, F32] -> F32, PURE;
    CvtPkRtz "amdgcn.cvt.pkrtz" [F32, F32] -> V2F16, PURE;
    CvtPkNormI16 "amdgcn.cvt.pknorm.i16" [F32, F32] -> V2I16, PURE;
    CvtPkNormU16 "amdgcn.cvt.pknorm.u16" [F32, F32] -> V2I16, PURE;
    CvtPkU8F32 "amdgcn.cvt.pk.u8.f32" [F32, I32, I32] -> I32, PURE;
    CvtOffF32I4 "amdgcn.cvt.off.f32.i4" [I32] -> F32, PURE;

    // Single integer instructions.
    CvtPkI16 "amdgcn.cvt.pk.i16" [I32, I32] -> V2I16, PURE;
    CvtPkU16 "amdgcn.cvt.pk.u16" [I32, I32] -> V2I16, PURE;
    AshrPkI8 "amdgcn.ashr.pk.i8.i32" [I32, I32, I32] -> I16, PURE;
    AshrPkU8 "amdgcn.ashr.pk.u8.i32" [I32, I32, I32] -> I16, PURE;
    Sbfe "amdgcn.sbfe" [WORD, I32, I32] -> WORD, PURE;
    Ubfe "amdgcn.ubfe" [WORD, I32, I32] -> WORD, PURE;
    Sffbh "amdgcn.sffbh" [WORD] -> WORD, PURE;
    MulI24 "amdgcn.mul.i24" [I32, I32] -> INT, PURE;
    MulU24 "amdgcn.mul.u24" [I32, I32] -> INT, PURE;
    MulHiI24 "amdgcn.mulhi.i24" [I32, I32] -> I32, PURE;
    MulHiU24 "amdgcn.mulhi.u24" [I32, I32] -> I32, PURE;
    Perm "amdgcn.perm" [I32, I32, I32] -> I32, PURE;
    AlignByte "amdgcn.alignbyte" [I32, I32, I32] -> I32, PURE;
    Lerp "amdgcn.lerp" [I32, I32, I32] -> I32, PURE;
    SadU8 "amdgcn.sad.u8" [I32, I32, I32] -> I32, PURE;
    SadHiU8 "amdgcn.sad.hi.u8" [I32, I32, I32] -> I32, PURE;
    SadU16 "amdgcn.sad.u16" [I32, I32, I32] -> I32, PURE;
    MsadU8 "amdgcn.msad.u8" [I32, I32, I32] -> I32, PURE;
    QsadPkU16U8 "amdgcn.qsad.pk.u16.u8" [I64, I32, I64] -> I64, PURE;
    MqsadPkU16U8 "amdgcn.mqsad.pk.u16.u8" [I64, I32, I64] -> I64, PURE;
    MqsadU32U8 "amdgcn.mqsad.u32.u8" [I64, I32, V4I32] -> V4I32, PURE;
    BitOp3 "amdgcn.bitop3" [INT, INT, INT, IMM] -> INT, PURE;
    Prng "amdgcn.prng.b32" [I32] -> I32, PURE;

    // The state of the wave, and its pace.
    DebugTrap "debugtrap" [] -> VOID, EFFECT, Control;
    EndProgram "amdgcn.endpgm" [] -> VOID, BARRIER, Control;
    SetHalt "amdgcn.s.sethalt" [IMM] -> VOID, EFFECT, Control;
    Nop "amdgcn.s.nop" [IMM16] -> VOID, EFFECT, Control;
    Sleep "amdgcn.s.sleep" [IMM] -> VOID, EFFECT, Control;
    SleepVar "amdgcn.s.sleep.var" [I32] -> VOID, EFFECT, Control;
    SetPriority "amdgcn.s.setprio" [IMM16] -> VOID, EFFECT, Control;
    IncPerfLevel "amdgcn.s.incperflevel" [IMM] -> VOID, EFFECT, Control;
    DecPerfLevel "amdgcn.s.decperflevel" [IMM] -> VOID, EFFECT, Control;
    TraceConstant "amdgcn.s.ttracedata.imm" [IMM16] -> VOID, EFFECT, Control;
    SchedBarrier "amdgcn.sched.barrier" [IMM] -> VOID, BARRIER, Control;
    GetReg "amdgcn.s.getreg" [IMM] -> I32, WAVE_STATE, Control;
    SetReg "amdgcn.s.setreg" [IMM, I32] -> VOID, EFFECT, Control;
    GetPc "amdgcn.s.getpc" [] -> I64, WAVE_INPUT;
    MemTime "amdgcn.s.memtime" [] -> I64, WAVE_STATE, Control;
    MemRealTime "amdgcn.s.memrealtime" [] -> I64, WAVE_STATE, Control;
    ReadCycleCounter "readcyclecounter" [] -> I64, WAVE_STATE, Control;
    ReadSteadyCounter "readsteadycounter" [] -> I64, WAVE_STATE, Control;

    // Waits, caches and the halves of a barrier, for code that orders memory by itself.
    WaitCnt "amdgcn.s.waitcnt" [IMM] -> VOID, EFFECT, Control;
    WaitLoadCnt "amdgcn.s.wait.loadcnt" [IMM16] -> VOID, EFFECT, Control;
    WaitStoreCnt "amdgcn.s.wait.storecnt" [IMM16] -> VOID, EFFECT, Control;
    WaitSampleCnt "amdgcn.s.wait.samplecnt" [IMM16] -> VOID, EFFECT, Control;
    WaitBvhCnt "amdgcn.s.wait.bvhcnt" [IMM16] -> VOID, EFFECT, Control;
    WaitExpCnt "amdgcn.s.wait.expcnt" [IMM16] -> VOID, EFFECT, Control;
    WaitDsCnt "amdgcn.s.wait.dscnt" [IMM16] -> VOID, EFFECT, Control;
    WaitKmCnt "amdgcn.s.wait.kmcnt" [IMM16] -> VOID, EFFECT, Control;
    WaitExportReady "amdgcn.s.wait.event.export.ready" [] -> VOID, EFFECT;
    DcacheInv "amdgcn.s.dcache.inv" [] -> VOID, EFFECT;
    DcacheInvVol "amdgcn.s.dcache.inv.vol" [] -> VOID, EFFECT;
    DcacheWb "amdgcn.s.dcache.wb" [] -> VOID, EFFECT;
    DcacheWbVol "amdgcn.s.dcache.wb.vol" [] -> VOID, EFFECT;
    WbInvL1 "amdgcn.buffer.wbinvl1" [] -> VOID, EFFECT;
    WbInvL1Vol "amdgcn.buffer.wbinvl1.vol" [] -> VOID, EFFECT;
    WbInvL1Sc "amdgcn.buffer.wbinvl1.sc" [] -> VOID, EFFECT;
    BarrierSignal "amdgcn.s.barrier.signal" [IMM] -> VOID, BARRIER;
    BarrierSignalIsFirst "amdgcn.s.barrier.signal.isfirst" [IMM] -> I1, BARRIER.union(WAVE_STATE);
    BarrierWait "amdgcn.s.barrier.wait" [IMM16] -> VOID, BARRIER;

    // The dispatch.
    WorkitemIdX "amdgcn.workitem.id.x" [] -> I32, LANE_ID;
    WorkitemIdY "amdgcn.workitem.id.y" [] -> I32, LANE_ID;
    WorkitemIdZ "amdgcn.workitem.id.z" [] -> I32, LANE_ID;
    WorkgroupIdX "amdgcn.workgroup.id.x" [] -> I32, WAVE_INPUT;
    WorkgroupIdY "amdgcn.workgroup.id.y" [] -> I32, WAVE_INPUT;
    WorkgroupIdZ "amdgcn.workgroup.id.z" [] -> I32, WAVE_INPUT;
    WaveId "amdgcn.wave.id" [] -> I32, WAVE_INPUT;
    DispatchPtr "amdgcn.dispatch.ptr" [] -> Is(Type::CONSTANT_PTR), WAVE_INPUT;
    QueuePtr "amdgcn.queue.ptr" [] -> Is(Type::CONSTANT_PTR), WAVE_INPUT;
    DispatchId "amdgcn.dispatch.id" [] -> I64, WAVE_INPUT;
    ImplicitArgPtr "amdgcn.implicitarg.ptr" [] -> Is(Type::CONSTANT_PTR), WAVE_INPUT;
    KernargSegmentPtr "amdgcn.kernarg.segment.ptr" [] -> Is(Type::CONSTANT_PTR), WAVE_INPUT;
    ImplicitBufferPtr "amdgcn.implicit.buffer.ptr" [] -> Is(Type::CONSTANT_PTR), WAVE_INPUT;
    StaticLdsSize "amdgcn.groupstaticsize" [] -> I32, WAVE_INPUT;
    IsShared "amdgcn.is.shared" [Is(Type::FLAT_PTR)] -> I1, PURE;
    IsPrivate "amdgcn.is.private" [Is(Type::FLAT_PTR)] -> I1, PURE;

    // Control, and work across lanes.
    StackSave "stacksave" [] -> Any(0, Class::Pointer), EFFECT.union(Properties::UNIFORM);
    StackRestore "stackrestore" [Any(0, Class::Pointer)] -> VOID, EFFECT;
    Trap "trap" [] -> VOID, EFFECT, Control;
    Barrier "amdgcn.s.barrier" [] -> VOID, BARRIER;
    WaveBarrier "amdgcn.wave.barrier" [] -> VOID, BARRIER;
    ConvergenceEntry "experimental.convergence.entry" [] -> Is(Type::TOKEN), BROADCAST;
    ConvergenceAnchor "experimental.convergence.anchor" [] -> Is(Type::TOKEN), BROADCAST;
    ConvergenceLoop "experimental.convergence.loop" [] -> Is(Type::TOKEN), BROADCAST;
    WavefrontSize "amdgcn.wavefrontsize" [] -> I32, WAVE_INPUT;
    ReadFirstLane "amdgcn.readfirstlane" [DATA] -> DATA, BROADCAST, Lanes;
    ReadLane "amdgcn.readlane" [DATA, I32] -> DATA, BROADCAST, Lanes;
    WriteLane "amdgcn.writelane" [DATA, I32, DATA] -> DATA, EXCHANGE, Lanes;
    WaveShuffle "amdgcn.wave.shuffle" [DATA, I32] -> DATA, EXCHANGE, Lanes;
    Ballot "amdgcn.ballot" [I1] -> INT, BROADCAST, Lanes;
    InverseBallot "amdgcn.inverse.ballot" [INT] -> I1, EXCHANGE, Lanes;
    ICmpMask "amdgcn.icmp" [INT_AB, INT_AB, IMM] -> INT, BROADCAST;
    FCmpMask "amdgcn.fcmp" [FLOAT_AB, FLOAT_AB, IMM] -> INT, BROADCAST;
    MaskWqm "amdgcn.s.wqm" [INT_AB] -> INT, BROADCAST, Lanes;
    MaskQuads "amdgcn.s.quadmask" [INT_AB] -> INT, BROADCAST, Lanes;
    MaskReplicate "amdgcn.s.bitreplicate" [I32] -> I64, BROADCAST, Lanes;
    UpdateDpp "amdgcn.update.dpp" [DATA, DATA, IMM, IMM, IMM, FLAG] -> DATA, EXCHANGE, Lanes;
    MovDpp "amdgcn.mov.dpp" [INT, IMM, IMM, IMM, FLAG] -> INT, EXCHANGE, Lanes;
    MovDpp8 "amdgcn.mov.dpp8" [DATA, IMM] -> DATA, EXCHANGE, Lanes;
    Permlane16 "amdgcn.permlane16" [DATA, DATA, I32, I32, FLAG, FLAG] -> DATA, EXCHANGE, Lanes;
    PermlaneX16 "amdgcn.permlanex16" [DATA, DATA, I32, I32, FLAG, FLAG] -> DATA, EXCHANGE, Lanes;
    Permlane16Var "amdgcn.permlane16.var" [I32, I32, I32, FLAG, FLAG] -> I32, EXCHANGE;
    PermlaneX16Var "amdgcn.permlanex16.var" [I32, I32, I32, FLAG, FLAG] -> I32, EXCHANGE;
    Permlane64 "amdgcn.permlane64" [DATA] -> DATA, EXCHANGE, Lanes;
    Permlane16Swap "amdgcn.permlane16.swap" [I32, I32, FLAG, FLAG] -> Pair(&I32, &I32), EXCHANGE, Lanes;
    Permlane32Swap "amdgcn.permlane32.swap" [I32, I32, FLAG, FLAG] -> Pair(&I32, &I32), EXCHANGE, Lanes;
    DsSwizzle "amdgcn.ds.swizzle" [I32, IMM] -> I32, EXCHANGE;
    DsPermute "amdgcn.ds.permute" [I32, I32] -> I32, EXCHANGE;
    DsBpermute "amdgcn.ds.bpermute" [I32, I32] -> I32, EXCHANGE;
    DsBpermuteFi "amdgcn.ds.bpermute.fi.b32" [I32, I32] -> I32, EXCHANGE;
    WaveReduceAdd "amdgcn.wave.reduce.add" [INT, IMM] -> INT, BROADCAST;
    WaveReduceSub "amdgcn.wave.reduce.sub" [INT, IMM] -> INT, BROADCAST;
    WaveReduceSMin "amdgcn.wave.reduce.min" [INT, IMM] -> INT, BROADCAST;
    WaveReduceSMax "amdgcn.wave.reduce.max" [INT, IMM] -> INT, BROADCAST;
    WaveReduceUMin "amdgcn.wave.reduce.umin" [INT, IMM] -> INT, BROADCAST;
    WaveReduceUMax "amdgcn.wave.reduce.umax" [INT, IMM] -> INT, BROADCAST;
    WaveReduceAnd "amdgcn.wave.reduce.and" [INT, IMM] -> INT, BROADCAST;
    WaveReduceOr "amdgcn.wave.reduce.or" [INT, IMM] -> INT, BROADCAST;
    WaveReduceXor "amdgcn.wave.reduce.xor" [INT, IMM] -> INT, BROADCAST;
    WaveReduceFAdd "amdgcn.wave.reduce.fadd" [FLOAT, IMM] -> FLOAT, BROADCAST;
    WaveReduceFSub "amdgcn.wave.reduce.fsub" [FLOAT, IMM] -> FLOAT, BROADCAST;
    WaveReduceFMin "amdgcn.wave.reduce.fmin" [FLOAT, IMM] -> FLOAT, BROADCAST;
    WaveReduceFMax "amdgcn.wave.reduce.fmax" [FLOAT, IMM] -> FLOAT, BROADCAST;
    MbcntLo "amdgcn.mbcnt.lo" [I32, I32] -> I32, LANE_ID;
    MbcntHi "amdgcn.mbcnt.hi" [I32, I32] -> I32, LANE_ID;

    // Which lanes run. `wwm` and `ps.live` are older names. A kill and a demotion take the lanes that they spare.
    Wqm "amdgcn.wqm" [DATA] -> DATA, PURE, Modes;
    SoftWqm "amdgcn.softwqm" [DATA] -> DATA, PURE, Modes;
    StrictWqm "amdgcn.strict.wqm" [DATA] -> DATA, Properties::CONVERGENT, Modes;
    StrictWwm "amdgcn.strict.wwm" [DATA] -> DATA, Properties::CONVERGENT, Modes;
    Wwm "amdgcn.wwm" [DATA] -> DATA, Properties::CONVERGENT, Modes;
    SetInactive "amdgcn.set.inactive" [DATA, DATA] -> DATA, EXCHANGE, Modes;
    SetInactiveChainArg "amdgcn.set.inactive.chain.arg" [INT, INT] -> INT, EXCHANGE, Modes;
    WqmVote "amdgcn.wqm.vote" [I1] -> I1, Properties::CONVERGENT, Modes;
    Kill "amdgcn.kill" [I1] -> VOID, BARRIER, Modes;
    WqmDemote "amdgcn.wqm.demote" [I1] -> VOID, BARRIER, Modes;
    LiveMask "amdgcn.live.mask" [] -> I1, EXCHANGE.union(LOAD), Modes;
    PsLive "amdgcn.ps.live" [] -> I1, EXCHANGE.union(LOAD), Modes;
    InitExec "amdgcn.init.exec" [Immediate(Type::I64)] -> VOID, BARRIER, Modes;
    InitExecFromInput "amdgcn.init.exec.from.input" [I32, IMM] -> VOID, BARRIER, Modes;

    // Chain functions. A jump takes the callee, EXEC, the SGPR and the VGPR arguments, and flags.
    Chain "amdgcn.cs.chain" [Is(Type::FLAT_PTR), INT, Anything, Anything, IMM] -> VOID, BARRIER;
    InitWholeWave "amdgcn.init.whole.wave" [] -> I1, BARRIER.union(Properties::DIVERGENT);
    Dead "amdgcn.dead" [] -> Anything, PURE;

    // Exports: the target, the channels that are on, the data, whether it is the last, and `vm` or the row.
    Export "amdgcn.exp" [IMM, IMM, DATA, DATA, DATA, DATA, FLAG, FLAG] -> VOID, BARRIER, Graphics;
    ExportPacked "amdgcn.exp.compr" [IMM, IMM, DATA, DATA, FLAG, FLAG] -> VOID, BARRIER, Graphics;
    ExportRow "amdgcn.exp.row" [IMM, IMM, DATA, DATA, DATA, DATA, FLAG, I32] -> VOID, BARRIER, Graphics;

    // Interpolation. The last arguments are a channel, an attribute, any choice of half, and the primitive mask.
    InterpMov "amdgcn.interp.mov" [IMM, IMM, IMM, I32] -> F32, LANE_ID, Graphics;
    InterpP1 "amdgcn.interp.p1" [F32, IMM, IMM, I32] -> F32, LANE_ID, Graphics;
    InterpP2 "amdgcn.interp.p2" [F32, F32, IMM, IMM, I32] -> F32, LANE_ID, Graphics;
    InterpP1Half "amdgcn.interp.p1.f16" [F32, IMM, IMM, FLAG, I32] -> F32, LANE_ID, Graphics;
    InterpP2Half "amdgcn.interp.p2.f16" [F32, F32, IMM, IMM, FLAG, I32] -> F16, LANE_ID, Graphics;
    LoadAttribute "amdgcn.lds.param.load" [IMM, IMM, I32] -> F32, LANE_ID, Graphics;
    LoadDirect "amdgcn.lds.direct.load" [I32] -> DATA, LOAD.union(Properties::DIVERGENT), Graphics;

    // Interpolation from gfx11 on, of an attribute that lies across each quad.
    InterpQuadP10 "amdgcn.interp.inreg.p10" [F32, F32, F32] -> F32, LANE_ID, Graphics;
    InterpQuadP2 "amdgcn.interp.inreg.p2" [F32, F32, F32] -> F32, LANE_ID, Graphics;
    InterpQuadP10Half "amdgcn.interp.inreg.p10.f16" [F32, F32, F32, FLAG] -> F32, LANE_ID, Graphics;
    InterpQuadP2Half "amdgcn.interp.inreg.p2.f16" [F32, F32, F32, FLAG] -> F16, LANE_ID, Graphics;
    InterpQuadP10Truncated "amdgcn.interp.p10.rtz.f16" [F32, F32, F32, FLAG] -> F32, LANE_ID, Graphics;
    InterpQuadP2Truncated "amdgcn.interp.p2.rtz.f16" [F32, F32, F32, FLAG] -> F16, LANE_ID, Graphics;

    // Messages.
    SendMessage "amdgcn.s.sendmsg" [IMM, I32] -> VOID, BARRIER, Graphics;
    SendMessageHalt "amdgcn.s.sendmsghalt" [IMM, I32] -> VOID, BARRIER, Graphics;
    QueryMessage "amdgcn.s.sendmsg.rtn" [IMM] -> INT, BARRIER.union(Properties::UNIFORM), Graphics;
    TraceData "amdgcn.s.ttracedata" [I32] -> VOID, BARRIER, Graphics;

    // Buffers. A descriptor is made of a base, a stride, a number of records and its fourth word.
    MakeBufferRsrc "amdgcn.make.buffer.rsrc" [Any(1, Class::Pointer), I16, I64, I32] -> Any(0, Class::Pointer), PURE;
    RawBufferLoad "amdgcn.raw.buffer.load" [Descriptor, I32, I32, IMM] -> DATA, LOAD, RawBuffer(Load);
    RawBufferStore "amdgcn.raw.buffer.store" [DATA, Descriptor, I32, I32, IMM] -> VOID, STORE, RawBuffer(Store);
    RawBufferCmpSwap "amdgcn.raw.buffer.atomic.cmpswap" [INT, INT, Descriptor, I32, I32, IMM] -> INT, ATOMIC, RawBuffer(CmpSwap);
    RawBufferSwap "amdgcn.raw.buffer.atomic.swap" [DATA, Descriptor, I32, I32, IMM] -> DATA, ATOMIC, RawBuffer(Atomic(Xchg));
    RawBufferAdd "amdgcn.raw.buffer.atomic.add" [INT, Descriptor, I32, I32, IMM] -> INT, ATOMIC, RawBuffer(Atomic(Add));
    RawBufferSub "amdgcn.raw.buffer.atomic.sub" [INT, Descriptor, I32, I32, IMM] -> INT, ATOMIC, RawBuffer(Atomic(Sub));
    RawBufferSMin "amdgcn.raw.buffer.atomic.smin" [INT, Descriptor, I32, I32, IMM] -> INT, ATOMIC, RawBuffer(Atomic(SMin));
    RawBufferUMin "amdgcn.raw.buffer.atomic.umin" [INT, Descriptor, I32, I32, IMM] -> INT, ATOMIC, RawBuffer(Atomic(UMin));
    RawBufferSMax "amdgcn.raw.buffer.atomic.smax" [INT, Descriptor, I32, I32, IMM] -> INT, ATOMIC, RawBuffer(Atomic(SMax));
    RawBufferUMax "amdgcn.raw.buffer.atomic.umax" [INT, Descriptor, I32, I32, IMM] -> INT, ATOMIC, RawBuffer(Atomic(UMax));
    RawBufferAnd "amdgcn.raw.buffer.atomic.and" [INT, Descriptor, I32, I32, IMM] -> INT, ATOMIC, RawBuffer(Atomic(And));
    RawBufferOr "amdgcn.raw.buffer.atomic.or" [INT, Descriptor, I32, I32, IMM] -> INT, ATOMIC, RawBuffer(Atomic(Or));
    RawBufferXor "amdgcn.raw.buffer.atomic.xor" [INT, Descriptor, I32, I32, IMM] -> INT, ATOMIC, RawBuffer(Atomic(Xor));
    RawBufferInc "amdgcn.raw.buffer.atomic.inc" [INT, Descriptor, I32, I32, IMM] -> INT, ATOMIC, RawBuffer(Atomic(UIncWrap));
    RawBufferDec "amdgcn.raw.buffer.atomic.dec" [INT, Descriptor, I32, I32, IMM] -> INT, ATOMIC, RawBuffer(Atomic(UDecWrap));
    RawBufferCondSub "amdgcn.raw.buffer.atomic.cond.sub.u32" [INT, Descriptor, I32, I32, IMM] -> INT, ATOMIC, RawBuffer(Atomic(USubCond));
    RawBufferSubClamp "amdgcn.raw.buffer.atomic.sub.clamp.u32" [INT, Descriptor, I32, I32, IMM] -> INT, ATOMIC, RawBuffer(Atomic(USubSat));
    RawBufferFAdd "amdgcn.raw.buffer.atomic.fadd" [FLOAT, Descriptor, I32, I32, IMM] -> FLOAT, ATOMIC, RawBuffer(Atomic(FAdd));
    RawBufferFMin "amdgcn.raw.buffer.atomic.fmin" [FLOAT, Descriptor, I32, I32, IMM] -> FLOAT, ATOMIC, RawBuffer(Atomic(FMin));
    RawBufferFMax "amdgcn.raw.buffer.atomic.fmax" [FLOAT, Descriptor, I32, I32, IMM] -> FLOAT, ATOMIC, RawBuffer(Atomic(FMax));
    StructBufferLoad "amdgcn.struct.buffer.load" [Descriptor, I32, I32, I32, IMM] -> DATA, LOAD, StructBuffer(Load);
    StructBufferStore "amdgcn.struct.buffer.store" [DATA, Descriptor, I32, I32, I32, IMM] -> VOID, STORE, StructBuffer(Store);
    StructBufferCmpSwap "amdgcn.struct.buffer.atomic.cmpswap" [INT, INT, Descriptor, I32, I32, I32, IMM] -> INT, ATOMIC, StructBuffer(CmpSwap);
    StructBufferSwap "amdgcn.struct.buffer.atomic.swap" [DATA, Descriptor, I32, I32, I32, IMM] -> DATA, ATOMIC, StructBuffer(Atomic(Xchg));
    StructBufferAdd "amdgcn.struct.buffer.atomic.add" [INT, Descriptor, I32, I32, I32, IMM] -> INT, ATOMIC, StructBuffer(Atomic(Add));
    StructBufferSub "amdgcn.struct.buffer.atomic.sub" [INT, Descriptor, I32, I32, I32, IMM] -> INT, ATOMIC, StructBuffer(Atomic(Sub));
    StructBufferSMin "amdgcn.struct.buffer.atomic.smin" [INT, Descriptor, I32, I32, I32, IMM] -> INT, ATOMIC, StructBuffer(Atomic(SMin));
    StructBufferUMin "amdgcn.struct.buffer.atomic.umin" [INT, Descriptor, I32, I32, I32, IMM] -> INT, ATOMIC, StructBuffer(Atomic(UMin));
    StructBufferSMax "amdgcn.struct.buffer.atomic.smax" [INT, Descriptor, I32, I32, I32, IMM] -> INT, ATOMIC, StructBuffer(Atomic(SMax));
    StructBufferUMax "amdgcn.struct.buffer.atomic.umax" [INT, Descriptor, I32, I32, I32, IMM] -> INT, ATOMIC, StructBuffer(Atomic(UMax));
    StructBufferAnd "amdgcn.struct.buffer.atomic.and" [INT, Descriptor, I32, I32, I32, IMM] -> INT, ATOMIC, StructBuffer(Atomic(And));
    StructBufferOr "amdgcn.struct.buffer.atomic.or" [INT, Descriptor, I32, I32, I32, IMM] -> INT, ATOMIC, StructBuffer(Atomic(Or));
    StructBufferXor "amdgcn.struct.buffer.atomic.xor" [INT, Descriptor, I32, I32, I32, IMM] -> INT, ATOMIC, StructBuffer(Atomic(Xor));
    StructBufferInc "amdgcn.struct.buffer.atomic.inc" [INT, Descriptor, I32, I32, I32, IMM] -> INT, ATOMIC, StructBuffer(Atomic(UIncWrap));
    StructBufferDec "amdgcn.struct.buffer.atomic.dec" [INT, Descriptor, I32, I32, I32, IMM] -> INT, ATOMIC, StructBuffer(Atomic(UDecWrap));
    StructBufferCondSub "amdgcn.struct.buffer.atomic.cond.sub.u32" [INT, Descriptor, I32, I32, I32, IMM] -> INT, ATOMIC, StructBuffer(Atomic(USubCond));
    StructBufferSubClamp "amdgcn.struct.buffer.atomic.sub.clamp.u32" [INT, Descriptor, I32, I32, I32, IMM] -> INT, ATOMIC, StructBuffer(Atomic(USubSat));
    StructBufferFAdd "amdgcn.struct.buffer.atomic.fadd" [FLOAT, Descriptor, I32, I32, I32, IMM] -> FLOAT, ATOMIC, StructBuffer(Atomic(FAdd));
    StructBufferFMin "amdgcn.struct.buffer.atomic.fmin" [FLOAT, Descriptor, I32, I32, I32, IMM] -> FLOAT, ATOMIC, StructBuffer(Atomic(FMin));
    StructBufferFMax "amdgcn.struct.buffer.atomic.fmax" [FLOAT, Descriptor, I32, I32, I32, IMM] -> FLOAT, ATOMIC, StructBuffer(Atomic(FMax));
    RawBufferLoadAtomic "amdgcn.raw.atomic.buffer.load" [Descriptor, I32, I32, IMM] -> DATA, EFFECT, RawBuffer(Load);
    RawBufferLoadFormat "amdgcn.raw.buffer.load.format" [Descriptor, I32, I32, IMM] -> Shape::Channels, LOAD, RawBuffer(LoadFormatted);
    RawBufferStoreFormat "amdgcn.raw.buffer.store.format" [DATA, Descriptor, I32, I32, IMM] -> VOID, STORE, RawBuffer(StoreFormatted);
    RawTypedBufferLoad "amdgcn.raw.tbuffer.load" [Descriptor, I32, I32, IMM, IMM] -> DATA, LOAD, RawBuffer(LoadTyped);
    RawTypedBufferStore "amdgcn.raw.tbuffer.store" [DATA, Descriptor, I32, I32, IMM, IMM] -> VOID, STORE, RawBuffer(StoreTyped);
    StructBufferLoadAtomic "amdgcn.struct.atomic.buffer.load" [Descriptor, I32, I32, I32, IMM] -> DATA, EFFECT, StructBuffer(Load);
    StructBufferLoadFormat "amdgcn.struct.buffer.load.format" [Descriptor, I32, I32, I32, IMM] -> Shape::Channels, LOAD, StructBuffer(LoadFormatted);
    StructBufferStoreFormat "amdgcn.struct.buffer.store.format" [DATA, Descriptor, I32, I32, I32, IMM] -> VOID, STORE, StructBuffer(StoreFormatted);
    StructTypedBufferLoad "amdgcn.struct.tbuffer.load" [Descriptor, I32, I32, I32, IMM, IMM] -> DATA, LOAD, StructBuffer(LoadTyped);
    StructTypedBufferStore "amdgcn.struct.tbuffer.store" [DATA, Descriptor, I32, I32, I32, IMM, IMM] -> VOID, STORE, StructBuffer(StoreTyped);
    // Its buffer does not change while the program runs.
    ScalarBufferLoad "amdgcn.s.buffer.load" [V4I32, I32, IMM] -> DATA, Properties::empty();

    // Accesses to the lanes of a vector that a mask chooses. The immediate is the alignment.
    MaskedLoad "masked.load" [Any(1, Class::Pointer), IMM, Bool, DATA] -> DATA, LOAD;
    MaskedStore "masked.store" [DATA, Any(1, Class::Pointer), IMM, Bool] -> VOID, STORE;
    Gather "masked.gather" [Any(1, Class::Primitive), IMM, Bool, DATA] -> DATA, LOAD;
    Scatter "masked.scatter" [DATA, Any(1, Class::Primitive), IMM, Bool] -> VOID, STORE;

    // Loads straight to the LDS: after the source come the LDS address and the size, and last an offset into both
    // and the cache policy. The counters go up or down by the number of active lanes.
    LoadToLds "amdgcn.load.to.lds" [Any(0, Class::Pointer), LDS, IMM, IMM, IMM] -> VOID, BARRIER, Lds;
    GlobalLoadToLds "amdgcn.global.load.lds" [Is(Type::GLOBAL_PTR), LDS, IMM, IMM, IMM] -> VOID, BARRIER, Lds;
    RawBufferLoadToLds "amdgcn.raw.buffer.load.lds" [Descriptor, LDS, IMM, I32, I32, IMM, IMM] -> VOID, BARRIER, Lds;
    StructBufferLoadToLds "amdgcn.struct.buffer.load.lds" [Descriptor, LDS, IMM, I32, I32, I32, IMM, IMM] -> VOID, BARRIER, Lds;
    Append "amdgcn.ds.append" [Any(0, Class::Pointer), FLAG] -> I32, BARRIER.union(ATOMIC), Lds;
    Consume "amdgcn.ds.consume" [Any(0, Class::Pointer), FLAG] -> I32, BARRIER.union(ATOMIC), Lds;

    // Dot products. A last flag clamps the result; a flag before an operand says that it is signed.
    FDot2 "amdgcn.fdot2" [V2F16, V2F16, F32, FLAG] -> F32, PURE;
    FDot2F16F16 "amdgcn.fdot2.f16.f16" [V2F16, V2F16, F16] -> F16, PURE;
    FDot2Bf16Bf16 "amdgcn.fdot2.bf16.bf16" [V2BF16, V2BF16, BF16] -> BF16, PURE;
    FDot2F32Bf16 "amdgcn.fdot2.f32.bf16" [V2BF16, V2BF16, F32, FLAG] -> F32, PURE;
    SDot2 "amdgcn.sdot2" [V2I16, V2I16, I32, FLAG] -> I32, PURE;
    UDot2 "amdgcn.udot2" [V2I16, V2I16, I32, FLAG] -> I32, PURE;
    SDot4 "amdgcn.sdot4" [I32, I32, I32, FLAG] -> I32, PURE;
    UDot4 "amdgcn.udot4" [I32, I32, I32, FLAG] -> I32, PURE;
    SuDot4 "amdgcn.sudot4" [FLAG, I32, FLAG, I32, I32, FLAG] -> I32, PURE;
    SDot8 "amdgcn.sdot8" [I32, I32, I32, FLAG] -> I32, PURE;
    UDot8 "amdgcn.udot8" [I32, I32, I32, FLAG] -> I32, PURE;
    SuDot8 "amdgcn.sudot8" [FLAG, I32, FLAG, I32, I32, FLAG] -> I32, PURE;
    Dot4F32Fp8Fp8 "amdgcn.dot4.f32.fp8.fp8" [I32, I32, F32] -> F32, PURE;
    Dot4F32Fp8Bf8 "amdgcn.dot4.f32.fp8.bf8" [I32, I32, F32] -> F32, PURE;
    Dot4F32Bf8Fp8 "amdgcn.dot4.f32.bf8.fp8" [I32, I32, F32] -> F32, PURE;
    Dot4F32Bf8Bf8 "amdgcn.dot4.f32.bf8.bf8" [I32, I32, F32] -> F32, PURE;

    // 8-bit floats. The immediate chooses a byte or a half of the packed word.
    CvtF32Fp8 "amdgcn.cvt.f32.fp8" [I32, IMM] -> F32, PURE;
    CvtPkF32Fp8 "amdgcn.cvt.pk.f32.fp8" [I32, FLAG] -> V2F32, PURE;
    CvtPkFp8F32 "amdgcn.cvt.pk.fp8.f32" [F32, F32, I32, FLAG] -> I32, PURE;
    CvtSrFp8F32 "amdgcn.cvt.sr.fp8.f32" [F32, I32, I32, IMM] -> I32, PURE;
    CvtF32Bf8 "amdgcn.cvt.f32.bf8" [I32, IMM] -> F32, PURE;
    CvtPkF32Bf8 "amdgcn.cvt.pk.f32.bf8" [I32, FLAG] -> V2F32, PURE;
    CvtPkBf8F32 "amdgcn.cvt.pk.bf8.f32" [F32, F32, I32, FLAG] -> I32, PURE;
    CvtSrBf8F32 "amdgcn.cvt.sr.bf8.f32" [F32, I32, I32, IMM] -> I32, PURE;

    // WMMA. The lengths of the vectors depend on the generation and the wave size.
    WmmaF32_16x16x16F16 "amdgcn.wmma.f32.16x16x16.f16" [FLOAT_AB, FLOAT_AB, FLOAT] -> FLOAT, MATRIX, Wmma;
    WmmaF32_16x16x16Bf16 "amdgcn.wmma.f32.16x16x16.bf16" [INT_AB, INT_AB, FLOAT] -> FLOAT, MATRIX, Wmma;
    WmmaF16_16x16x16F16 "amdgcn.wmma.f16.16x16x16.f16" [FLOAT_AB, FLOAT_AB, FLOAT, FLAG] -> FLOAT, MATRIX, Wmma;
    WmmaBf16_16x16x16Bf16 "amdgcn.wmma.bf16.16x16x16.bf16" [INT_AB, INT_AB, INT, FLAG] -> INT, MATRIX, Wmma;
    WmmaI32_16x16x16Iu8 "amdgcn.wmma.i32.16x16x16.iu8" [FLAG, INT_AB, FLAG, INT_AB, INT, FLAG] -> INT, MATRIX, Wmma;
    WmmaI32_16x16x16Iu4 "amdgcn.wmma.i32.16x16x16.iu4" [FLAG, INT_AB, FLAG, INT_AB, INT, FLAG] -> INT, MATRIX, Wmma;
    WmmaI32_16x16x32Iu4 "amdgcn.wmma.i32.16x16x32.iu4" [FLAG, INT_AB, FLAG, INT_AB, INT, FLAG] -> INT, MATRIX, Wmma;
    WmmaF32_16x16x16Fp8Fp8 "amdgcn.wmma.f32.16x16x16.fp8.fp8" [INT_AB, INT_AB, FLOAT] -> FLOAT, MATRIX, Wmma;
    WmmaF32_16x16x16Fp8Bf8 "amdgcn.wmma.f32.16x16x16.fp8.bf8" [INT_AB, INT_AB, FLOAT] -> FLOAT, MATRIX, Wmma;
    WmmaF32_16x16x16Bf8Fp8 "amdgcn.wmma.f32.16x16x16.bf8.fp8" [INT_AB, INT_AB, FLOAT] -> FLOAT, MATRIX, Wmma;
    WmmaF32_16x16x16Bf8Bf8 "amdgcn.wmma.f32.16x16x16.bf8.bf8" [INT_AB, INT_AB, FLOAT] -> FLOAT, MATRIX, Wmma;

    // The same on gfx11, promising to keep the other half of each dword of the sum.
    WmmaF16Tied "amdgcn.wmma.f16.16x16x16.f16.tied" [FLOAT_AB, FLOAT_AB, FLOAT, FLAG] -> FLOAT, MATRIX, Wmma;
    WmmaBf16Tied "amdgcn.wmma.bf16.16x16x16.bf16.tied" [INT_AB, INT_AB, INT, FLAG] -> INT, MATRIX, Wmma;

    // Sparse WMMA, from gfx12 on. After the sum come the places of the elements of A.
    SwmmacF32_16x16x32F16 "amdgcn.swmmac.f32.16x16x32.f16" [FLOAT_AB, FLOAT_B, FLOAT, INDEX] -> FLOAT, MATRIX, SparseWmma;
    SwmmacF32_16x16x32Bf16 "amdgcn.swmmac.f32.16x16x32.bf16" [INT_AB, INT_B, FLOAT, INDEX] -> FLOAT, MATRIX, SparseWmma;
    SwmmacF16_16x16x32F16 "amdgcn.swmmac.f16.16x16x32.f16" [FLOAT_AB, FLOAT_B, FLOAT, INDEX] -> FLOAT, MATRIX, SparseWmma;
    SwmmacBf16_16x16x32Bf16 "amdgcn.swmmac.bf16.16x16x32.bf16" [INT_AB, INT_B, INT, INDEX] -> INT, MATRIX, SparseWmma;
    SwmmacI32_16x16x32Iu8 "amdgcn.swmmac.i32.16x16x32.iu8" [FLAG, INT_AB, FLAG, INT_B, INT, INDEX, FLAG] -> INT, MATRIX, SparseWmma;
    SwmmacI32_16x16x32Iu4 "amdgcn.swmmac.i32.16x16x32.iu4" [FLAG, INT_AB, FLAG, INT_B, INT, INDEX, FLAG] -> INT, MATRIX, SparseWmma;
    SwmmacI32_16x16x64Iu4 "amdgcn.swmmac.i32.16x16x64.iu4" [FLAG, INT_AB, FLAG, INT_B, INT, INDEX, FLAG] -> INT, MATRIX, SparseWmma;
    SwmmacF32_16x16x32Fp8Fp8 "amdgcn.swmmac.f32.16x16x32.fp8.fp8" [INT_AB, INT_B, FLOAT, INDEX] -> FLOAT, MATRIX, SparseWmma;
    SwmmacF32_16x16x32Fp8Bf8 "amdgcn.swmmac.f32.16x16x32.fp8.bf8" [INT_AB, INT_B, FLOAT, INDEX] -> FLOAT, MATRIX, SparseWmma;
    SwmmacF32_16x16x32Bf8Fp8 "amdgcn.swmmac.f32.16x16x32.bf8.fp8" [INT_AB, INT_B, FLOAT, INDEX] -> FLOAT, MATRIX, SparseWmma;
    SwmmacF32_16x16x32Bf8Bf8 "amdgcn.swmmac.f32.16x16x32.bf8.bf8" [INT_AB, INT_B, FLOAT, INDEX] -> FLOAT, MATRIX, SparseWmma;

    // Sparse MFMA, from gfx942 on. The immediates are `cbsz` and `abid`, which choose a part of the index.
    SmfmacF32_16x16x32F16 "amdgcn.smfmac.f32.16x16x32.f16" [V4F16, V8F16, V4F32, I32, IMM, IMM] -> V4F32, MATRIX, SparseMfma;
    SmfmacF32_32x32x16F16 "amdgcn.smfmac.f32.32x32x16.f16" [V4F16, V8F16, V16F32, I32, IMM, IMM] -> V16F32, MATRIX, SparseMfma;
    SmfmacF32_16x16x32Bf16 "amdgcn.smfmac.f32.16x16x32.bf16" [V4I16, V8I16, V4F32, I32, IMM, IMM] -> V4F32, MATRIX, SparseMfma;
    SmfmacF32_32x32x16Bf16 "amdgcn.smfmac.f32.32x32x16.bf16" [V4I16, V8I16, V16F32, I32, IMM, IMM] -> V16F32, MATRIX, SparseMfma;
    SmfmacI32_16x16x64I8 "amdgcn.smfmac.i32.16x16x64.i8" [V2I32, V4I32, V4I32, I32, IMM, IMM] -> V4I32, MATRIX, SparseMfma;
    SmfmacI32_32x32x32I8 "amdgcn.smfmac.i32.32x32x32.i8" [V2I32, V4I32, V16I32, I32, IMM, IMM] -> V16I32, MATRIX, SparseMfma;
    SmfmacF32_16x16x64Bf8Bf8 "amdgcn.smfmac.f32.16x16x64.bf8.bf8" [V2I32, V4I32, V4F32, I32, IMM, IMM] -> V4F32, MATRIX, SparseMfma;
    SmfmacF32_16x16x64Bf8Fp8 "amdgcn.smfmac.f32.16x16x64.bf8.fp8" [V2I32, V4I32, V4F32, I32, IMM, IMM] -> V4F32, MATRIX, SparseMfma;
    SmfmacF32_16x16x64Fp8Bf8 "amdgcn.smfmac.f32.16x16x64.fp8.bf8" [V2I32, V4I32, V4F32, I32, IMM, IMM] -> V4F32, MATRIX, SparseMfma;
    SmfmacF32_16x16x64Fp8Fp8 "amdgcn.smfmac.f32.16x16x64.fp8.fp8" [V2I32, V4I32, V4F32, I32, IMM, IMM] -> V4F32, MATRIX, SparseMfma;
    SmfmacF32_32x32x32Bf8Bf8 "amdgcn.smfmac.f32.32x32x32.bf8.bf8" [V2I32, V4I32, V16F32, I32, IMM, IMM] -> V16F32, MATRIX, SparseMfma;
    SmfmacF32_32x32x32Bf8Fp8 "amdgcn.smfmac.f32.32x32x32.bf8.fp8" [V2I32, V4I32, V16F32, I32, IMM, IMM] -> V16F32, MATRIX, SparseMfma;
    SmfmacF32_32x32x32Fp8Bf8 "amdgcn.smfmac.f32.32x32x32.fp8.bf8" [V2I32, V4I32, V16F32, I32, IMM, IMM] -> V16F32, MATRIX, SparseMfma;
    SmfmacF32_32x32x32Fp8Fp8 "amdgcn.smfmac.f32.32x32x32.fp8.fp8" [V2I32, V4I32, V16F32, I32, IMM, IMM] -> V16F32, MATRIX, SparseMfma;
    SmfmacF32_16x16x64F16 "amdgcn.smfmac.f32.16x16x64.f16" [V8F16, V16F16, V4F32, I32, IMM, IMM] -> V4F32, MATRIX, SparseMfma;
    SmfmacF32_32x32x32F16 "amdgcn.smfmac.f32.32x32x32.f16" [V8F16, V16F16, V16F32, I32, IMM, IMM] -> V16F32, MATRIX, SparseMfma;
    SmfmacF32_16x16x64Bf16 "amdgcn.smfmac.f32.16x16x64.bf16" [V8BF16, V16BF16, V4F32, I32, IMM, IMM] -> V4F32, MATRIX, SparseMfma;
    SmfmacF32_32x32x32Bf16 "amdgcn.smfmac.f32.32x32x32.bf16" [V8BF16, V16BF16, V16F32, I32, IMM, IMM] -> V16F32, MATRIX, SparseMfma;
    SmfmacI32_16x16x128I8 "amdgcn.smfmac.i32.16x16x128.i8" [V4I32, V8I32, V4I32, I32, IMM, IMM] -> V4I32, MATRIX, SparseMfma;
    SmfmacI32_32x32x64I8 "amdgcn.smfmac.i32.32x32x64.i8" [V4I32, V8I32, V16I32, I32, IMM, IMM] -> V16I32, MATRIX, SparseMfma;
    SmfmacF32_16x16x128Bf8Bf8 "amdgcn.smfmac.f32.16x16x128.bf8.bf8" [V4I32, V8I32, V4F32, I32, IMM, IMM] -> V4F32, MATRIX, SparseMfma;
    SmfmacF32_16x16x128Bf8Fp8 "amdgcn.smfmac.f32.16x16x128.bf8.fp8" [V4I32, V8I32, V4F32, I32, IMM, IMM] -> V4F32, MATRIX, SparseMfma;
    SmfmacF32_16x16x128Fp8Bf8 "amdgcn.smfmac.f32.16x16x128.fp8.bf8" [V4I32, V8I32, V4F32, I32, IMM, IMM] -> V4F32, MATRIX, SparseMfma;
    SmfmacF32_16x16x128Fp8Fp8 "amdgcn.smfmac.f32.16x16x128.fp8.fp8" [V4I32, V8I32, V4F32, I32, IMM, IMM] -> V4F32, MATRIX, SparseMfma;
    SmfmacF32_32x32x64Bf8Bf8 "amdgcn.smfmac.f32.32x32x64.bf8.bf8" [V4I32, V8I32, V16F32, I32, IMM, IMM] -> V16F32, MATRIX, SparseMfma;
    SmfmacF32_32x32x64Bf8Fp8 "amdgcn.smfmac.f32.32x32x64.bf8.fp8" [V4I32, V8I32, V16F32, I32, IMM, IMM] -> V16F32, MATRIX, SparseMfma;
    SmfmacF32_32x32x64Fp8Bf8 "amdgcn.smfmac.f32.32x32x64.fp8.bf8" [V4I32, V8I32, V16F32, I32, IMM, IMM] -> V16F32, MATRIX, SparseMfma;
    SmfmacF32_32x32x64Fp8Fp8 "amdgcn.smfmac.f32.32x32x64.fp8.fp8" [V4I32, V8I32, V16F32, I32, IMM, IMM] -> V16F32, MATRIX, SparseMfma;

    // MFMA from gfx908 on. The immediates are `cbsz`, `abid` and `blgp`.
    MfmaF32_32x32x1F32 "amdgcn.mfma.f32.32x32x1f32" [F32, F32, V32F32, IMM, IMM, IMM] -> V32F32, MATRIX, Mfma;
    MfmaF32_16x16x1F32 "amdgcn.mfma.f32.16x16x1f32" [F32, F32, V16F32, IMM, IMM, IMM] -> V16F32, MATRIX, Mfma;
    MfmaF32_4x4x1F32 "amdgcn.mfma.f32.4x4x1f32" [F32, F32, V4F32, IMM, IMM, IMM] -> V4F32, MATRIX, Mfma;
    MfmaF32_32x32x2F32 "amdgcn.mfma.f32.32x32x2f32" [F32, F32, V16F32, IMM, IMM, IMM] -> V16F32, MATRIX, Mfma;
    MfmaF32_16x16x4F32 "amdgcn.mfma.f32.16x16x4f32" [F32, F32, V4F32, IMM, IMM, IMM] -> V4F32, MATRIX, Mfma;
    MfmaF32_32x32x4F16 "amdgcn.mfma.f32.32x32x4f16" [V4F16, V4F16, V32F32, IMM, IMM, IMM] -> V32F32, MATRIX, Mfma;
    MfmaF32_16x16x4F16 "amdgcn.mfma.f32.16x16x4f16" [V4F16, V4F16, V16F32, IMM, IMM, IMM] -> V16F32, MATRIX, Mfma;
    MfmaF32_4x4x4F16 "amdgcn.mfma.f32.4x4x4f16" [V4F16, V4F16, V4F32, IMM, IMM, IMM] -> V4F32, MATRIX, Mfma;
    MfmaF32_32x32x8F16 "amdgcn.mfma.f32.32x32x8f16" [V4F16, V4F16, V16F32, IMM, IMM, IMM] -> V16F32, MATRIX, Mfma;
    MfmaF32_16x16x16F16 "amdgcn.mfma.f32.16x16x16f16" [V4F16, V4F16, V4F32, IMM, IMM, IMM] -> V4F32, MATRIX, Mfma;
    MfmaI32_32x32x4I8 "amdgcn.mfma.i32.32x32x4i8" [I32, I32, V32I32, IMM, IMM, IMM] -> V32I32, MATRIX, Mfma;
    MfmaI32_16x16x4I8 "amdgcn.mfma.i32.16x16x4i8" [I32, I32, V16I32, IMM, IMM, IMM] -> V16I32, MATRIX, Mfma;
    MfmaI32_4x4x4I8 "amdgcn.mfma.i32.4x4x4i8" [I32, I32, V4I32, IMM, IMM, IMM] -> V4I32, MATRIX, Mfma;
    MfmaI32_32x32x8I8 "amdgcn.mfma.i32.32x32x8i8" [I32, I32, V16I32, IMM, IMM, IMM] -> V16I32, MATRIX, Mfma;
    MfmaI32_16x16x16I8 "amdgcn.mfma.i32.16x16x16i8" [I32, I32, V4I32, IMM, IMM, IMM] -> V4I32, MATRIX, Mfma;
    MfmaF32_32x32x2Bf16 "amdgcn.mfma.f32.32x32x2bf16" [V2I16, V2I16, V32F32, IMM, IMM, IMM] -> V32F32, MATRIX, Mfma;
    MfmaF32_16x16x2Bf16 "amdgcn.mfma.f32.16x16x2bf16" [V2I16, V2I16, V16F32, IMM, IMM, IMM] -> V16F32, MATRIX, Mfma;
    MfmaF32_4x4x2Bf16 "amdgcn.mfma.f32.4x4x2bf16" [V2I16, V2I16, V4F32, IMM, IMM, IMM] -> V4F32, MATRIX, Mfma;
    MfmaF32_32x32x4Bf16 "amdgcn.mfma.f32.32x32x4bf16" [V2I16, V2I16, V16F32, IMM, IMM, IMM] -> V16F32, MATRIX, Mfma;
    MfmaF32_16x16x8Bf16 "amdgcn.mfma.f32.16x16x8bf16" [V2I16, V2I16, V4F32, IMM, IMM, IMM] -> V4F32, MATRIX, Mfma;

    // MFMA from gfx90a on.
    MfmaF32_32x32x4Bf16_1k "amdgcn.mfma.f32.32x32x4bf16.1k" [V4I16, V4I16, V32F32, IMM, IMM, IMM] -> V32F32, MATRIX, Mfma;
    MfmaF32_16x16x4Bf16_1k "amdgcn.mfma.f32.16x16x4bf16.1k" [V4I16, V4I16, V16F32, IMM, IMM, IMM] -> V16F32, MATRIX, Mfma;
    MfmaF32_4x4x4Bf16_1k "amdgcn.mfma.f32.4x4x4bf16.1k" [V4I16, V4I16, V4F32, IMM, IMM, IMM] -> V4F32, MATRIX, Mfma;
    MfmaF32_32x32x8Bf16_1k "amdgcn.mfma.f32.32x32x8bf16.1k" [V4I16, V4I16, V16F32, IMM, IMM, IMM] -> V16F32, MATRIX, Mfma;
    MfmaF32_16x16x16Bf16_1k "amdgcn.mfma.f32.16x16x16bf16.1k" [V4I16, V4I16, V4F32, IMM, IMM, IMM] -> V4F32, MATRIX, Mfma;
    MfmaF64_16x16x4F64 "amdgcn.mfma.f64.16x16x4f64" [F64, F64, V4F64, IMM, IMM, IMM] -> V4F64, MATRIX, Mfma;
    MfmaF64_4x4x4F64 "amdgcn.mfma.f64.4x4x4f64" [F64, F64, F64, IMM, IMM, IMM] -> F64, MATRIX, Mfma;

    // MFMA from gfx942 on.
    MfmaI32_16x16x32I8 "amdgcn.mfma.i32.16x16x32.i8" [I64, I64, V4I32, IMM, IMM, IMM] -> V4I32, MATRIX, Mfma;
    MfmaI32_32x32x16I8 "amdgcn.mfma.i32.32x32x16.i8" [I64, I64, V16I32, IMM, IMM, IMM] -> V16I32, MATRIX, Mfma;
    MfmaF32_16x16x8Xf32 "amdgcn.mfma.f32.16x16x8.xf32" [V2F32, V2F32, V4F32, IMM, IMM, IMM] -> V4F32, MATRIX, Mfma;
    MfmaF32_32x32x4Xf32 "amdgcn.mfma.f32.32x32x4.xf32" [V2F32, V2F32, V16F32, IMM, IMM, IMM] -> V16F32, MATRIX, Mfma;
    MfmaF32_16x16x32Fp8Fp8 "amdgcn.mfma.f32.16x16x32.fp8.fp8" [I64, I64, V4F32, IMM, IMM, IMM] -> V4F32, MATRIX, Mfma;
    MfmaF32_32x32x16Fp8Fp8 "amdgcn.mfma.f32.32x32x16.fp8.fp8" [I64, I64, V16F32, IMM, IMM, IMM] -> V16F32, MATRIX, Mfma;
    MfmaF32_16x16x32Fp8Bf8 "amdgcn.mfma.f32.16x16x32.fp8.bf8" [I64, I64, V4F32, IMM, IMM, IMM] -> V4F32, MATRIX, Mfma;
    MfmaF32_32x32x16Fp8Bf8 "amdgcn.mfma.f32.32x32x16.fp8.bf8" [I64, I64, V16F32, IMM, IMM, IMM] -> V16F32, MATRIX, Mfma;
    MfmaF32_16x16x32Bf8Fp8 "amdgcn.mfma.f32.16x16x32.bf8.fp8" [I64, I64, V4F32, IMM, IMM, IMM] -> V4F32, MATRIX, Mfma;
    MfmaF32_32x32x16Bf8Fp8 "amdgcn.mfma.f32.32x32x16.bf8.fp8" [I64, I64, V16F32, IMM, IMM, IMM] -> V16F32, MATRIX, Mfma;
    MfmaF32_16x16x32Bf8Bf8 "amdgcn.mfma.f32.16x16x32.bf8.bf8" [I64, I64, V4F32, IMM, IMM, IMM] -> V4F32, MATRIX, Mfma;
    MfmaF32_32x32x16Bf8Bf8 "amdgcn.mfma.f32.32x32x16.bf8.bf8" [I64, I64, V16F32, IMM, IMM, IMM] -> V16F32, MATRIX, Mfma;

    // MFMA of gfx950.
    MfmaF32_16x16x32F16 "amdgcn.mfma.f32.16x16x32.f16" [V8F16, V8F16, V4F32, IMM, IMM, IMM] -> V4F32, MATRIX, Mfma;
    MfmaF32_32x32x16F16 "amdgcn.mfma.f32.32x32x16.f16" [V8F16, V8F16, V16F32, IMM, IMM, IMM] -> V16F32, MATRIX, Mfma;
    MfmaF32_16x16x32Bf16 "amdgcn.mfma.f32.16x16x32.bf16" [V8BF16, V8BF16, V4F32, IMM, IMM, IMM] -> V4F32, MATRIX, Mfma;
    MfmaF32_32x32x16Bf16 "amdgcn.mfma.f32.32x32x16.bf16" [V8BF16, V8BF16, V16F32, IMM, IMM, IMM] -> V16F32, MATRIX, Mfma;
    MfmaI32_16x16x64I8 "amdgcn.mfma.i32.16x16x64.i8" [V4I32, V4I32, V4I32, IMM, IMM, IMM] -> V4I32, MATRIX, Mfma;
    MfmaI32_32x32x32I8 "amdgcn.mfma.i32.32x32x32.i8" [V4I32, V4I32, V16I32, IMM, IMM, IMM] -> V16I32, MATRIX, Mfma;
}
