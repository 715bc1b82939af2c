//! The clock and the weather simulation. These tests draw nothing.

use std::f32::consts::TAU;

use cookhouse_fixtures::Folder;
use cookhouse_fixtures::measure::assert_near;
use cookhouse_player::Player;
use cookhouse_player::world::WeatherEvent;
use cookhouse_settings::WeatherKind;
use glam::Vec3;

use crate::stage::{apply_settings, play};

/// Plays a scene with nothing in it, under these settings.
fn empty_scene(settings: &str) -> Player {
    let mut player = play(&Folder::default(), &["node = [{}]"]);
    apply_settings(&mut player, settings);
    player
}

#[test]
fn the_suns_direction_follows_time_latitude_season_and_north() {
    // South is +Z and east is +X. At noon the sun's elevation is 90° - latitude + declination.
    let southwards = |degrees: f32| {
        let elevation = degrees.to_radians();
        Vec3::new(0.0, elevation.sin(), elevation.cos())
    };
    for (settings, expected) in [
        ("clock.time=0.5 clock.latitude=50", southwards(40.0)),
        (
            "clock.time=0.5 clock.latitude=50 clock.day=91",
            southwards(63.44),
        ),
        (
            "clock.time=0.5 clock.latitude=-30 clock.day=274",
            southwards(96.56),
        ),
        ("clock.time=0.25", Vec3::X),
        ("clock.time=0.75 clock.north=90", Vec3::NEG_Z),
    ] {
        let to_sun = empty_scene(settings).outdoors().celestial.to_sun;
        assert!(to_sun.distance(expected) < 3e-3, "{settings}: {to_sun}");
    }
}

#[test]
fn the_clock_obeys_day_length_at_any_frame_rate_and_can_be_set() {
    let mut player = empty_scene("clock.time=0.9 clock.day_length=86400");
    player.advance(5000.0).unwrap();
    assert_eq!(player.settings.clock.time, 0.9);
    // Each step is smaller than the precision of the stored time, and the steps must still add up.
    apply_settings(&mut player, "clock.auto_advance=true");
    for _ in 0..4320 {
        player.advance(0.002).unwrap();
    }
    // The steps total 8.64 s, which is 0.0001 of a day.
    assert_near(player.settings.clock.time, 0.9001, 1e-6);
    apply_settings(&mut player, "clock.time=0.75 clock.day_length=100");
    player.advance(150.0).unwrap();
    assert_eq!(
        (player.settings.clock.day, player.settings.clock.time),
        (2, 0.25)
    );
}

#[test]
fn moon_phases_cycle_and_a_half_moon_gives_a_tenth_of_the_light() {
    let mut player = empty_scene("moon.phase=new moon.cycle_days=28 clock.time=0");
    let [new, half, full, new_again] = [0, 7, 14, 28].map(|day| {
        player.settings.clock.day = day;
        let celestial = player.outdoors().celestial;
        let elongation = day as f32 / 28.0 * TAU;
        assert!((celestial.to_sun.dot(celestial.to_moon) - elongation.cos()).abs() < 1e-4);
        celestial.moon_lux
    });
    assert!(new.max(new_again) < 1e-5, "{new}, {new_again}");
    assert!((0.08..0.12).contains(&(half / full)), "{half}, {full}");
}

#[test]
fn weather_transitions_are_continuous_even_when_interrupted() {
    let mut player = empty_scene("weather.transition=10");
    player.advance(1.0).unwrap();
    // A transition takes 100 steps, so the first storm is called off halfway.
    let mut rain = Vec::new();
    for (kind, steps) in [("storm", 50), ("clear", 100), ("storm", 100)] {
        apply_settings(&mut player, &format!("weather.kind={kind}"));
        for _ in 0..steps {
            player.advance(0.1).unwrap();
            rain.push(player.outdoors().weather.rain);
        }
    }
    assert!(rain.array_windows().all(|[a, b]| (a - b).abs() < 0.016));
    for (step, thousandths) in [(49, 500.0), (149, 0.0), (199, 500.0), (249, 1000.0)] {
        assert_eq!((rain[step] * 1000.0).round(), thousandths, "step {step}");
    }
}

