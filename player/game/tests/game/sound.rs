//! Cooked sounds, the mixer, and the weather's own.

use std::f32::consts::TAU;

use cookhouse_fixtures::sounds::{tone, wav};
use cookhouse_fixtures::{Folder, Run};
use cookhouse_formats::pack::Pack;
use cookhouse_game::{Event, OFFLINE_RATE, Output};

use crate::arena::{Arena, cook, kit};

fn hearing(folder: &Folder, lines: &[&str]) -> Arena {
    let mut arena = Arena::new(folder, lines);
    arena.listen(Output::Offline).unwrap();
    arena
}

/// The left and the right channel of the next seconds.
fn next(arena: &mut Arena, seconds: f64) -> [Vec<f32>; 2] {
    arena.take_samples();
    arena.run(seconds);
    let samples = arena.take_samples();
    assert_eq!(
        samples.len(),
        (2.0 * seconds * f64::from(OFFLINE_RATE)).round() as usize
    );
    [0, 1].map(|side| samples.iter().copied().skip(side).step_by(2).collect())
}

/// The amplitude of one frequency.
fn at(samples: &[f32], hertz: f32) -> f32 {
    let turn = |(frame, sample): (usize, &f32)| {
        glam::Vec2::from_angle(
            TAU * (f64::from(hertz) * frame as f64 / f64::from(OFFLINE_RATE)).fract() as f32,
        ) * sample
    };
    samples
        .iter()
        .enumerate()
        .map(turn)
        .sum::<glam::Vec2>()
        .length()
        * 2.0
        / samples.len() as f32
}

fn level(samples: &[f32]) -> f32 {
    (samples.iter().map(|sample| sample * sample).sum::<f32>() / samples.len() as f32).sqrt()
}

#[test]
fn a_source_on_the_left_is_louder_on_the_left_and_fades_with_distance() {
    let folder = kit();
    folder.write("a.wav", tone(440, 22_050, 1.0));
    let from = |position: &str, yaw: u32| {
        let node =
            format!("node = [{{ position = {position}, audio = {{ sound = 'a', range = 100 }} }}]");
        let camera = format!("camera = [{{ position = [1e6, 0, 0], rig.yaw = {yaw} }}]");
        let mut arena = hearing(&folder, &["sound = [{ source = 'a.wav' }]", &node, &camera]);
        arena.run(0.7);
        next(&mut arena, 1.0).map(|side| at(&side, 440.0))
    };
    let [left, right] = from("[999996, 0, 0]", 0);
    let turned = from("[999996, 0, 0]", 180);
    assert!(
        left > 4.0 * right && (turned[1] - left).abs() < 1e-3 && (0.2..=0.25).contains(&left),
        "{left} {right} {turned:?}"
    );
    let [near, far, beyond] = [4, 16, 101].map(|metres| from(&format!("[1e6, 0, -{metres}]"), 0));
    assert!(
        (near[0] - near[1]).abs() < 1e-4
            && (near[0] / far[0] - 4.0).abs() < 0.02
            && beyond == [0.0; 2],
        "{near:?} {far:?}"
    );
}

