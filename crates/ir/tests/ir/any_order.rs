//! The builder is called in any order with any handles. It never panics, and what it accepts is valid.

use proptest::prelude::*;
use wavelift_ir::build::*;

/// The handles made so far, and the numbers that choose among them.
struct Pool {
    choices: std::vec::IntoIter<u16>,
    types: Vec<Type>,
    values: Vec<Value>,
    blocks: Vec<Block>,
    variables: Vec<Variable>,
    loops: Vec<Loop>,
    helper: Function,
}

macro_rules! pick {
    ($pool:ident, $items:expr) => {{
        let choice = $pool.number() as usize;
        $items[choice % $items.len()]
    }};
}

impl Pool {
    fn number(&mut self) -> u32 {
        self.choices.next().unwrap_or(0).into()
    }

    /// Any value, but most often one of the last few.
    fn value(&mut self) -> Value {
        let skipped = if self.number().is_multiple_of(2) { self.values.len().saturating_sub(3) } else { 0 };
        pick!(self, self.values[skipped..])
    }

    fn operation(&mut self, f: &mut FunctionBuilder<'_>) -> Value {
        let (a, b, c, ty) = (self.value(), self.value(), self.value(), pick!(self, self.types));
        let n = pick!(self, [0, 1, 2, 3, 4, 16, 4096, u32::MAX]);
        let format = pick!(
            self,
            [
                NumberFormat::F16,
                NumberFormat::Bf16,
                NumberFormat::I8,
                NumberFormat::U4,
                NumberFormat::Fp8,
                NumberFormat::F32
            ]
        );
        let atomicity = Atomicity::new(pick!(self, [Ordering::Relaxed, Ordering::AcqRel]), Scope::Agent);
        match self.number() % 36 {
            0 => f.add(a, b),
            1 => f.fma(a, b, c),
            2 => f.not(a),
            3 => f.neg(a),
            4 => f.abs(a),
            5 => f.umul_overflow(a, b).1,
            6 => f.frexp(a).1,
            7 => f.icmp(IntCmp::Slt, a, b),
            8 => f.select(a, b, c),
            9 => f.zext(a, ty),
            10 => f.bitcast(a, ty),
            11 => f.const_int(ty, pick!(self, [0, -1, 255, i128::MIN, i128::MAX])),
            12 => f.const_float(ty, pick!(self, [0.1, f64::NAN, f64::MAX])),
            13 => f.zero(ty),
            14 => f.vector(&[a, b, c][..n as usize % 4]),
            15 => f.splat(a, n),
            16 => f.shuffle(a, b, &[n, 0]),
            17 => f.extract_element(a, b),
            18 => f.insert_element(a, b, c),
            19 => f.extract_value(a, n),
            20 => f.insert_value(a, b, n),
            21 => f.stack_slot(ty, n),
            22 => f.element(ty, a, b),
            23 => f.field(ty, a, n),
            24 => f.load_with(ty, a, MemoryOptions::new().align(n).atomic(atomicity)),
            25 => f.atomic_rmw(AtomicOp::Xchg, a, b, atomicity),
            26 => f.compare_exchange(a, b, c, atomicity).0,
            27 => f.buffer_descriptor(a, 0, b, n),
            28 => {
                f.buffer_atomic_rmw(pick!(self, [AtomicOp::Add, AtomicOp::Nand]), BufferAddress::new(a, b), c)
            }
            29 => f.wmma(MatrixOp::new(16, 16, n, format), a, b, c),
            30 => f.mfma(MatrixOp::new(16, 16, n, format), a, b, c),
            31 => f.dot([format; 2], a, b, c, n == 0),
            32 => f.pack_float8_pair(format, a, b, c, n),
            33 => f.call(self.helper, &[a, b][..n as usize % 3]),
            34 => f.global_id(Axis::Z),
            _ => f.phi(ty),
        }
    }

