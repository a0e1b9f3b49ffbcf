//! The kernel of an entry point: its arguments, its built-in inputs and the set-up of global variables.

use naga::{AddressSpace, Binding, BuiltIn, GlobalVariable, Handle, StorageAccess};
use wavelift::{Axis, Module, Result, Type, Value};

use crate::body::Body;
use crate::memory::{Item, Place};
use crate::shape::{MAX_ALIGN, Shape, Shapes};
use crate::unit::{Unit, is_volatile};
use crate::{Argument, EntryPoint, malformed, unsupported};

const AXES: [Axis; 3] = [Axis::X, Axis::Y, Axis::Z];

impl Unit<'_> {
    pub fn kernel(&self, entry: &naga::EntryPoint, output: &mut Module) -> Result<EntryPoint> {
        let (arguments, info) = (self.arguments()?, self.info.get_entry_point(0));
        let types = arguments.iter().map(|(argument, _)| match argument {
            Argument::Buffer { .. } => Type::GLOBAL_PTR,
            Argument::BufferSize { .. } => Type::I32,
            Argument::Immediates { .. } => Type::CONSTANT_PTR,
        });
        let mut body = Body::new(self, &entry.function, info, output.kernel(&entry.name, types));
        if let Some((_, &span)) = entry.function.body.span_iter().next() {
            body.locate(span);
        }
        body.f.set_workgroup_size(entry.workgroup_size);
        for (index, &(argument, global)) in arguments.iter().enumerate() {
            body.bind(index, argument, global)?;
        }
        body.set_up_variables(entry.workgroup_size)?;
        for argument in &entry.function.arguments {
            let input = body.input(argument.ty, argument.binding.as_ref(), entry.workgroup_size)?;
            body.arguments.push(input);
        }
        body.finish()?;
        Ok(EntryPoint {
            name: entry.name.clone(),
            workgroup_size: entry.workgroup_size,
            arguments: arguments.into_iter().map(|(argument, _)| argument).collect(),
        })
    }

    /// The kernel's arguments in the documented order, each with the variable that it serves.
    fn arguments(&self) -> Result<Vec<(Argument, Handle<GlobalVariable>)>> {
        let mut globals: Vec<_> = self.globals_of(self.info.get_entry_point(0)).collect();
        globals.sort_by_key(|(_, global)| global.binding.map(|binding| (binding.group, binding.binding)));
        let (mut buffers, mut sizes, mut immediates) = (Vec::new(), Vec::new(), Vec::new());
        for (handle, global) in globals {
            let shape = self.shape_of_global(handle)?;
            match (global.space, global.binding) {
                (AddressSpace::Private | AddressSpace::WorkGroup, _) => {}
                (AddressSpace::Uniform | AddressSpace::Storage { .. }, Some(binding)) => {
                    let open_end = Shapes(self.module).open_end(shape)?;
                    let writable = global.space.access().contains(StorageAccess::STORE);
                    let min_bytes = open_end.map_or(shape.size(), |(offset, _)| offset);
                    buffers.push((Argument::Buffer { binding, writable, min_bytes }, handle));
                    sizes.extend(open_end.map(|_| (Argument::BufferSize { binding }, handle)));
                }
                (AddressSpace::Immediate, _) => {
                    immediates.push((Argument::Immediates { bytes: shape.size() }, handle));
                }
                (space, _) => {
                    return Err(unsupported(format_args!("unbound variables in `{space:?}` memory")));
                }
            }
        }
        Ok([buffers, sizes, immediates].concat())
    }
}

