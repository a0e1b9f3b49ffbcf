//! What a host sets for all the functions of a module, whatever they say themselves.

use std::borrow::Cow;

use wavelift_ir::{self as ir, Denormals};

use crate::Compiler;

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Overrides {
    code_object_version: Option<u32>,
    max_vgprs: Option<u32>,
    max_sgprs: Option<u32>,
    min_occupancy: Option<u32>,
    flush_f32: Option<bool>,
    flush_f16_f64: Option<bool>,
}

/// Settings that win over what a module and its functions say.
impl Compiler {
    /// Sets the version of the code object format. The default is 6; ROCm before 6.1 needs 5. A version that is
    /// not supported is an error when a module is compiled.
    #[must_use]
    pub fn with_code_object_version(mut self, version: u32) -> Self {
        self.overrides.code_object_version = Some(version);
        self
    }

    /// As [`set_max_vgprs`](crate::FunctionBuilder::set_max_vgprs), for every function.
    #[must_use]
    pub fn with_max_vgprs(mut self, count: u32) -> Self {
        self.overrides.max_vgprs = Some(count);
        self
    }

    /// As [`set_max_sgprs`](crate::FunctionBuilder::set_max_sgprs), for every function.
    #[must_use]
    pub fn with_max_sgprs(mut self, count: u32) -> Self {
        self.overrides.max_sgprs = Some(count);
        self
    }

    /// As [`set_min_occupancy`](crate::FunctionBuilder::set_min_occupancy), for every function.
    #[must_use]
    pub fn with_min_occupancy(mut self, waves: u32) -> Self {
        self.overrides.min_occupancy = Some(waves);
        self
    }

    /// As [`set_flush_f32_denormals`](crate::FunctionBuilder::set_flush_f32_denormals), for every function.
    #[must_use]
    pub fn with_flush_f32_denormals(mut self, flush: bool) -> Self {
        self.overrides.flush_f32 = Some(flush);
        self
    }

    /// As [`set_flush_f16_f64_denormals`](crate::FunctionBuilder::set_flush_f16_f64_denormals), for every function.
    #[must_use]
    pub fn with_flush_f16_f64_denormals(mut self, flush: bool) -> Self {
        self.overrides.flush_f16_f64 = Some(flush);
        self
    }
}

impl Overrides {
    pub fn apply(self, module: &ir::Module) -> Cow<'_, ir::Module> {
        if self == Self::default() {
            return Cow::Borrowed(module);
        }
        let mut module = module.clone();
        module.code_object_version = self.code_object_version.or(module.code_object_version);
        for attributes in module.functions.values_mut().map(|function| &mut function.attributes) {
            attributes.max_vgprs = self.max_vgprs.or(attributes.max_vgprs);
            attributes.max_sgprs = self.max_sgprs.or(attributes.max_sgprs);
            attributes.denormals_f32 = self.flush_f32.map_or(attributes.denormals_f32, Denormals::flushed_if);
            attributes.denormals = self.flush_f16_f64.map_or(attributes.denormals, Denormals::flushed_if);
            if let Some(waves) = self.min_occupancy {
                attributes.set_min_waves(waves);
            }
        }
        Cow::Owned(module)
    }
}
