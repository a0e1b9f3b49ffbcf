//! The MessagePack note that tells a runtime how to call each kernel.

use rmpv::Value;

use crate::error::LoadError;

/// One entry of the kernel argument segment.
#[derive(Debug)]
pub(crate) struct Parameter {
    pub offset: u32,
    pub size: u32,
    /// The `.value_kind`, such as `by_value` or `hidden_block_count_x`.
    pub kind: String,
    /// The alignment of what a pointer to dynamic LDS points to.
    pub pointee_align: u32,
}

impl Parameter {
    pub fn is_hidden(&self) -> bool {
        self.kind.starts_with("hidden_")
    }
}

/// What the note says of one kernel.
#[derive(Debug)]
pub(crate) struct Metadata {
    pub name: String,
    pub symbol: String,
    pub parameters: Vec<Parameter>,
    pub kernarg_size: u32,
    pub group_size: u32,
    pub private_size: u32,
    pub wave_size: u32,
    pub max_workgroup_size: u32,
    pub required_workgroup_size: Option<Vec<u64>>,
}

/// Reads the kernels of one note.
pub(super) fn parse(mut note: &[u8]) -> Result<Vec<Metadata>, LoadError> {
    let root = rmpv::decode::read_value_with_max_depth(&mut note, 32)
        .map_err(|error| LoadError::new(format!("the metadata is not MessagePack: {error}")))?;
    list(&root, "amdhsa.kernels").iter().map(kernel).collect()
}

fn kernel(map: &Value) -> Result<Metadata, LoadError> {
    let required = list(map, ".reqd_workgroup_size");
    Ok(Metadata {
        name: text(map, ".name")?,
        symbol: text(map, ".symbol")?,
        parameters: list(map, ".args").iter().map(parameter).collect::<Result<_, _>>()?,
        kernarg_size: number(map, ".kernarg_segment_size")?,
        group_size: number(map, ".group_segment_fixed_size")?,
        private_size: number(map, ".private_segment_fixed_size")?,
        wave_size: number(map, ".wavefront_size")?,
        max_workgroup_size: number(map, ".max_flat_workgroup_size")?,
        required_workgroup_size: (!required.is_empty())
            .then(|| required.iter().filter_map(Value::as_u64).collect()),
    })
}

fn parameter(map: &Value) -> Result<Parameter, LoadError> {
    Ok(Parameter {
        offset: number(map, ".offset")?,
        size: number(map, ".size")?,
        kind: text(map, ".value_kind")?,
        pointee_align: number(map, ".pointee_align").unwrap_or(1).max(1),
    })
}

fn list<'a>(map: &'a Value, key: &str) -> &'a [Value] {
    map[key].as_array().map_or(&[], Vec::as_slice)
}

fn text(map: &Value, key: &str) -> Result<String, LoadError> {
    map[key].as_str().map(str::to_owned).ok_or_else(|| missing(key))
}

fn number(map: &Value, key: &str) -> Result<u32, LoadError> {
    map[key].as_u64().and_then(|number| number.try_into().ok()).ok_or_else(|| missing(key))
}

fn missing(key: &str) -> LoadError {
    LoadError::new(format!("the metadata has no valid `{key}`"))
}
