//! Writes random kernels as a naive front end would: any control flow, and every variable in a stack slot.
//!
//! Each lane owns 256 bytes of the output, so lanes never race.

use std::fmt::Write;

use proptest::prelude::Rng;
use proptest::test_runner::TestRng;

const VARIABLES: u32 = 4;
const BYTES: u32 = 64;
const CONSTANTS: &[i64] =
    &[0, 0, 1, 1, -1, 2, 3, 4, 7, 8, 100, 127, -128, 255, 1 << 15, 1 << 31, (1 << 31) - 1, i64::MIN];
const PREDICATES: &[&str] = &["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"];

pub struct Writer<'a> {
    rng: &'a mut TestRng,
    text: String,
    temporaries: u32,
    /// The chance in 100 that a statement is about memory, and that an operand is the lane's number.
    memory_share: u32,
    lane_share: u32,
}

/// Appends an instruction with no result.
macro_rules! line {
    ($writer:expr, $($format:tt)*) => {{
        let line = format!($($format)*);
        writeln!($writer.text, "  {line}").unwrap()
    }};
}

/// Appends an instruction, and gives the name of its result.
macro_rules! value {
    ($writer:expr, $($format:tt)*) => {{
        let code = format!($($format)*);
        $writer.temporaries += 1;
        line!($writer, "%t{} = {code}", $writer.temporaries);
        format!("%t{}", $writer.temporaries)
    }};
}

impl<'a> Writer<'a> {
    pub fn kernel(rng: &'a mut TestRng) -> String {
        let mut writer = Self { rng, text: String::new(), temporaries: 0, memory_share: 0, lane_share: 0 };
        writer.memory_share = writer.pick(&[0, 0, 20, 70]);
        writer.lane_share = writer.pick(&[3, 10, 25]);
        let blocks = 1 + writer.below(14);
        writer.entry(blocks);
        for block in 0..blocks {
            writeln!(writer.text, "b{block}:").unwrap();
            (0..writer.below(4)).for_each(|_| writer.statement());
            writer.terminator(block, blocks);
        }
        writer.exit(blocks);
        writer.text
    }

