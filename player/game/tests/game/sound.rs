//! Cooked sounds, the mixer, and the synthesised wind and thunder.

use std::f32::consts::TAU;

use cookhouse_fixtures::sounds::{tone, wav};
use cookhouse_fixtures::{Folder, Run};
use cookhouse_formats::pack::Pack;
use cookhouse_game::{Event, OFFLINE_RATE, Output};

use crate::game_harness::{TestGame, asset_folder, cook};

fn game_with_audio(folder: &Folder, lines: &[&str]) -> TestGame {
    let mut game = TestGame::new(folder, lines);
    game.listen(Output::Offline).unwrap();
    game
}

/// Mixes the next `seconds` of sound, and returns the left and the right channel.
fn mix_next(game: &mut TestGame, seconds: f64) -> [Vec<f32>; 2] {
    game.take_samples();
    game.run(seconds);
    let samples = game.take_samples();
    assert_eq!(
        samples.len(),
        (2.0 * seconds * f64::from(OFFLINE_RATE)).round() as usize
    );
    [0, 1].map(|side| samples.iter().copied().skip(side).step_by(2).collect())
}

/// The amplitude of one frequency.
fn amplitude_at(samples: &[f32], frequency: f32) -> f32 {
    let mut sum = glam::Vec2::ZERO;
    for (frame, &sample) in samples.iter().enumerate() {
        let cycles = f64::from(frequency) * frame as f64 / f64::from(OFFLINE_RATE);
        sum += glam::Vec2::from_angle(TAU * cycles.fract() as f32) * sample;
    }
    sum.length() * 2.0 / samples.len() as f32
}

fn rms(samples: &[f32]) -> f32 {
    (samples.iter().map(|sample| sample * sample).sum::<f32>() / samples.len() as f32).sqrt()
}

#[test]
fn a_source_on_the_left_is_louder_on_the_left_and_fades_with_distance() {
    let folder = asset_folder();
    folder.write("a.wav", tone(440, 22_050, 1.0));
    let from = |position: &str, yaw: u32| {
        let node =
            format!("node = [{{ position = {position}, audio = {{ sound = 'a', range = 100 }} }}]");
        let camera = format!("camera = [{{ position = [1e6, 0, 0], rig.yaw = {yaw} }}]");
        let mut game =
            game_with_audio(&folder, &["sound = [{ source = 'a.wav' }]", &node, &camera]);
        game.run(0.7);
        mix_next(&mut game, 1.0).map(|side| amplitude_at(&side, 440.0))
    };
    let [left, right] = from("[999996, 0, 0]", 0);
    let turned = from("[999996, 0, 0]", 180);
    assert!(left > 4.0 * right, "{left} {right} {turned:?}");
    assert!((turned[1] - left).abs() < 1e-3, "{left} {right} {turned:?}");
    assert!((0.2..=0.25).contains(&left), "{left} {right} {turned:?}");
    let [near, far, beyond] = [4, 16, 101].map(|metres| from(&format!("[1e6, 0, -{metres}]"), 0));
    assert!((near[0] - near[1]).abs() < 1e-4, "{near:?} {far:?}");
    assert!((near[0] / far[0] - 4.0).abs() < 0.02, "{near:?} {far:?}");
    assert!(beyond == [0.0; 2], "{near:?} {far:?}");
}

#[test]
fn one_shots_end_and_streamed_music_loops_and_fades() {
    let folder = asset_folder();
    folder
        .write("ping.wav", tone(1000, 48_000, 0.5))
        .write("tune.wav", tone(300, 8000, 12.0));
    let script = r#"
        fn start() { music("tune", 0); }
        fn step(s) { if pressed("use") { play("ping"); } if pressed("jump") { music("", 2); } }"#;
    folder.write("a.rhai", script);
    let mut game = game_with_audio(
        &folder,
        &[
            "sound = [{ source = 'ping.wav' }, { source = 'tune.wav' }]",
            "player.audio = { master = 0.5, music = 0.4 }",
        ],
    );
    let heard = |game: &mut TestGame| {
        let [left, _] = mix_next(game, 1.0);
        [300.0, 1000.0].map(|frequency| (amplitude_at(&left, frequency) * 200.0).round() / 200.0)
    };
    game.run(11.5);
    // The 12 s tune loops without a gap.
    assert_eq!(heard(&mut game), [0.1, 0.0]);
    game.set("key.e", 1.0);
    assert_eq!(
        [heard(&mut game), heard(&mut game)],
        [[0.1, 0.125], [0.1, 0.0]]
    );
    game.set("key.space", 1.0);
    assert_eq!([0; 3].map(|_| heard(&mut game)[0]), [0.075, 0.025, 0.0]);
}

