//! Encodes the functions into `.text`.

use wavelift_isa::{Code, Encoder, Features, Fixup, Inst, InstError, Opcode, Operand, SymbolKind, Target};

use crate::image::{Contents, Place, Relocation, RelocationKind, Section};
use crate::{Error, Problem, Program};

/// `s_nop 0` on every generation. It fills the gaps between functions.
const NOP: u32 = 0xbf80_0000;
/// `s_code_end`.
const CODE_END: u32 = 0xbf9f_0000;

/// What follows the last function, so that instruction prefetch stays inside the section.
#[derive(Clone, Copy)]
pub(crate) struct Trailer {
    /// The bytes in a cache line. Filling starts by completing one.
    pub align: u32,
    /// The words after that.
    pub words: u32,
    pub filler: u32,
}

impl Trailer {
    pub(crate) fn of(target: &Target) -> Option<Self> {
        let rows = [
            (Features::GFX11_PLUS, Self { align: 128, words: 96, filler: CODE_END }),
            (Features::GFX10_PLUS, Self { align: 64, words: 48, filler: CODE_END }),
            (Features::CDNA2_PLUS, Self { align: 64, words: 256, filler: NOP }),
        ];
        rows.into_iter().find(|&(features, _)| target.has(features)).map(|(_, trailer)| trailer)
    }
}

/// Fills `text` with the code of `program`, and notes in `places` where each function went.
pub(crate) fn encode(
    program: &Program,
    text: &mut Contents,
    places: &mut [Option<Place>],
) -> Result<(), Error> {
    let functions = program
        .symbols
        .iter()
        .zip(places)
        .filter_map(|(symbol, place)| Some((symbol, symbol.code()?, place)));
    let insts: usize =
        program.symbols.iter().filter_map(|symbol| symbol.code()).map(|(code, _)| code.insts().len()).sum();
    let mut writer = Writer {
        program,
        encoder: Encoder::new(&program.target),
        words: Vec::with_capacity(2 * insts + 320),
        relocations: &mut text.relocations,
        blocks: Vec::new(),
        label_uses: Vec::new(),
    };
    let mut section_align = 4;
    for (symbol, (code, align), place) in functions {
        writer.align(align, NOP);
        section_align = section_align.max(align);
        let offset = writer.offset();
        writer.function(code).map_err(|problem| problem.of(&symbol.name))?;
        *place = Some(Place { section: Section::Text, offset, size: writer.offset() - offset });
    }
    if let Some(Trailer { align, words, filler }) = Trailer::of(&program.target) {
        writer.align(align, filler);
        section_align = section_align.max(align);
        writer.words.extend(std::iter::repeat_n(filler, words as usize));
    }
    text.bytes = writer.words.iter().flat_map(|word| word.to_le_bytes()).collect();
    (text.size, text.align) = (text.bytes.len() as u64, section_align.into());
    Ok(())
}

#[cold]
fn refusal(error: &InstError, inst: &Inst) -> Problem {
    Problem::Encoding(format!("{error}, in {inst:?}"))
}

struct Writer<'a> {
    program: &'a Program,
    encoder: Encoder<'a>,
    words: Vec<u32>,
    relocations: &'a mut Vec<Relocation>,
    /// The first word of each block of the present function.
    blocks: Vec<usize>,
    label_uses: Vec<Fixup>,
}

impl Writer<'_> {
    fn offset(&self) -> u64 {
        4 * self.words.len() as u64
    }

    fn align(&mut self, bytes: u32, filler: u32) {
        self.words.resize(self.words.len().next_multiple_of(bytes as usize / 4), filler);
    }

    #[inline(never)]
    fn function(&mut self, code: &Code) -> Result<(), Problem> {
        Problem::require(!code.insts().is_empty(), "no instructions")?;
        let mut captured_pc = None;
        self.blocks.clear();
        self.label_uses.clear();
        for block in code.blocks() {
            self.blocks.push(self.words.len());
            for (inst, partner) in code.issues(block) {
                let encoded = match partner {
                    Some(partner) => self.encoder.encode_pair(inst, partner, &mut self.words),
                    None => self.encoder.encode(inst, &mut self.words),
                };
                match encoded {
                    Ok(None) if inst.opcode == Opcode::S_GETPC_B64 => captured_pc = Some(self.offset()),
                    Ok(None) => {}
                    Ok(Some(ref fixup)) => self.defer(fixup, captured_pc)?,
                    Err(ref error) => return Err(refusal(error, inst)),
                }
            }
        }
        self.resolve_labels()
    }

    /// Notes a word that waits for an address. `captured_pc` is what the last `s_getpc_b64` returned.
    #[inline(never)]
    fn defer(&mut self, &fixup: &Fixup, captured_pc: Option<u64>) -> Result<(), Problem> {
        let Operand::Symbol { index, kind, addend } = fixup.operand else {
            self.label_uses.push(fixup);
            return Ok(());
        };
        Problem::require((index as usize) < self.program.symbols.len(), "a reference to no symbol")?;
        let offset = 4 * fixup.word as u64;
        let origin = match kind {
            SymbolKind::Abs32Lo | SymbolKind::Abs32Hi => offset,
            _ => {
                captured_pc.ok_or(Problem::Malformed("a relative symbol with no `s_getpc_b64` before it"))?
            }
        };
        let addend = i64::from(addend) + (offset - origin) as i64;
        Problem::at_most("bytes of offset from a symbol", addend.max(0) as u64, i32::MAX as u64)?;
        self.relocations.push(Relocation {
            offset,
            symbol: index,
            kind: RelocationKind::Literal(kind),
            addend,
        });
        Ok(())
    }

    fn resolve_labels(&mut self) -> Result<(), Problem> {
        let word_of = |label: u32| match self.blocks.get(label as usize) {
            Some(&word) => Ok(word as i64),
            None => Err(Problem::Malformed("a branch to no block")),
        };
        for &Fixup { word, operand } in &self.label_uses {
            self.words[word] |= match operand {
                Operand::LabelDifference { to, from, high } => {
                    let bytes = 4 * (word_of(to)? - word_of(from)?);
                    (bytes >> if high { 32 } else { 0 }) as u32
                }
                Operand::Label(label) => match i16::try_from(word_of(label)? - (word as i64 + 1)) {
                    Ok(distance) => (distance as u16).into(),
                    Err(_) => return Err(Problem::Malformed("a branch that does not reach its target")),
                },
                _ => 0,
            };
        }
        Ok(())
    }
}
