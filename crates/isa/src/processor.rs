//! The processors and what sets each apart.

use crate::Features;

/// A family of processors that share their instruction encodings. CDNA is part of gfx9.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Generation {
    /// Southern Islands.
    Gfx6 = 6,
    /// Sea Islands.
    Gfx7,
    /// Volcanic Islands.
    Gfx8,
    /// Vega and CDNA.
    Gfx9,
    /// RDNA and RDNA2.
    Gfx10,
    /// RDNA3 and RDNA3.5.
    Gfx11,
    /// RDNA4.
    Gfx12,
}

struct Row {
    name: &'static str,
    aliases: &'static [&'static str],
    elf_mach: u8,
    generation: Generation,
    features: Features,
}

/// Builds a set from flag names.
macro_rules! features {
    ($($name:ident)*) => { Features::all_of(&[$(Features::$name),*]) };
}

const GFX6: Features = features!(MAD_F32 SMEM_VCCZ_BUG);
const GFX7: Features = GFX6;
const GFX8: Features = features!(MAD_F32);
const GFX9: Features = features!(FAST_FMA_F32 SUPPORTS_XNACK NEGATIVE_SCRATCH_OFFSET_BUG);
const VEGA: Features = GFX9.union(features!(MAD_F32 IMAGE_GATHER4_D16_BUG));
const DEEP_LEARNING: Features = features!(FMA_MIX FMAC_F32 DOT);
const CDNA: Features = GFX9.union(DEEP_LEARNING).union(features!(CDNA1_PLUS SUPPORTS_SRAMECC));
const CDNA2: Features =
    CDNA.union(features!(CDNA2_PLUS PACKED_WORK_ITEM_IDS BACK_OFF_BARRIER SHIFT64_HIGH_REGISTER_BUG));
const CDNA3: Features = CDNA2.union(features!(CDNA3_PLUS ARCHITECTED_SCRATCH FP8));
const RDNA: Features = features!(FAST_FMA_F32 FMA_MIX FMAC_F32 BACK_OFF_BARRIER);
const GFX10_1: Features = RDNA.union(features!(
    MAD_F32 SUPPORTS_XNACK NEGATIVE_UNALIGNED_SCRATCH_OFFSET_BUG FLAT_OFFSET_BUG LDS_MISALIGNED_BUG
    BRANCH_OFFSET_3F_BUG INST_PREFETCH_BUG VMEM_TO_SCALAR_WRITE_HAZARD SMEM_TO_VECTOR_WRITE_HAZARD
    VCMPX_EXEC_WAR_HAZARD LDS_BRANCH_VMEM_HAZARD NSA_TO_VMEM_HAZARD FLOAT_ATOMIC_DENORM_HAZARD
    VCMPX_PERMLANE_HAZARD
));
const GFX10_3: Features = RDNA.union(features!(GFX10_3_PLUS DOT MSAA_LOAD FLOAT_ATOMIC_DENORM_HAZARD));
const RDNA3_PLUS: Features =
    RDNA.union(features!(GFX10_3_PLUS DOT PACKED_WORK_ITEM_IDS ARCHITECTED_SCRATCH VCMPX_PERMLANE_HAZARD));
const GFX11: Features = RDNA3_PLUS
    .union(features!(SCRATCH_SWIZZLE_BUG PARTIAL_FORWARDING_HAZARD MASK_WRITE_HAZARD DUAL_INTERLOCK_HAZARD));
const GFX11_0: Features =
    GFX11.union(features!(MAD64_OVERLAP_BUG TRAP_2_BUG MSAA_LOAD_DST_SEL_BUG TRANS_USE_HAZARD));
const GFX11_5: Features = GFX11.union(features!(SALU_FLOAT EXPORT_PRIORITY_HAZARD));
const GFX12: Features = RDNA3_PLUS
    .union(features!(SALU_FLOAT FP8 ARCHITECTED_SGPRS EXTRA_VGPRS GETPC_ZERO_EXTENDS SGPR_READ_HAZARD));