    /// With `careful`, operands are mostly of the right type, so that the checks at the end are reached.
    fn steps(&mut self, f: &mut FunctionBuilder<'_>, careful: bool, depth: u32) {
        for _ in 0..self.number() % 6 {
            let (a, b) = (self.value(), self.value());
            let condition = if careful { f.icmp(IntCmp::Eq, a, b) } else { a };
            let (first, second, variable) =
                (pick!(self, self.blocks), pick!(self, self.blocks), pick!(self, self.variables));
            match self.number() % 20 {
                0 => self.blocks.push(f.new_block()),
                1 => f.switch_to(first),
                2 | 3 => {
                    let next = f.new_block();
                    self.blocks.push(next);
                    if self.number().is_multiple_of(2) {
                        f.cond_br(condition, first, next)
                    } else {
                        f.switch(a, &[(1, first), (2, second)], next)
                    }
                    f.switch_to(next);
                }
                4 => f.ret_void(),
                5 => self.variables.push(f.variable(a)),
                6 | 7 => f.set(variable, a),
                8 | 9 => self.values.push(f.get(variable)),
                10 => f.add_incoming(a, first, b),
                11 if depth < 3 => f.if_then(condition, |f| self.steps(f, careful, depth + 1)),
                12 if depth < 3 => f.for_range(a, b, a, |f, index, this| {
                    self.values.push(index);
                    self.loops.push(this);
                    self.steps(f, careful, depth + 1);
                }),
                13 if !self.loops.is_empty() => f.break_if(pick!(self, self.loops), condition),
                14 => f.set_workgroup_size([self.number() % 40, 32, 1]),
                _ if careful => self.values.push(f.xor(a, b)),
                _ => {
                    let value = self.operation(f);
                    self.values.push(value);
                }
            }
        }
    }
}

/// Builds one kernel with `build`, and checks that it is either refused by name or valid.
fn check(choices: Vec<u16>, careful: bool, build: impl FnOnce(&mut Pool, &mut FunctionBuilder<'_>)) {
    let mut module = Module::new();
    let record = module.struct_type([Type::I32, Type::F32]).unwrap();
    let mut types =
        vec![Type::I32, Type::I1, Type::int(200), Type::F32, Type::GLOBAL_PTR, Type::BUFFER, record];
    types.extend([
        Type::F16.vector(4),
        Type::F32.vector(4),
        Type::I32.vector(4),
        Type::LOCAL_PTR.vector(2),
        Type::I1.vector(4095),
    ]);
    let params = if careful { vec![Type::I32; 2] } else { types.clone() };
    types.extend([
        Type::VOID,
        Type::int(0),
        record.vector(2),
        Type::I8.vector(0),
        Type::I8.vector(2).vector(2),
    ]);

    let mut f = module.function("helper", [Type::I32], Type::VOID);
    let foreign = f.param(0);
    let helper = f.finish().unwrap();
    let mut f = module.kernel("k", params.clone());
    let mut values: Vec<_> = (0..params.len()).map(|index| f.param(index)).collect();
    let (entry, first, variables) = (f.current_block(), f.new_block(), vec![f.variable(values[0])]);
    f.br(first);
    f.switch_to(first);
    let mut blocks = vec![first];
    if !careful {
        values.insert(0, foreign);
        blocks.push(entry);
    }
    build(
        &mut Pool {
            choices: choices.into_iter(),
            types,
            values,
            blocks,
            variables,
            loops: Vec::new(),
            helper,
        },
        &mut f,
    );
    match f.finish() {
        Ok(_) => wavelift_ir::verify(module.ir()).unwrap(),
        Err(error) => assert_eq!(error.function(), Some("k")),
    }
}

proptest! {
    #![proptest_config(crate::seeded(3000))]

    #[test]
    fn any_steps(choices in prop::collection::vec(any::<u16>(), 250), careful: bool) {
        check(choices, careful, |pool, f| (0..3).for_each(|_| pool.steps(f, careful, 0)));
    }

    /// A builder does nothing after a misuse, so each operation is also tried as the first.
    #[test]
    fn any_operation(choices in prop::collection::vec(any::<u16>(), 120)) {
        for choices in choices.windows(15).step_by(7) {
            check(choices.to_vec(), false, |pool, f| _ = pool.operation(f));
        }
    }
}
