//! Reads WGSL, GLSL and SPIR-V.

use naga::valid::{Capabilities, ValidationFlags, Validator};
use naga::{ShaderStage, Span, front};
use wavelift::{Error, ErrorKind, Module, Position, Result};

use super::options::{Language, Options};

#[inline(never)]
pub fn read(bytes: &[u8], language: Language, flags: &Options) -> Result<Module> {
    let text = match language {
        Language::Spirv => None,
        _ => Some(
            str::from_utf8(bytes)
                .map_err(|_| invalid("the input is not text, or not saved as UTF-8", None, None))?,
        ),
    };
    let text = text.map(|text| text.trim_start_matches('\u{feff}'));
    let module = match text {
        None => front::spv::parse_u8_slice(bytes, &front::spv::Options::default()).map_err(|error| {
            invalid(&format!("the input is not valid SPIR-V: {}", causes(&error)), None, None)
        })?,
        Some(text) if language == Language::Glsl => read_glsl(text)?,
        Some(text) => read_wgsl(text)?,
    };
    let info =
        Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module).map_err(|error| {
            // The spans go from the function inwards.
            invalid(&causes(error.as_inner()), text, error.spans().last().map(|&(span, _)| span))
        })?;

    let mut options = wavelift_naga::Options::new();
    options = text.into_iter().fold(options, wavelift_naga::Options::with_source);
    options = flags.entry.iter().fold(options, |options, name| options.with_entry_point(name));
    options = flags.overrides.iter().fold(options, |options, it| options.with_override(&it.key, it.number));
    Ok(wavelift_naga::translate(&module, &info, &options)?.into_module())
}

fn read_wgsl(text: &str) -> Result<naga::Module> {
    front::wgsl::parse_str(text).map_err(|error| {
        let (span, label) = error.labels().next().unzip();
        let label = label.filter(|label| !label.is_empty() && !error.message().contains(label));
        let detail = label.map_or(String::new(), |label| format!(": {label}"));
        invalid(&format!("{}{detail}", error.message()), Some(text), span)
    })
}

fn read_glsl(text: &str) -> Result<naga::Module> {
    front::glsl::Frontend::default().parse(&ShaderStage::Compute.into(), text).map_err(|errors| {
        let first = errors.errors.first();
        let message = first.map_or(errors.to_string(), |error| error.kind.to_string());
        invalid(&message, Some(text), first.map(|error| error.meta))
    })
}

/// The error's message, and then those of its causes.
fn causes(error: &dyn std::error::Error) -> String {
    let chain = std::iter::successors(Some(error), |error| (*error).source());
    chain.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}

fn invalid(message: &str, text: Option<&str>, span: Option<Span>) -> Error {
    let before = text.zip(span).and_then(|(text, span)| text.get(..span.to_range()?.start));
    let position = before.map(|before| {
        let line = before.rsplit('\n').next().unwrap_or_default();
        Position::new(before.matches('\n').count() as u32 + 1, line.chars().count() as u32 + 1)
    });
    Error::new(ErrorKind::Invalid, message).at(position)
}