impl<'a> Body<'a, '_> {
    /// Describes parameter `index`, and makes it the address or the length of a variable.
    fn bind(&mut self, index: usize, argument: Argument, handle: Handle<GlobalVariable>) -> Result<()> {
        let (global, shape) =
            (&self.unit.module.global_variables[handle], self.unit.shape_of_global(handle)?);
        let value = self.f.param(index);
        let mut place = Place::new(shape, global.space, value, MAX_ALIGN);
        let name = match argument {
            Argument::Buffer { binding, writable, .. } => {
                place.is_volatile = is_volatile(global);
                self.f.set_param_noalias(index);
                self.f.set_param_align(index, MAX_ALIGN);
                if !writable {
                    self.f.set_param_readonly(index);
                }
                format!("group{}_binding{}", binding.group, binding.binding)
            }
            Argument::BufferSize { binding } => {
                let (Some(buffer), Some((offset, stride))) =
                    (self.globals[handle.index()], self.shapes.open_end(shape)?)
                else {
                    return Err(malformed("a buffer has no runtime-sized array"));
                };
                let [offset, stride] = [offset, stride].map(|bytes| self.const_u32(bytes));
                let end = self.f.umax(value, offset);
                let bytes = self.f.sub(end, offset);
                place = Place { open_len: Some(self.f.udiv(bytes, stride)), ..buffer };
                format!("group{}_binding{}_size", binding.group, binding.binding)
            }
            Argument::Immediates { bytes } => {
                self.f.set_param_byref(index, Type::I8, bytes.into());
                self.f.set_param_align(index, MAX_ALIGN);
                "immediates".to_owned()
            }
        };
        self.f.set_param_name(index, &name);
        self.globals[handle.index()] = Some(place);
        Ok(())
    }

    fn set_up_variables(&mut self, workgroup_size: [u32; 3]) -> Result<()> {
        let mut has_cleared_lds = false;
        for (handle, global) in self.unit.globals_of(self.info) {
            let shape = self.unit.shape_of_global(handle)?;
            if let Some(lds) = self.unit.lds[handle.index()] {
                let place = Place::new(shape, global.space, self.f.address_of(lds), shape.cells().align);
                self.globals[handle.index()] = Some(place);
                if self.unit.options.zeroes_workgroup_memory {
                    self.clear_together(place, workgroup_size);
                    has_cleared_lds = true;
                }
            } else if global.space == AddressSpace::Private {
                let first = match global.init {
                    Some(init) => self.global_constant(init)?,
                    None => self.zero(shape),
                };
                let place = self.slot(shape)?;
                self.store(place, &first)?;
                self.globals[handle.index()] = Some(place);
            }
        }
        if has_cleared_lds {
            self.f.barrier();
        }
        Ok(())
    }

    /// Makes each work-item zero its share of a workgroup variable.
    fn clear_together(&mut self, place: Place, workgroup_size: [u32; 3]) {
        let (cells, first) = (place.shape.cells(), self.f.local_index());
        let [end, step] = [cells.count, work_items(workgroup_size)].map(|count| self.const_u32(count));
        self.f.for_range(first, end, step, |f, index, _| {
            let (zero, address) = (f.zero(cells.ty), f.element(cells.ty, place.address, index));
            f.store(zero, address);
        });
    }

    /// An argument of the entry point: a built-in value, or a struct of them.
    fn input(
        &mut self,
        ty: Handle<naga::Type>,
        binding: Option<&Binding>,
        workgroup_size: [u32; 3],
    ) -> Result<Item<'a>> {
        match (binding, self.shapes.of(ty)?) {
            (Some(&Binding::BuiltIn(built_in)), _) => {
                self.built_in(built_in, workgroup_size).map(Item::Value)
            }
            (None, Shape::Struct { members, .. }) => {
                let parts = members.iter().map(|it| self.input(it.ty, it.binding.as_ref(), workgroup_size));
                parts.collect::<Result<_>>().map(Item::Parts)
            }
            _ => Err(malformed("an input of a compute shader is not built in")),
        }
    }

    fn built_in(&mut self, built_in: BuiltIn, workgroup_size: [u32; 3]) -> Result<Value> {
        let last_item = self.const_u32(work_items(workgroup_size).saturating_sub(1));
        let f = &mut self.f;
        let lanes = match built_in {
            BuiltIn::GlobalInvocationId => AXES.map(|axis| f.global_id(axis)),
            BuiltIn::LocalInvocationId => AXES.map(|axis| f.local_id(axis)),
            BuiltIn::WorkGroupId => AXES.map(|axis| f.workgroup_id(axis)),
            BuiltIn::WorkGroupSize => AXES.map(|axis| f.workgroup_size(axis)),
            BuiltIn::NumWorkGroups => AXES.map(|axis| f.workgroup_count(axis)),
            BuiltIn::LocalInvocationIndex => return Ok(f.local_index()),
            BuiltIn::SubgroupInvocationId => return Ok(f.lane_id()),
            BuiltIn::SubgroupSize => return Ok(f.wave_size()),
            BuiltIn::SubgroupId => {
                let (index, size) = (f.local_index(), f.wave_size());
                let wave = f.udiv(index, size);
                return Ok(f.read_first_lane(wave));
            }
            BuiltIn::NumSubgroups => {
                let (size, one) = (f.wave_size(), f.const_i32(1));
                let last_wave = f.udiv(last_item, size);
                return Ok(f.add(last_wave, one));
            }
            other => return Err(unsupported(format_args!("`{other:?}` inputs"))),
        };
        Ok(f.vector(&lanes))
    }
}

fn work_items(workgroup_size: [u32; 3]) -> u32 {
    workgroup_size.into_iter().fold(1, u32::saturating_mul)
}
