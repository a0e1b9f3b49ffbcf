//! Attributes of functions, parameters and calls.

use wavelift_ir::{Align, Attributes, DenormalMode, Denormals, InlineHint, Param, ParamFlags, Result};

use super::Reader;
use super::cursor::Cursor;
use crate::spelling::PARAM_FLAGS;

/// Whether `word` is an attribute of a parameter that the compiler may ignore.
fn is_param_hint(word: &str) -> bool {
    matches!(word, "noundef" | "nonnull" | "nocapture" | "captures" | "nofree" | "returned" | "immarg")
        || matches!(word, "dereferenceable" | "dereferenceable_or_null" | "range" | "nofpclass" | "noext")
        || matches!(word, "writable" | "initializes" | "dead_on_unwind" | "dead_on_return" | "elementtype")
        || matches!(word, "allocalign" | "allocptr")
}

/// The attributes of a function that the compiler may ignore, apart from the `sanitize_*` family.
#[rustfmt::skip]
const FUNCTION_HINTS: &[&str] = &[
    "nounwind", "memory", "nofree", "nosync", "willreturn", "norecurse", "nocallback", "mustprogress",
    "speculatable", "readnone", "readonly", "writeonly", "argmemonly", "inaccessiblememonly",
    "inaccessiblemem_or_argmemonly", "noreturn", "cold", "hot", "optnone", "optsize", "optdebug", "minsize",
    "nobuiltin", "builtin", "noduplicate", "nomerge", "strictfp", "uwtable", "ssp", "sspreq", "sspstrong",
    "noimplicitfloat", "noredzone", "nonlazybind", "null_pointer_is_valid", "noprofile", "skipprofile",
    "allockind", "allocsize", "alignstack", "nocf_check", "nodivergencesource", "nocreateundeforpoison",
    "nosanitize_bounds", "nosanitize_coverage", "disable_sanitizer_instrumentation", "vscale_range",
    "jumptable", "comdat",
];

/// What may follow a function's parameters, changes its meaning, and is not supported.
#[rustfmt::skip]
const REFUSED: &[&str] = &[
    "naked", "returns_twice", "presplitcoroutine", "safestack", "shadowcallstack", "section", "partition", "gc",
    "prefix", "prologue", "personality",
];

const DENORMALS: &str = "denormal-fp-math";
const DENORMALS_F32: &str = "denormal-fp-math-f32";

impl<'a> Reader<'a> {
    /// The number after `align`.
    #[inline(never)]
    pub(super) fn alignment(&mut self) -> Result<Align> {
        let start = self.cursor;
        Align::new(self.cursor.number()?)
            .ok_or_else(|| start.invalid("an alignment must be a power of two, up to 2^32"))
    }

    /// Reads the attributes of a parameter, an argument or a result into `param`.
    #[inline]
    pub(super) fn param_attributes(&mut self, param: &mut Param) -> Result<()> {
        while self.may_be_at_param_attribute() && self.param_attribute(param)? {}
        Ok(())
    }

    #[inline]
    pub(super) fn may_be_at_param_attribute(&self) -> bool {
        matches!(self.cursor.peek(), b'a'..=b'z' | b'"')
    }

    fn param_attribute(&mut self, param: &mut Param) -> Result<bool> {
        let start = self.cursor;
        let word = self.cursor.word();
        if is_param_hint(word) {
            self.cursor.skip_arguments()?;
        } else if let Some(&(_, flag)) = PARAM_FLAGS.iter().find(|row| row.0 == word) {
            param.flags |= flag;
            if ParamFlags::POINTEE.contains(flag) {
                self.cursor.expect(b'(')?;
                param.pointee = Some(self.sized_type()?);
                self.cursor.expect(b')')?;
            }
        } else if word == "align" {
            let bracketed = self.cursor.eat(b'(');
            param.align = Some(self.alignment()?);
            if bracketed {
                self.cursor.expect(b')')?;
            }
        } else if word.is_empty() {
            if self.cursor.string()? == "amdgpu-hidden-argument" {
                return Err(start.unsupported("a hidden argument that is preloaded"));
            }
            if self.cursor.eat(b'=') {
                self.cursor.string()?;
            }
        } else if matches!(word, "inalloca" | "preallocated" | "nest" | "alignstack")
            || word.starts_with("swift")
        {
            return Err(start.unsupported(format_args!("the attribute `{word}`")));
        } else {
            self.cursor = start;
            return Ok(false);
        }
        Ok(true)
    }

