//! Builds a pixel shader, runs it on the emulator for each tile of a picture, and writes that as a PNG.
//!
//! The shader draws a ball with slots cut in it. It discards what is outside the ball or in a slot, and lights the
//! rest by the slope of the surface, which it gets from derivatives. Those need the discarded pixels beside each
//! edge to go on as helpers.
//!
//! Its one argument is the file to write, `ball.png` by default.

use std::error::Error;
use std::fs::File;
use std::io::BufWriter;

use wavelift::{Axis, Compiler, ExportTarget, FloatCmp, Module, ShaderStage, Type};
use wavelift_sim::CodeObject;

/// The width and the height of the picture, and of the tile that one wave of 64 draws.
const SIZE: u32 = 128;
const TILE: u32 = 8;
/// In pixels.
const RADIUS: f32 = 60.0;
const SLOT_PITCH: f32 = 24.0;
const SLOT_WIDTH: f32 = 5.0;

const COLOR: [f32; 3] = [1.0, 0.55, 0.15];
/// The direction of the light, with a length of one.
const LIGHT: [f32; 3] = [-0.48, -0.6, 0.64];
const AMBIENT: f32 = 0.15;

/// The shader `main`, which takes a pixel's position from the middle of the picture.
fn build() -> wavelift::Result<Module> {
    let mut module = Module::new();
    let mut f = module.shader("main", ShaderStage::Pixel, [], [Type::F32; 2], Type::VOID);
    let [x, y] = f.params();
    let [zero, one, pitch, width, ambient] =
        [0.0, 1.0, SLOT_PITCH, SLOT_WIDTH, AMBIENT].map(|it| f.const_f32(it));

    let radius_squared = f.const_f32(RADIUS * RADIUS);
    let height_squared = [x, y].into_iter().fold(radius_squared, |rest, along| {
        let square = f.fmul(along, along);
        f.fsub(rest, square)
    });
    let across = f.fadd(x, y);
    let across = f.fabs(across);
    let phase = f.frem(across, pitch);
    let (is_outside, is_in_slot) =
        (f.fcmp(FloatCmp::Olt, height_squared, zero), f.fcmp(FloatCmp::Olt, phase, width));
    let is_discarded = f.or(is_outside, is_in_slot);
    f.demote_if(is_discarded);

    // The normal is (-dx, -dy, 1), scaled to a length of one.
    let height_squared = f.fmax(height_squared, zero);
    let height = f.sqrt(height_squared);
    let (mut facing, mut length_squared) = (f.const_f32(LIGHT[2]), one);
    for (axis, light) in [Axis::X, Axis::Y].into_iter().zip(LIGHT) {
        let (slope, light) = (f.derivative(height, axis), f.const_f32(-light));
        (facing, length_squared) = (f.fma(slope, light, facing), f.fma(slope, slope, length_squared));
    }
    let length = f.sqrt(length_squared);
    let brightness = f.fdiv(facing, length);
    let brightness = f.fmax(brightness, ambient);

    let [red, green, blue] = COLOR.map(|channel| {
        let channel = f.const_f32(channel);
        Some(f.fmul(channel, brightness))
    });
    f.export(ExportTarget::Color(0), [red, green, blue, Some(one)], true);
    f.finish()?;
    Ok(module)
}

/// The pixel of a lane, in the tile whose corner is `corner`. Each four lanes have a square of 2×2.
fn pixel(corner: [u32; 2], lane: u32) -> [u32; 2] {
    let (quad, quads_in_row) = (lane / 4, TILE / 2);
    [corner[0] + quad % quads_in_row * 2 + lane % 2, corner[1] + quad / quads_in_row * 2 + lane / 2 % 2]
}

fn from_middle(coordinate: u32) -> f32 {
    coordinate as f32 + 0.5 - SIZE as f32 / 2.0
}

/// Plays the rasteriser, and gives the rows of RGBA pixels. Those that were discarded are transparent.
fn draw() -> Result<Vec<[u8; 4]>, Box<dyn Error>> {
    let target = "gfx1100".parse::<wavelift::Target>()?.with_wave_size(wavelift::WaveSize::Wave64)?;
    let program = Compiler::new(target.with_triple("amdgcn-amd-amdpal")?).compile(&build()?)?;
    let code = CodeObject::load(&program.code_object()?)?;

    let mut picture = vec![[0; 4]; (SIZE * SIZE) as usize];
    let starts = || (0..SIZE).step_by(TILE as usize);
    for corner in starts().flat_map(|y| starts().map(move |x| [x, y])) {
        let along = |axis: usize| (0..64).map(move |lane| from_middle(pixel(corner, lane)[axis]).to_bits());
        let outcome = code.launch_shader("main").wave_size(64).vgpr(0, along(0)).vgpr(1, along(1)).run()?;
        for (export, lane) in
            outcome.exports().iter().flat_map(|export| (0..64).map(move |lane| (export, lane)))
        {
            let [x, y] = pixel(corner, lane);
            let byte =
                |channel| export.value(channel, lane).map_or(0, |bits| (f32::from_bits(bits) * 255.0) as u8);
            picture[(y * SIZE + x) as usize] = [0, 1, 2, 3].map(byte);
        }
    }
    Ok(picture)
}

fn write_png(picture: &[[u8; 4]], file: impl std::io::Write) -> Result<(), png::EncodingError> {
    let mut encoder = png::Encoder::new(file, SIZE, SIZE);
    encoder.set_color(png::ColorType::Rgba);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(picture.as_flattened())?;
    writer.finish()
}

fn main() -> Result<(), Box<dyn Error>> {
    let (path, picture) = (std::env::args().nth(1).unwrap_or("ball.png".into()), draw()?);
    write_png(&picture, BufWriter::new(File::create(&path)?))?;
    let drawn = picture.iter().filter(|pixel| pixel[3] != 0).count();
    println!("drew {drawn} of {} pixels on the emulator, and wrote {path}", picture.len());
    Ok(())
}

#[test]
fn the_picture_is_the_one_that_the_cpu_draws() {
    let height_squared = |x: u32, y: u32| RADIUS * RADIUS - from_middle(x).powi(2) - from_middle(y).powi(2);
    let height = |x, y| height_squared(x, y).max(0.0).sqrt();
    let picture = draw().unwrap();
    for (at, drawn) in (0..).zip(&picture) {
        let (x, y) = (at % SIZE, at / SIZE);
        if height_squared(x, y) < 0.0 || (from_middle(x) + from_middle(y)).abs() % SLOT_PITCH < SLOT_WIDTH {
            assert_eq!(*drawn, [0; 4], "({x}, {y})");
            continue;
        }
        let (dx, dy) = (height(x | 1, y) - height(x & !1, y), height(x, y | 1) - height(x, y & !1));
        let facing = (LIGHT[2] - dx * LIGHT[0] - dy * LIGHT[1]) / (1.0 + dx * dx + dy * dy).sqrt();
        let red = (facing.max(AMBIENT) * 255.0) as u8;
        assert!(
            drawn[0].abs_diff(red) <= 1 && drawn[3] == 255,
            "({x}, {y}) is {drawn:?}, and red should be {red}"
        );
    }

    let mut file = Vec::new();
    write_png(&picture, &mut file).unwrap();
    let mut decoded = vec![0; picture.as_flattened().len()];
    png::Decoder::new(std::io::Cursor::new(file)).read_info().unwrap().next_frame(&mut decoded).unwrap();
    assert_eq!(decoded, picture.as_flattened());
}