#[test]
fn user_settings_override_the_weather_until_reset_to_auto() {
    let mut player = empty_scene("clouds.coverage=0.2 wind.speed=1 weather.intensity=0.5");
    player.advance(1.0).unwrap();
    apply_settings(&mut player, "weather.kind=storm");
    player.advance(60.0).unwrap();
    let outdoors = player.outdoors();
    assert_eq!(outdoors.weather.coverage, 0.2);
    assert_eq!(outdoors.wind, Vec3::X);
    assert_eq!(outdoors.weather.rain, 0.5);
    apply_settings(&mut player, "clouds.coverage=auto");
    assert_eq!(player.outdoors().weather.coverage, 0.5);
}

/// Returns the kind of weather after each of 200 periods of the automatic cycle.
fn weather_sequence(settings: &str, steps_per_period: u32) -> Vec<WeatherKind> {
    let mut player = empty_scene(&format!(
        "weather.auto_cycle=true weather.hold=6 weather.transition=2 {settings}"
    ));
    let mut kinds = Vec::new();
    for _ in 0..200 {
        for _ in 0..steps_per_period {
            // A period is 6 s of steady weather and 2 s of transition.
            player.advance(8.0 / f64::from(steps_per_period)).unwrap();
        }
        kinds.push(player.settings.weather.kind);
    }
    kinds
}

#[test]
fn the_weather_cycle_is_seeded_on_time_and_reaches_every_kind() {
    let sequence = weather_sequence("", 1);
    assert!(sequence.array_windows().all(|[a, b]| a != b));
    // There are seven kinds of weather.
    for index in 0..7 {
        assert!(sequence.iter().any(|&kind| kind as u32 == index));
    }
    assert_eq!(sequence, weather_sequence("", 16));
    assert_ne!(sequence, weather_sequence("weather.seed=2", 1));
}

#[test]
fn each_strike_is_followed_by_thunder_at_the_speed_of_sound() {
    const SPEED_OF_SOUND: f64 = 343.0;
    let mut player = empty_scene("weather.kind=storm weather.lightning=30");
    let mut seen = Vec::new();
    let mut heard = Vec::new();
    // Ten minutes at 30 strikes a minute are followed by 40 s in which the last thunder arrives.
    for step in 0..6400 {
        player.settings.weather.lightning = Some(if step < 6000 { 30.0 } else { 0.0 });
        player.advance(0.1).unwrap();
        for event in player.weather_events() {
            match *event {
                WeatherEvent::Lightning(strike) => {
                    let flashing = player.outdoors().flash.map(|(strike, _)| strike);
                    assert_eq!(flashing, Some(strike));
                    seen.push(strike);
                }
                WeatherEvent::Thunder(strike) => {
                    let travel_time = f64::from(strike.offset.length()) / SPEED_OF_SOUND;
                    let lateness = player.world().time() - strike.time - travel_time;
                    assert!((0.0..0.101).contains(&lateness), "{lateness}");
                    assert!(seen.contains(&strike));
                    heard.push(strike);
                }
                _ => {}
            }
        }
    }
    assert!((255..345).contains(&seen.len()), "{}", seen.len());
    assert_eq!(heard.len(), seen.len());
}

#[test]
fn a_restored_snapshot_reproduces_the_clock_and_weather_cycle() {
    let mut original =
        empty_scene("clock.auto_advance=true weather.auto_cycle=true weather.hold=7");
    for _ in 0..9 {
        original.advance(10.0).unwrap();
    }
    let mut restored = empty_scene("");
    restored.restore(&original.snapshot().unwrap()).unwrap();
    for _ in 0..9 {
        restored.advance(10.0).unwrap();
    }
    assert_eq!(original.outdoors(), restored.outdoors());
}