    /// `attributes #N = { ... }`, which is read for each function that uses it.
    pub(super) fn attribute_group(&mut self) -> Result<()> {
        self.cursor.expect(b'#')?;
        let number = self.cursor.number()?;
        self.cursor.expect(b'=')?;
        self.attribute_groups.define(number, self.cursor);
        self.cursor.skip_group()
    }

    /// Gives each function its attributes, now that every group is known.
    pub(super) fn apply_attributes(&mut self) -> Result<()> {
        self.attribute_groups.close();
        for (id, list) in std::mem::take(&mut self.attribute_lists) {
            let mut attributes = Attributes::default();
            self.read_at(list, |reader| reader.function_attributes(&mut attributes, true))
                .map_err(|error| error.in_function(&self.module.functions[id].name))?;
            if attributes.get(DENORMALS_F32).is_none() {
                attributes.denormals_f32 = attributes.denormals;
            }
            attributes.target_specific.retain(|(name, _)| name != DENORMALS_F32);
            self.module.functions[id].attributes = attributes;
        }
        Ok(())
    }

    /// Reads the attributes of a function or a call, and those of the groups it names if `follow_groups`.
    pub(super) fn function_attributes(
        &mut self,
        attributes: &mut Attributes,
        follow_groups: bool,
    ) -> Result<()> {
        loop {
            match self.cursor.peek() {
                b'#' if self.cursor.peek_at(1).is_ascii_digit() => {
                    self.cursor.advance(1);
                    let number = self.cursor.number()?;
                    if follow_groups {
                        self.group_attributes(number, attributes)?;
                    }
                }
                b'"' if self.string_attribute(attributes)? => {}
                b'a'..=b'z' if self.keyword_attribute(attributes)? => {}
                _ => return Ok(()),
            }
        }
    }

    /// As in LLVM, a group that is never defined is empty, and one that is defined twice has both parts.
    fn group_attributes(&mut self, number: u32, attributes: &mut Attributes) -> Result<()> {
        for entry in self.attribute_groups.entries(number) {
            self.read_at(self.attribute_groups.place(entry), |reader| {
                reader.cursor.expect(b'{')?;
                reader.function_attributes(attributes, false)?;
                match reader.cursor.peek_word() {
                    "" => reader.cursor.expect(b'}'),
                    word => Err(reader.cursor.unsupported(format_args!("the attribute `{word}`"))),
                }
            })?;
        }
        Ok(())
    }

