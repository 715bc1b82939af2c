//! The clock and the weather, without a picture.

use cookhouse_fixtures::Folder;
use cookhouse_fixtures::measure::assert_near;
use cookhouse_player::Player;
use cookhouse_player::formats::settings::WeatherKind;
use cookhouse_player::world::WeatherEvent;
use glam::Vec3;

use crate::stage::{apply_settings, play};

fn with(settings: &str) -> Player {
    let mut player = play(&Folder::default(), &["node = [{}]"]);
    apply_settings(&mut player, settings);
    player
}

#[test]
fn the_sun_stands_where_the_latitude_the_season_and_the_compass_say() {
    let at = |elevation: f32| {
        Vec3::new(
            0.0,
            elevation.to_radians().sin(),
            elevation.to_radians().cos(),
        )
    };
    for (settings, wanted) in [
        ("clock.time=0.5 clock.latitude=50", at(40.0)),
        ("clock.time=0.5 clock.latitude=50 clock.day=91", at(63.44)),
        ("clock.time=0.5 clock.latitude=-30 clock.day=274", at(96.56)),
        ("clock.time=0.25", Vec3::X),
        ("clock.time=0.75 clock.north=90", Vec3::NEG_Z),
    ] {
        let sun = with(settings).outdoors().heavens.to_sun;
        assert!(sun.distance(wanted) < 3e-3, "{settings}: {sun}");
    }
}

#[test]
fn the_clock_takes_its_day_length_at_any_frame_rate_and_goes_on_from_where_it_is_set() {
    let mut player = with("clock.time=0.9 clock.day_length=86400");
    player.advance(5000.0).unwrap();
    assert_eq!(player.settings.clock.time, 0.9);
    // Each step is less than the setting's own rounding.
    apply_settings(&mut player, "clock.auto_advance=true");
    for _ in 0..4320 {
        player.advance(0.002).unwrap();
    }
    assert_near(player.settings.clock.time, 0.9001, 1e-6);
    apply_settings(&mut player, "clock.time=0.75 clock.day_length=100");
    player.advance(150.0).unwrap();
    assert_eq!(
        (player.settings.clock.day, player.settings.clock.time),
        (2, 0.25)
    );
}

#[test]
fn the_moon_goes_through_its_phases_and_a_half_moon_gives_a_tenth_of_the_light() {
    let mut player = with("moon.phase=new moon.cycle_days=28 clock.time=0");
    let [new, half, full, again] = [0, 7, 14, 28].map(|day| {
        player.settings.clock.day = day;
        let heavens = player.outdoors().heavens;
        assert!(
            (heavens.to_sun.dot(heavens.to_moon)
                - (day as f32 / 28.0 * std::f32::consts::TAU).cos())
            .abs()
                < 1e-4
        );
        heavens.moon_lux
    });
    assert!(
        new.max(again) < 1e-5 && (0.08..0.12).contains(&(half / full)),
        "{new}, {half}, {full}"
    );
}

#[test]
fn a_change_of_weather_takes_its_time_and_never_jumps_even_when_it_is_called_off() {
    let mut player = with("weather.transition=10");
    player.advance(1.0).unwrap();
    let mut course = vec![];
    for (kind, steps) in [("storm", 50), ("clear", 100), ("storm", 100)] {
        apply_settings(&mut player, &format!("weather.kind={kind}"));
        for _ in 0..steps {
            player.advance(0.1).unwrap();
            course.push(player.outdoors().weather.rain);
        }
    }
    assert!(course.array_windows().all(|[a, b]| (a - b).abs() < 0.016));
    assert_eq!(
        [49, 149, 199, 249].map(|step| (course[step] * 1000.0).round()),
        [500.0, 0.0, 500.0, 1000.0]
    );
}

#[test]
fn a_field_that_the_user_sets_is_left_alone_until_it_is_auto_again() {
    let mut player = with("clouds.coverage=0.2 wind.speed=1 weather.intensity=0.5");
    player.advance(1.0).unwrap();
    apply_settings(&mut player, "weather.kind=storm");
    player.advance(60.0).unwrap();
    let outdoors = player.outdoors();
    assert_eq!(
        (
            outdoors.weather.coverage,
            outdoors.wind,
            outdoors.weather.rain
        ),
        (0.2, Vec3::X, 0.5)
    );
    apply_settings(&mut player, "clouds.coverage=auto");
    assert_eq!(player.outdoors().weather.coverage, 0.5);
}

#[test]
fn the_cycle_changes_on_time_reaches_every_kind_and_follows_its_seed() {
    let course = |settings: &str, steps: u32| {
        let mut player = with(&format!(
            "weather.auto_cycle=true weather.hold=6 weather.transition=2 {settings}"
        ));
        let next = |_| {
            for _ in 0..steps {
                player.advance(8.0 / f64::from(steps)).unwrap();
            }
            player.settings.weather.kind
        };
        (0..200).map(next).collect::<Vec<WeatherKind>>()
    };
    let first = course("", 1);
    assert!(first.array_windows().all(|[a, b]| a != b));
    assert!((0..7).all(|kind| first.iter().any(|own| *own as u32 == kind)));
    assert!(first == course("", 16) && first != course("weather.seed=2", 1));
}

#[test]
fn each_strike_is_followed_by_thunder_at_the_speed_of_sound() {
    let mut player = with("weather.kind=storm weather.lightning=30");
    let mut seen = Vec::new();
    let mut heard = Vec::new();
    for step in 0..6400 {
        player.settings.weather.lightning = Some(if step < 6000 { 30.0 } else { 0.0 });
        player.advance(0.1).unwrap();
        for event in player.weather_events() {
            match *event {
                WeatherEvent::Lightning(strike) => {
                    assert_eq!(player.outdoors().flash.map(|flash| flash.0), Some(strike));
                    seen.push(strike);
                }
                WeatherEvent::Thunder(strike) => {
                    let late = player.world().time()
                        - strike.time
                        - f64::from(strike.offset.length()) / 343.0;
                    assert!(
                        (0.0..0.101).contains(&late) && seen.contains(&strike),
                        "{late}"
                    );
                    heard.push(strike);
                }
                _ => {}
            }
        }
    }
    assert!(
        (255..345).contains(&seen.len()) && heard.len() == seen.len(),
        "{} and {}",
        seen.len(),
        heard.len()
    );
}

#[test]
fn a_snapshot_of_a_running_clock_and_cycle_plays_the_same_again() {
    let mut first = with("clock.auto_advance=true weather.auto_cycle=true weather.hold=7");
    for _ in 0..9 {
        first.advance(10.0).unwrap();
    }
    let mut again = with("");
    again.restore(&first.snapshot().unwrap()).unwrap();
    for _ in 0..9 {
        again.advance(10.0).unwrap();
    }
    assert_eq!(first.outdoors(), again.outdoors());
}