    fn below(&mut self, limit: u32) -> u32 {
        self.rng.next_u32() % limit
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u32) as usize]
    }

    fn entry(&mut self, blocks: u32) {
        self.text += "define amdgpu_kernel void @test(ptr noalias %out, ptr noalias %in, i32 %n) {\n";
        line!(self, "%lane = call i32 @llvm.amdgcn.workitem.id.x()");
        line!(self, "%own = getelementptr [256 x i8], ptr %out, i32 %lane");
        line!(self, "%slot = alloca [{BYTES} x i8], align 8, addrspace(5)");
        line!(self, "%bytes = addrspacecast ptr addrspace(5) %slot to ptr");
        line!(self, "call void @llvm.memset.p0.i32(ptr align 8 %bytes, i8 5, i32 {BYTES}, i1 false)");
        line!(self, "%flag = alloca i8, addrspace(5)");
        line!(self, "store i8 0, ptr addrspace(5) %flag");
        let names = (0..VARIABLES)
            .map(|index| format!("%v{index}"))
            .chain((0..blocks).map(|block| format!("%trips{block}")));
        for name in names {
            line!(self, "{name} = alloca i32, addrspace(5)");
            line!(self, "store i32 0, ptr addrspace(5) {name}");
        }
        line!(self, "br label %b0");
    }

    fn exit(&mut self, blocks: u32) {
        writeln!(self.text, "b{blocks}:").unwrap();
        for index in 0..VARIABLES {
            let value = value!(self, "load i32, ptr addrspace(5) %v{index}");
            let address = value!(self, "getelementptr i32, ptr %own, i32 {}", 60 + index);
            line!(self, "store i32 {value}, ptr {address}");
        }
        let address = value!(self, "getelementptr i8, ptr %own, i32 128");
        line!(
            self,
            "call void @llvm.memcpy.p0.p0.i32(ptr align 8 {address}, ptr align 8 %bytes, i32 {BYTES}, i1 false)"
        );
        self.text += "  ret void\n}\n";
    }

    fn terminator(&mut self, block: u32, blocks: u32) {
        let forward = |writer: &mut Self| {
            let reach = writer.pick(&[1, 2, 3, blocks]).min(blocks - block);
            format!("label %b{}", block + 1 + writer.below(reach))
        };
        let backward = format!("label %b{}", self.below(block + 1));
        match self.below(100) {
            0 => line!(self, "{}", self.pick(&["unreachable", "ret void"])),
            1 => line!(self, "br {backward}"),
            2..20 => line!(self, "br {}", forward(self)),
            20..55 => line!(self, "br i1 {}, {}, {}", self.condition(2), forward(self), forward(self)),
            55..63 => {
                let selector = value!(self, "and i32 {}, 7", self.operand(32, 2));
                let cases: String =
                    (0..self.below(8)).map(|case| format!(" i32 {case}, {}", forward(self))).collect();
                line!(self, "switch i32 {selector}, {} [{cases} ]", forward(self));
            }
            kind => {
                let trips = value!(self, "load i32, ptr addrspace(5) %trips{block}");
                let next = value!(self, "add i32 {trips}, 1");
                line!(self, "store i32 {next}, ptr addrspace(5) %trips{block}");
                let limit = value!(self, "and i32 {}, 3", self.operand(32, 0));
                let again = value!(self, "icmp ule i32 {trips}, {limit}");
                if kind < 85 {
                    return line!(self, "br i1 {again}, {backward}, {}", forward(self));
                }
                line!(self, "br i1 {again}, label %body{block}, {}", forward(self));
                writeln!(self.text, "body{block}:").unwrap();
                self.statement();
                line!(self, "br {}", if kind < 92 { backward } else { format!("label %b{block}") });
            }
        }
    }

    fn statement(&mut self) {
        if self.below(100) < self.memory_share {
            return self.memory_statement();
        }
        if self.below(6) == 0 {
            let flag = value!(self, "zext i1 {} to i8", self.condition(2));
            return line!(self, "store i8 {flag}, ptr addrspace(5) %flag");
        }
        let value = self.operand(32, 3);
        self.assign(32, value);
    }

    fn assign(&mut self, bits: u32, value: String) {
        line!(
            self,
            "store i32 {}, ptr addrspace(5) %v{}",
            self.resize(value, bits, 32),
            self.below(VARIABLES)
        );
    }

    fn memory_statement(&mut self) {
        let bits = self.pick(&[8, 16, 32, 32, 64]);
        let (size, area) = (bits / 8, self.pick(&["%own", "%bytes"]));
        let (address, value) = (self.address(area, size), self.operand(bits, 1));
        let old = match self.below(12) {
            0..4 => return line!(self, "store i{bits} {value}, ptr {address}, align {size}"),
            4..8 => value!(self, "load i{bits}, ptr {address}, align {size}"),
            8 => {
                let update =
                    self.pick(&["xchg", "add", "nand", "max", "uinc_wrap", "udec_wrap", "usub_cond"]);
                value!(self, "atomicrmw {update} ptr {address}, i{bits} {value} monotonic")
            }
            9 => {
                let present = value!(self, "load i{bits}, ptr {address}, align {size}");
                let expected = value!(self, "select i1 {}, i{bits} {present}, i{bits} 5", self.condition(1));
                let both = value!(
                    self,
                    "cmpxchg ptr {address}, i{bits} {expected}, i{bits} {value} monotonic monotonic"
                );
                let (old, hit) = (
                    value!(self, "extractvalue {{ i{bits}, i1 }} {both}, 0"),
                    value!(self, "extractvalue {{ i{bits}, i1 }} {both}, 1"),
                );
                value!(self, "select i1 {hit}, i{bits} 9, i{bits} {old}")
            }
            kind => {
                let length = if self.below(3) == 0 {
                    value!(self, "and i32 {}, 31", self.operand(32, 1))
                } else {
                    self.below(32).to_string()
                };
                let (name, source) = if kind == 10 {
                    ("memset.p0", format!("i8 {}", self.operand(8, 1)))
                } else {
                    let area = self.pick(&["%own", "%bytes", "%in"]);
                    ("memmove.p0.p0", format!("ptr align {size} {}", self.address(area, size)))
                };
                return line!(
                    self,
                    "call void @llvm.{name}.i32(ptr align {size} {address}, {source}, i32 {length}, i1 false)"
                );
            }
        };
        self.assign(bits, old);
    }

    /// One of the first four elements of `area`.
    fn address(&mut self, area: &str, size: u32) -> String {
        let mut index = self.below(3).to_string();
        if self.below(if area == "%bytes" { 8 } else { 2 }) == 0 {
            // The sums are in range, but their parts need not be.
            let (bit, bias) =
                (value!(self, "and i32 {}, 1", self.operand(32, 1)), self.pick(&[0, 5, -7, i32::MAX]));
            let biased = value!(self, "sub i32 {bit}, {bias}");
            let flags = if bias == i32::MAX { "" } else { "nsw" };
            let sum = value!(self, "add {flags} i32 {biased}, {}", bias.wrapping_add(self.below(3) as i32));
            index = sum;
        }
        value!(self, "getelementptr inbounds [{size} x i8], ptr {area}, i32 {index}")
    }

    fn resize(&mut self, value: String, from: u32, to: u32) -> String {
        let op = if from > to { "trunc" } else { self.pick(&["zext", "sext"]) };
        if from == to { value } else { value!(self, "{op} i{from} {value} to i{to}") }
    }

    fn constant(&mut self, bits: u32) -> i64 {
        self.pick(CONSTANTS) << (64 - bits) >> (64 - bits)
    }

    fn condition(&mut self, depth: u32) -> String {
        let bits = self.pick(&[8, 32, 32, 64]);
        match self.below(8) {
            0 => value!(self, "icmp ne i8 {}, 0", value!(self, "load i8, ptr addrspace(5) %flag")),
            1 if depth > 0 => value!(self, "xor i1 {}, true", self.condition(depth - 1)),
            2..5 => value!(self, "trunc i32 {} to i1", self.operand(32, depth)),
            _ => value!(
                self,
                "icmp {} i{bits} {}, {}",
                self.pick(PREDICATES),
                self.operand(bits, depth),
                self.operand(bits, 0)
            ),
        }
    }

    fn leaf(&mut self, bits: u32) -> String {
        let value = match self.below(10) {
            _ if self.below(100) < self.lane_share => "%lane".to_owned(),
            0..3 => return self.constant(bits).to_string(),
            3 => "%n".to_owned(),
            4 => value!(
                self,
                "load i32, ptr {}",
                value!(self, "getelementptr i32, ptr %in, i32 {}", self.below(3))
            ),
            _ => value!(self, "load i32, ptr addrspace(5) %v{}", self.below(VARIABLES)),
        };
        self.resize(value, 32, bits)
    }

    fn operand(&mut self, bits: u32, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1).filter(|_| self.below(5) > 0) else { return self.leaf(bits) };
        let (ty, a) = (format!("i{bits}"), self.operand(bits, depth));
        match self.below(12) {
            0 => value!(self, "select i1 {}, {ty} {a}, {ty} {}", self.condition(depth), self.leaf(bits)),
            1 => value!(
                self,
                "{} {ty} {a}, {}",
                self.pick(&["udiv", "urem", "sdiv", "srem"]),
                self.pick(&[1, 2, 3, 8, -5])
            ),
            2 | 3 => value!(
                self,
                "{} {ty} {a}, {}",
                self.pick(&["shl", "lshr", "ashr"]),
                self.pick(&[0, 1, 4, bits - 1])
            ),
            4 => value!(
                self,
                "call {ty} @llvm.{}.{ty}({ty} {a}, {ty} {})",
                self.pick(&["umin", "smax"]),
                self.leaf(bits)
            ),
            5 => {
                let other = self.pick(&[1, 8, 16, 32, 64]);
                let resized = self.resize(a, bits, other);
                self.resize(resized, other, bits)
            }
            _ => {
                let op = self.pick(&["add", "add", "sub", "mul", "and", "or", "xor"]);
                let b = if self.below(3) == 0 {
                    self.constant(bits).to_string()
                } else {
                    self.operand(bits, depth)
                };
                value!(self, "{op} {ty} {a}, {b}")
            }
        }
    }
}