#[test]
fn one_shots_end_music_streams_and_fades_and_each_bus_has_its_volume() {
    let folder = kit();
    folder
        .write("ping.wav", tone(1000, 48_000, 0.5))
        .write("tune.wav", tone(300, 8000, 12.0));
    folder.write("a.rhai", r#"fn start() { music("tune", 0); } fn step(s) { if pressed("use") { play("ping"); } if pressed("jump") { music("", 2); } }"#);
    let mut arena = hearing(
        &folder,
        &[
            "sound = [{ source = 'ping.wav' }, { source = 'tune.wav' }]",
            "player.audio = { master = 0.5, music = 0.4 }",
        ],
    );
    let heard = |arena: &mut Arena| {
        let [left, _] = next(arena, 1.0);
        [300.0, 1000.0].map(|hertz| (at(&left, hertz) * 200.0).round() / 200.0)
    };
    arena.run(11.5);
    // It goes round without a gap.
    assert_eq!(heard(&mut arena), [0.1, 0.0]);
    arena.set("key.e", 1.0);
    assert_eq!(
        [heard(&mut arena), heard(&mut arena)],
        [[0.1, 0.125], [0.1, 0.0]]
    );
    arena.set("key.space", 1.0);
    assert_eq!([0; 3].map(|_| heard(&mut arena)[0]), [0.075, 0.025, 0.0]);
}

#[test]
fn wav_and_flac_are_cooked_without_loss_ogg_nearly_and_damage_is_refused() {
    let folder = Folder::default();
    let source: Vec<f32> = (0..2 * 40_000)
        .map(|at| ((at / 2) as f32 * [0.05, 0.13][at % 2]).sin() * 0.9)
        .collect();
    folder.write("a.wav", wav(44_100, 2, source.iter().copied()));
    Run::of(&mut folder.command("flac", "-s a.wav -o b.flac")).success();
    Run::of(&mut folder.command("oggenc", "-Q -q 8 a.wav -o c.ogg")).success();
    assert_eq!(
        cook(
            &folder,
            &["sound = [{ source = 'a.wav' }, { source = 'b.flac' }, { source = 'c.ogg' }]"]
        ),
        [""; 0]
    );
    let pack = Pack::open(&folder.path("a.pack"), |_, _| unreachable!()).unwrap();
    for ((sound, bytes), most) in pack.sounds().unwrap().into_iter().zip([0.51, 0.51, 2500.0]) {
        let samples: Vec<i16> = (0..sound.chunks())
            .flat_map(|chunk| sound.read(&bytes, chunk).unwrap())
            .flatten()
            .collect();
        let error = samples
            .iter()
            .zip(&source)
            .skip(2000)
            .take(76_000)
            .map(|(&got, wanted)| (f32::from(got) - wanted * 32_768.0).abs())
            .fold(0.0, f32::max);
        assert!(
            (sound.rate, samples.len()) == (44_100, source.len()) && error < most,
            "{} {error}",
            samples.len()
        );
    }
    assert!(pack.manifest().sounds[0].artefact.bytes < 120_000);
    for name in ["a.wav", "b.flac", "c.ogg"] {
        let whole = folder.read(name);
        for bytes in [&whole[..whole.len() / 2], &whole[..30], b"text"] {
            let failed = cook(
                folder.write("cut", bytes),
                &["sound = [{ source = 'cut' }]"],
            )
            .concat();
            assert!(
                failed.contains("cut: cannot read the sound"),
                "{name} {}: {failed}",
                bytes.len()
            );
        }
    }
}

#[test]
fn the_wind_begins_at_the_first_input_and_has_whistles_that_fall() {
    let wind = |speed: u32| {
        let mut arena = hearing(
            &kit(),
            &["game.wind = 1", &format!("player.wind.speed = {speed}")],
        );
        assert_eq!(level(&next(&mut arena, 1.0)[0]), 0.0);
        arena.tap("key.w");
        next(&mut arena, 4.0)[0].clone()
    };
    let breeze = wind(2);
    let gale = wind(20);
    assert!(
        level(&breeze) > 0.002 && level(&gale) > 3.0 * level(&breeze) && level(&gale) < 0.3,
        "{} {}",
        level(&breeze),
        level(&gale)
    );
    // The first whistle lasts from 1.5 s to 4 s, and falls from 1,400 Hz by 45%.
    let pitch = |second: f32| {
        let window = &gale[(second * 48_000.0) as usize - 4800..][..9600];
        (160..300)
            .map(|step| step as f32 * 5.0)
            .max_by(|a, b| at(window, *a).total_cmp(&at(window, *b)))
            .unwrap()
    };
    assert!(
        [2.3, 2.75, 3.2]
            .iter()
            .all(|&second| (pitch(second) - 1400.0 * (1.0 - 0.18 * (second - 1.5))).abs() < 45.0),
        "{}",
        pitch(2.75)
    );
}

#[test]
fn thunder_is_heard_when_its_sound_arrives() {
    let mut arena = hearing(&kit(), &["game = {}", "player.weather.kind = 'storm'"]);
    while !arena
        .events
        .iter()
        .any(|event| matches!(event, Event::Thunder { .. }))
    {
        assert!(arena.take_samples().iter().all(|&sample| sample == 0.0) && arena.steps() < 7200);
        arena.run(1.0 / 60.0);
    }
    let [left, right] = next(&mut arena, 2.0);
    let low = |samples: &[f32], from: u32| {
        (from..from + 30)
            .map(|hertz| at(samples, hertz as f32))
            .sum::<f32>()
    };
    assert!(
        level(&left) + level(&right) > 0.05 && low(&left, 50) > 10.0 * low(&left, 4000),
        "{} {} {}",
        level(&left),
        low(&left, 50),
        low(&left, 4000)
    );
}

#[test]
fn a_bus_s_setting_scales_only_that_bus_and_a_muted_one_is_silent_from_the_first_sample() {
    let folder = kit();
    let buses = ["effects", "ambience", "interface"];
    folder.write("a.wav", tone(500, 48_000, 1.0));
    for bus in buses {
        let node =
            format!("node = [{{ audio = {{ sound = 'a', bus = '{bus}', spatial = false }} }}]");
        let with =
            |volumes: &str| hearing(&folder, &["sound = [{ source = 'a.wav' }]", &node, volumes]);
        assert!(
            next(&mut with(&format!("player.audio.{bus} = 0")), 0.1)[0]
                .iter()
                .all(|sample| *sample == 0.0)
        );
        let volumes = buses.map(|own| {
            format!(
                "player.audio.{own} = {}",
                if own == bus { 0.4 } else { 0.0 }
            )
        });
        assert!(
            (at(&next(&mut with(&volumes.join("\n")), 1.0)[0], 500.0) - 0.2).abs() < 0.005,
            "{bus}"
        );
    }
}

#[test]
fn among_more_sources_than_voices_the_nearest_and_a_one_shot_are_heard() {
    let folder = kit();
    folder
        .write("far.wav", tone(200, 8000, 1.0))
        .write("near.wav", tone(500, 8000, 1.0));
    folder
        .write("shot.wav", tone(900, 8000, 1.0))
        .write("a.rhai", r#"fn start() { play("shot"); }"#);
    let far = "{ position = [0, 0, -59], audio = { sound = 'far' } },".repeat(120);
    let nodes = format!("node = [{far} {{ position = [0, 0, -1], audio = {{ sound = 'near' }} }}]");
    let sounds =
        "sound = [{ source = 'far.wav' }, { source = 'near.wav' }, { source = 'shot.wav' }]";
    let [left, _] = next(&mut hearing(&folder, &[&nodes, sounds]), 0.5);
    assert!(
        at(&left, 500.0) > 0.1 && at(&left, 900.0) > 0.1,
        "{} and {}",
        at(&left, 500.0),
        at(&left, 900.0)
    );
}

#[test]
fn a_pause_holds_the_games_sounds_and_not_the_music_or_what_is_played_in_it() {
    let folder = kit();
    folder
        .write("hum.wav", tone(400, 48_000, 1.0))
        .write("tune.wav", tone(300, 48_000, 1.0))
        .write("shot.wav", tone(1000, 48_000, 1.0))
        .write("click.wav", tone(2000, 48_000, 1.0));
    let script = r#"
        fn start() { music("tune", 0); play("shot"); }
        fn step(s) { if pressed("use") { show("menu", true); play("click"); } }"#;
    folder.write("a.rhai", script);
    let lines = [
        "sound = [{ source = 'hum.wav' }, { source = 'tune.wav' }, { source = 'shot.wav' }, { source = 'click.wav' }]",
        "node = [{ audio = { sound = 'hum', bus = 'ambience', spatial = false } }]",
        "camera = [{ rig.yaw = 0 }]",
    ];
    let mut arena = hearing(&folder, &lines);
    let heard = |arena: &mut Arena| {
        arena.run(0.1);
        let [left, _] = next(arena, 0.1);
        [400.0, 300.0, 1000.0, 2000.0].map(|hertz| at(&left, hertz) > 0.01)
    };
    assert_eq!(heard(&mut arena), [true, true, true, false]);
    arena.tap("key.e");
    assert_eq!(heard(&mut arena), [false, true, false, true]);
    // The shot would be over by now, had it gone on unheard.
    arena.run(1.5);
    arena.tap("key.escape");
    assert_eq!(heard(&mut arena), [true, true, true, false]);
}
