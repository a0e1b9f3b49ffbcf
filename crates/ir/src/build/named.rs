//! Rare operations and attributes, by the names that LLVM gives them.

use super::{FunctionBuilder, Type, Value};
use crate::{Error, Intrinsic};

/// The `amdgpu-` attributes that a function holds as fields, not as text.
const TYPED_ATTRIBUTES: [&str; 6] = [
    "amdgpu-dx10-clamp",
    "amdgpu-flat-work-group-size",
    "amdgpu-ieee",
    "amdgpu-num-sgpr",
    "amdgpu-num-vgpr",
    "amdgpu-waves-per-eu",
];

const FRAME_POINTERS: [&str; 5] = ["all", "non-leaf", "non-leaf-no-reserve", "none", "reserved"];

/// What has no method of its own.
impl FunctionBuilder<'_> {
    /// Calls the intrinsic that LLVM IR calls `name`, such as `llvm.amdgcn.s.wqm`, without the suffixes for its
    /// types. The arguments and `result` are as LLVM declares them.
    ///
    /// Intrinsics that stand for other operations here, such as `llvm.memcpy` and those of images, have only
    /// their methods.
    pub fn call_intrinsic(&mut self, name: &str, result: Type, arguments: &[Value]) -> Value {
        self.make("call_intrinsic", |f| {
            let unknown = || Error::unsupported(format!("there is no intrinsic `{name}`"));
            let intrinsic = Intrinsic::from_name(name).ok_or_else(unknown)?;
            f.intrinsic(intrinsic, result.lower(f.module.owner)?, &f.all_values(arguments)?)
        })
    }

    /// Sets `frame-pointer`, or one of LLVM's `amdgpu-` attributes of a function that has no method here, such as
    /// `amdgpu-no-heap-ptr`. One that wavelift does not know has no effect.
    pub fn set_attribute(&mut self, name: &str, value: &str) {
        self.record("set_attribute", |f| {
            if TYPED_ATTRIBUTES.contains(&name) {
                return Err(Error::invalid(format!("`{name}` is set by a method of its own")));
            }
            if !name.starts_with("amdgpu-") && name != "frame-pointer" {
                return Err(Error::unsupported(format!("there is no attribute `{name}`")));
            }
            if name == "frame-pointer" && !FRAME_POINTERS.contains(&value) {
                return Err(Error::invalid(format!("`{name}` cannot be {value:?}")));
            }
            let attributes = &mut f.function.attributes.target_specific;
            attributes.retain(|(key, _)| key != name);
            attributes.push((name.to_owned(), value.to_owned()));
            Ok(())
        });
    }
}