/// Adds the generation's flags, and the flag that stands for the absence of each missing one.
const fn completed(generation: Generation, mut features: Features) -> Features {
    const OPPOSITES: [(Features, Features); 5] = [
        (Features::GFX10_3_PLUS, Features::BEFORE_GFX10_3),
        (Features::CDNA2_PLUS, Features::NOT_CDNA2_PLUS),
        (Features::CDNA3_PLUS, Features::NOT_CDNA3_PLUS),
        (Features::CDNA4_PLUS, Features::NOT_CDNA4_PLUS),
        (Features::ARCHITECTED_SCRATCH, Features::BUFFER_SCRATCH),
    ];
    let mut i = 0;
    while i < OPPOSITES.len() {
        if !features.contains(OPPOSITES[i].0) {
            features = features.union(OPPOSITES[i].1);
        }
        i += 1;
    }
    let mut number = 6;
    while number <= 12 {
        let (first, last) = (generation as u8 >= number, generation as u8 <= number);
        features = features
            .union(Features::generations(if first { number } else { 6 }, if last { number } else { 12 }));
        number += 1;
    }
    features
}

macro_rules! processors {
    ($($variant:ident $name:literal $(| $alias:literal)*, $mach:literal, $generation:ident,
        $family:ident $(+ $extra:ident)*;)*) => {
        /// One chip design.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Processor {
            $(#[doc = $name] $variant,)*
        }

        impl Processor {
            /// Every processor, oldest generation first.
            pub const ALL: &[Self] = &[$(Self::$variant),*];
        }

        const ROWS: &[Row] = &[$(Row {
            name: $name,
            aliases: &[$($alias),*],
            elf_mach: $mach,
            generation: Generation::$generation,
            features: completed(Generation::$generation, $family.union(features!($($extra)*))),
        }),*];
    };
}