#[test]
fn wav_flac_and_ogg_round_trip_and_corrupt_files_fail_the_cook() {
    let folder = Folder::default();
    let source: Vec<f32> = (0..2 * 40_000)
        .map(|index| ((index / 2) as f32 * [0.05, 0.13][index % 2]).sin() * 0.9)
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
    for ((sound, bytes), max_error) in pack.sounds().unwrap().into_iter().zip([0.51, 0.51, 2500.0])
    {
        let samples: Vec<i16> = (0..sound.chunk_count())
            .flat_map(|chunk| sound.read(&bytes, chunk).unwrap())
            .flatten()
            .collect();
        let error = samples
            .iter()
            .zip(&source)
            .skip(2000)
            .take(76_000)
            .map(|(&actual, expected)| (f32::from(actual) - expected * 32_768.0).abs())
            .fold(0.0, f32::max);
        assert_eq!(sound.rate, 44_100);
        assert_eq!(samples.len(), source.len());
        assert!(error < max_error, "{error}");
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
fn wind_sound_starts_at_the_first_input_and_whistles_fall_in_pitch() {
    let wind = |speed: u32| {
        let mut game = game_with_audio(
            &asset_folder(),
            &["game.wind = 1", &format!("player.wind.speed = {speed}")],
        );
        assert_eq!(rms(&mix_next(&mut game, 1.0)[0]), 0.0);
        game.tap("key.w");
        mix_next(&mut game, 4.0)[0].clone()
    };
    let breeze_level = rms(&wind(2));
    let gale = wind(20);
    let gale_level = rms(&gale);
    assert!(breeze_level > 0.002, "{breeze_level}");
    assert!(
        gale_level > 3.0 * breeze_level,
        "{breeze_level} {gale_level}"
    );
    assert!(gale_level < 0.3, "{gale_level}");
    // The first whistle lasts from 1.5 s to 4 s, and falls from 1,400 Hz by 45%.
    let pitch = |second: f32| {
        let window = &gale[(second * 48_000.0) as usize - 4800..][..9600];
        (160..300)
            .map(|step| step as f32 * 5.0)
            .max_by(|a, b| amplitude_at(window, *a).total_cmp(&amplitude_at(window, *b)))
            .unwrap()
    };
    for second in [2.3, 2.75, 3.2] {
        let expected = 1400.0 * (1.0 - 0.18 * (second - 1.5));
        let actual = pitch(second);
        assert!(
            (actual - expected).abs() < 45.0,
            "{actual} Hz at {second} s"
        );
    }
}

#[test]
fn thunder_is_heard_when_its_sound_arrives() {
    let mut game = game_with_audio(
        &asset_folder(),
        &["game = {}", "player.weather.kind = 'storm'"],
    );
    while !game
        .events
        .iter()
        .any(|event| matches!(event, Event::Thunder { .. }))
    {
        assert!(game.take_samples().iter().all(|&sample| sample == 0.0));
        assert!(game.steps() < 7200);
        game.run(1.0 / 60.0);
    }
    let [left, right] = mix_next(&mut game, 2.0);
    let band_level = |samples: &[f32], from: u32| {
        (from..from + 30)
            .map(|frequency| amplitude_at(samples, frequency as f32))
            .sum::<f32>()
    };
    let level = rms(&left) + rms(&right);
    assert!(level > 0.05, "{level}");
    let bass = band_level(&left, 50);
    let treble = band_level(&left, 4000);
    assert!(bass > 10.0 * treble, "{bass} {treble}");
}

#[test]
fn bus_volume_affects_only_its_bus_and_muting_is_immediate() {
    let folder = asset_folder();
    let buses = ["effects", "ambience", "interface"];
    folder.write("a.wav", tone(500, 48_000, 1.0));
    for bus in buses {
        let node =
            format!("node = [{{ audio = {{ sound = 'a', bus = '{bus}', spatial = false }} }}]");
        let with = |volumes: &str| {
            game_with_audio(&folder, &["sound = [{ source = 'a.wav' }]", &node, volumes])
        };
        let [muted, _] = mix_next(&mut with(&format!("player.audio.{bus} = 0")), 0.1);
        assert!(muted.iter().all(|sample| *sample == 0.0));
        let volumes = buses.map(|name| {
            format!(
                "player.audio.{name} = {}",
                if name == bus { 0.4 } else { 0.0 }
            )
        });
        let [left, _] = mix_next(&mut with(&volumes.join("\n")), 1.0);
        assert!((amplitude_at(&left, 500.0) - 0.2).abs() < 0.005, "{bus}");
    }
}

#[test]
fn voice_limit_keeps_the_nearest_loop_and_one_shots() {
    let folder = asset_folder();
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
    let [left, _] = mix_next(&mut game_with_audio(&folder, &[&nodes, sounds]), 0.5);
    for frequency in [500.0, 900.0] {
        let amplitude = amplitude_at(&left, frequency);
        assert!(amplitude > 0.1, "{amplitude} at {frequency} Hz");
    }
}

#[test]
fn pausing_suspends_world_sounds_but_not_music_or_new_sounds() {
    let folder = asset_folder();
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
        "sound = [{ source = 'hum.wav' }, { source = 'tune.wav' }, { source = 'shot.wav' }, \
         { source = 'click.wav' }]",
        "node = [{ audio = { sound = 'hum', bus = 'ambience', spatial = false } }]",
        "camera = [{ rig.yaw = 0 }]",
    ];
    let mut game = game_with_audio(&folder, &lines);
    let heard = |game: &mut TestGame| {
        game.run(0.1);
        let [left, _] = mix_next(game, 0.1);
        [400.0, 300.0, 1000.0, 2000.0].map(|frequency| amplitude_at(&left, frequency) > 0.01)
    };
    assert_eq!(heard(&mut game), [true, true, true, false]);
    game.tap("key.e");
    assert_eq!(heard(&mut game), [false, true, false, true]);
    // If the shot had kept playing silently during the pause, it would have ended by now.
    game.run(1.5);
    game.tap("key.escape");
    assert_eq!(heard(&mut game), [true, true, true, false]);
}
