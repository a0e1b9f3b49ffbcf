//! What a host chooses about a translation.

use wavelift::FastMath;

/// How to [`translate`](crate::translate) a module. The defaults are as WebGPU requires.
#[derive(Clone, Debug)]
pub struct Options<'a> {
    pub(crate) source: Option<&'a str>,
    pub(crate) entry_point: Option<&'a str>,
    pub(crate) overrides: Vec<(String, f64)>,
    pub(crate) checks_bounds: bool,
    pub(crate) zeroes_workgroup_memory: bool,
    pub(crate) fast_math: FastMath,
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'a> Options<'a> {
    /// The defaults.
    pub fn new() -> Self {
        Self {
            source: None,
            entry_point: None,
            overrides: Vec::new(),
            checks_bounds: true,
            zeroes_workgroup_memory: true,
            fast_math: FastMath::CONTRACT | FastMath::APPROXIMATE,
        }
    }

    /// Gives the text that the module was read from, so that errors here and in compiling have a position.
    #[must_use]
    pub fn with_source(self, source: &'a str) -> Self {
        Self { source: Some(source), ..self }
    }

    /// Translates only this entry point.
    #[must_use]
    pub fn with_entry_point(self, name: &'a str) -> Self {
        Self { entry_point: Some(name), ..self }
    }

    /// Sets an override (a specialisation constant). `key` is its id in decimal if it has one, and else its name.
    #[must_use]
    pub fn with_override(mut self, key: &str, value: f64) -> Self {
        self.overrides.push((key.to_owned(), value));
        self
    }

    /// Chooses whether indexes are checked. If not, one that is out of bounds is undefined behaviour.
    #[must_use]
    pub fn with_bounds_checks(self, check: bool) -> Self {
        Self { checks_bounds: check, ..self }
    }

    /// Chooses whether workgroup variables start as zero. If not, they start undefined.
    #[must_use]
    pub fn with_zeroed_workgroup_memory(self, zero: bool) -> Self {
        Self { zeroes_workgroup_memory: zero, ..self }
    }

    /// Sets the freedoms of float operations. The default is [`FastMath::CONTRACT`] and
    /// [`FastMath::APPROXIMATE`], both of which WGSL allows.
    #[must_use]
    pub fn with_fast_math(self, fast_math: FastMath) -> Self {
        Self { fast_math, ..self }
    }
}
