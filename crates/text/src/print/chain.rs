//! The intrinsics that take values of any type: `cs.chain` and `dead`.

use std::fmt::{self, Write};

use wavelift_ir::{Aggregate, Intrinsic, Type, Types, Value};

use super::body::{Body, suffix};

impl Body<'_> {
    /// Writes the call, and returns the declaration.
    pub(super) fn chain_intrinsic(
        &self,
        out: &mut String,
        call: Value,
        intrinsic: Intrinsic,
    ) -> Result<String, fmt::Error> {
        let mangled = |value| mangled(&self.module.types, self.function.ty(value));
        let &[callee, lanes, sgprs, vgprs, flags, ..] = self.function.arguments(call) else {
            let signature = format!("{} @{}.{}()", self.type_of(call), intrinsic.name(), mangled(call));
            write!(out, "call {signature}")?;
            return Ok(format!("declare {signature}"));
        };
        let name = format!("@{}.{}", intrinsic.name(), [callee, lanes, sgprs, vgprs].map(mangled).join("."));
        let types =
            [callee, lanes, sgprs, vgprs, flags].map(|value| self.type_of(value).to_string()).join(", ");
        let (first, rest) =
            (self.all_typed(&[callee, lanes]).to_string(), self.all_typed(&[vgprs, flags]).to_string());
        write!(
            out,
            "call void ({types}, ...) {name}({first}, {} inreg {}, {rest})",
            self.type_of(sgprs),
            self.value(sgprs)
        )?;
        Ok(format!("declare void {name}({types}, ...)"))
    }
}

/// Any type as LLVM spells it in the name of an intrinsic.
fn mangled(types: &Types, ty: Type) -> String {
    match types.aggregate(ty) {
        None => suffix(ty),
        Some(&Aggregate::Array { element, len }) => format!("a{len}{}", mangled(types, element)),
        Some(Aggregate::Struct { fields, .. }) => {
            format!("sl_{}s", fields.iter().map(|&field| mangled(types, field)).collect::<String>())
        }
    }
}