    fn keyword_attribute(&mut self, attributes: &mut Attributes) -> Result<bool> {
        let start = self.cursor;
        let word = self.cursor.word();
        let is_label = self.cursor.peek() == b':';
        match word {
            "alwaysinline" if !is_label => attributes.inline = InlineHint::Always,
            "inlinehint" if !is_label => {
                if attributes.inline == InlineHint::None {
                    attributes.inline = InlineHint::Prefer;
                }
            }
            "noinline" if !is_label => attributes.inline = InlineHint::Never,
            "convergent" if !is_label => attributes.convergent = true,
            "align" if !is_label => {
                self.cursor.eat(b'=');
                attributes.align = Some(self.alignment()?);
            }
            "denormal_fpenv" if !is_label => self.denormal_environment(attributes)?,
            // The words that most often follow a list of attributes, to spare the searches below.
            "call" | "tail" | "store" | "br" | "ret" | "fence" | "declare" | "define" | "attributes" => {
                self.cursor = start;
                return Ok(false);
            }
            _ if !is_label && (FUNCTION_HINTS.contains(&word) || word.starts_with("sanitize_")) => {
                self.cursor.skip_arguments()?;
                if self.cursor.eat(b'=') {
                    self.cursor.skip_token()?;
                }
            }
            _ if !is_label && REFUSED.contains(&word) => {
                return Err(start.unsupported(format_args!("`{word}` on a function")));
            }
            _ => {
                self.cursor = start;
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// `(results|operands, float: results|operands)`, of which either part may be missing.
    fn denormal_environment(&mut self, attributes: &mut Attributes) -> Result<()> {
        self.cursor.expect(b'(')?;
        self.list(b')', |reader| {
            let cursor = &mut reader.cursor;
            let is_for_singles = cursor.eat_word("float") && cursor.expect(b':').map(|()| true)?;
            let output = denormal_mode(cursor)?;
            let input = if cursor.eat(b'|') { denormal_mode(cursor)? } else { output };
            if is_for_singles {
                set_denormals_f32(attributes, Denormals { output, input });
            } else {
                attributes.denormals = Denormals { output, input };
            }
            Ok(())
        })
    }

    /// Says whether there was one, and not the label of a block.
    fn string_attribute(&mut self, attributes: &mut Attributes) -> Result<bool> {
        let start = self.cursor;
        let name = self.cursor.string()?;
        if self.cursor.peek() == b':' {
            self.cursor = start;
            return Ok(false);
        }
        let value = if self.cursor.eat(b'=') { self.cursor.string()? } else { "".into() };
        set_attribute(attributes, &name, &value).map(|()| true).ok_or_else(|| {
            start.invalid(format_args!("\"{value}\" is not a value of the attribute \"{name}\""))
        })
    }
}

fn denormal_mode(cursor: &mut Cursor<'_>) -> Result<DenormalMode> {
    cursor.keyword("a mode for denormals", |word| match word {
        "preservesign" => Some(DenormalMode::PreserveSign),
        "positivezero" => Some(DenormalMode::PositiveZero),
        _ => DenormalMode::from_keyword(word),
    })
}

fn set_denormals_f32(attributes: &mut Attributes, denormals: Denormals) {
    attributes.denormals_f32 = denormals;
    // Tells `apply_attributes` that the general mode does not apply to `f32`.
    attributes.target_specific.push((DENORMALS_F32.to_owned(), String::new()));
}

/// Applies `"name"="value"`, or returns `None` if the value is malformed.
fn set_attribute(attributes: &mut Attributes, name: &str, value: &str) -> Option<()> {
    let number = |text: &str| text.trim().parse::<u32>().ok();
    let pair = || value.split_once(',').map_or((value, None), |(first, second)| (first, Some(second)));
    let denormals = || {
        let (first, second) = pair();
        let output = DenormalMode::from_keyword(first)?;
        Some(Denormals { output, input: second.map_or(Some(output), DenormalMode::from_keyword)? })
    };
    match name {
        "amdgpu-flat-work-group-size" => {
            let (first, second) = pair();
            attributes.flat_workgroup_size = Some((number(first)?, number(second?)?))
        }
        "amdgpu-waves-per-eu" => {
            let (first, second) = pair();
            let most = second.map_or(Some(0), number)?;
            attributes.waves_per_eu = Some((number(first)?, (most > 0).then_some(most)));
        }
        "amdgpu-num-vgpr" => attributes.max_vgprs = Some(number(value)?).filter(|&count| count > 0),
        "amdgpu-num-sgpr" => attributes.max_sgprs = Some(number(value)?).filter(|&count| count > 0),
        "amdgpu-ieee" => attributes.ieee_mode = Some(value.parse().ok()?),
        "amdgpu-dx10-clamp" => attributes.dx10_clamp = Some(value.parse().ok()?),
        "uniform-work-group-size" => {
            attributes.uniform_workgroup_size = value.is_empty() || value.parse().ok()?
        }
        "target-cpu" => attributes.target_cpu = Some(value.to_owned()),
        "target-features" => attributes.target_features = Some(value.to_owned()),
        DENORMALS => attributes.denormals = denormals()?,
        DENORMALS_F32 => set_denormals_f32(attributes, denormals()?),
        _ if name.starts_with("amdgpu-")
            || matches!(name, Attributes::PIXEL_INPUTS | "frame-pointer" | "device-init" | "device-fini") =>
        {
            attributes.target_specific.push((name.to_owned(), value.to_owned()));
        }
        _ => {}
    }
    Some(())
}