processors! {
    Gfx600 "gfx600" | "tahiti", 0x20, Gfx6, GFX6 + FAST_FMA_F32;
    Gfx601 "gfx601" | "pitcairn" | "verde", 0x21, Gfx6, GFX6;
    Gfx602 "gfx602" | "hainan" | "oland", 0x3a, Gfx6, GFX6;
    Gfx700 "gfx700" | "kaveri", 0x22, Gfx7, GFX7;
    Gfx701 "gfx701" | "hawaii", 0x23, Gfx7, GFX7 + FAST_FMA_F32;
    Gfx702 "gfx702", 0x24, Gfx7, GFX7 + FAST_FMA_F32 + LDS_16_BANKS;
    Gfx703 "gfx703" | "kabini" | "mullins", 0x25, Gfx7, GFX7 + LDS_16_BANKS;
    Gfx704 "gfx704" | "bonaire", 0x26, Gfx7, GFX7;
    Gfx705 "gfx705", 0x3b, Gfx7, GFX7 + LDS_16_BANKS;
    Gfx801 "gfx801" | "carrizo", 0x28, Gfx8, GFX8 + UNPACKED_D16 + FAST_FMA_F32 + SUPPORTS_XNACK;
    Gfx802 "gfx802" | "iceland" | "tonga", 0x29, Gfx8, GFX8 + UNPACKED_D16 + SGPR_INIT_BUG;
    Gfx803 "gfx803" | "fiji" | "polaris10" | "polaris11", 0x2a, Gfx8, GFX8 + UNPACKED_D16;
    Gfx805 "gfx805" | "tongapro", 0x3c, Gfx8, GFX8 + UNPACKED_D16 + SGPR_INIT_BUG;
    Gfx810 "gfx810" | "stoney", 0x2b, Gfx8,
        GFX8 + SUPPORTS_XNACK + LDS_16_BANKS + IMAGE_GATHER4_D16_BUG + IMAGE_STORE_D16_BUG;
    Gfx900 "gfx900", 0x2c, Gfx9, VEGA + MAD_MIX;
    Gfx902 "gfx902", 0x2d, Gfx9, VEGA + MAD_MIX;
    Gfx904 "gfx904", 0x2e, Gfx9, VEGA + FMA_MIX;
    Gfx906 "gfx906", 0x2f, Gfx9, VEGA + FMA_MIX + FMAC_F32 + DOT + SUPPORTS_SRAMECC;
    Gfx908 "gfx908", 0x30, Gfx9, CDNA + MAD_F32 + IMAGE_GATHER4_D16_BUG + MFMA_CONSTANT_BUG;
    Gfx909 "gfx909", 0x31, Gfx9, VEGA + MAD_MIX;
    Gfx90a "gfx90a", 0x3f, Gfx9, CDNA2 + MAD_F32;
    Gfx90c "gfx90c", 0x32, Gfx9, VEGA + MAD_MIX;
    Gfx942 "gfx942", 0x4c, Gfx9, CDNA3 + FP8_FNUZ + FP8_VOP1_BUG;
    Gfx950 "gfx950", 0x4f, Gfx9, CDNA3 + CDNA4_PLUS;
    Gfx1010 "gfx1010", 0x33, Gfx10, GFX10_1;
    Gfx1011 "gfx1011", 0x34, Gfx10, GFX10_1 + DOT;
    Gfx1012 "gfx1012", 0x35, Gfx10, GFX10_1 + DOT;
    Gfx1013 "gfx1013", 0x42, Gfx10, GFX10_1 + MSAA_LOAD;
    Gfx1030 "gfx1030", 0x36, Gfx10, GFX10_3;
    Gfx1031 "gfx1031", 0x37, Gfx10, GFX10_3;
    Gfx1032 "gfx1032", 0x38, Gfx10, GFX10_3;
    Gfx1033 "gfx1033", 0x39, Gfx10, GFX10_3;
    Gfx1034 "gfx1034", 0x3e, Gfx10, GFX10_3;
    Gfx1035 "gfx1035", 0x3d, Gfx10, GFX10_3;
    Gfx1036 "gfx1036", 0x45, Gfx10, GFX10_3;
    Gfx1100 "gfx1100", 0x41, Gfx11, GFX11_0 + EXTRA_VGPRS + USER_SGPR_INIT_16_BUG;
    Gfx1101 "gfx1101", 0x46, Gfx11, GFX11_0 + EXTRA_VGPRS;
    Gfx1102 "gfx1102", 0x47, Gfx11, GFX11_0 + USER_SGPR_INIT_16_BUG;
    Gfx1103 "gfx1103", 0x44, Gfx11, GFX11_0;
    Gfx1150 "gfx1150", 0x43, Gfx11, GFX11_5 + POINT_SAMPLE_ACCELERATION;
    Gfx1151 "gfx1151", 0x4a, Gfx11, GFX11_5 + POINT_SAMPLE_ACCELERATION + EXTRA_VGPRS;
    Gfx1152 "gfx1152", 0x55, Gfx11, GFX11_5 + POINT_SAMPLE_ACCELERATION;
    Gfx1153 "gfx1153", 0x58, Gfx11, GFX11_5;
    Gfx1200 "gfx1200", 0x48, Gfx12, GFX12;
    Gfx1201 "gfx1201", 0x4e, Gfx12, GFX12;
}

impl Processor {
    const fn row(self) -> &'static Row {
        &ROWS[self as usize]
    }

    /// Finds a processor by its `gfx` name or by one of LLVM's other names for it, such as `tahiti`.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|p| p.name() == name || p.aliases().contains(&name))
    }

    /// Finds a processor by the `EF_AMDGPU_MACH` field of an ELF header's flags.
    pub fn from_elf_mach(mach: u8) -> Option<Self> {
        Self::ALL.iter().copied().find(|p| p.elf_mach() == mach)
    }

    /// The `gfx` name.
    pub const fn name(self) -> &'static str {
        self.row().name
    }

    /// LLVM's other names.
    pub const fn aliases(self) -> &'static [&'static str] {
        self.row().aliases
    }

    /// The `EF_AMDGPU_MACH` field of an ELF header's flags.
    pub const fn elf_mach(self) -> u8 {
        self.row().elf_mach
    }

    /// The generation.
    pub const fn generation(self) -> Generation {
        self.row().generation
    }

    /// The features of the chip itself; a [`Target`](crate::Target) adds those of its settings.
    pub const fn features(self) -> Features {
        self.row().features
    }

    /// Whether the chip has all of `features`.
    pub const fn has(self, features: Features) -> bool {
        self.features().contains(features)
    }
}

impl std::fmt::Display for Processor {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name())
    }
}
