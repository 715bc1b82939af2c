//! Scripts that would hang the player, abort it or fill its memory, and heavy ones that must go on
//! working.

use cookhouse_script::{Call, EntryPoint, MAX_KEPT_BYTES, Sandbox, State};
use rhai::{CallFnOptions, Dynamic, Engine, Map, Scope};
use serde_json::Value;

use crate::game_harness::{FLOOR, TestGame, asset_folder, models};

/// Plays a script for a number of steps, in a scene with pooled balls and a text element.
fn play_script(script: &str, steps: u32) -> TestGame {
    let folder = asset_folder();
    folder.write("a.rhai", script);
    let ball = "{ name = 'ball', source = 'ball.glb', body = 'dynamic', spares = 12, \
        cook.collision.shape = 'sphere' }";
    let mut game = TestGame::new(
        &folder,
        &[
            &models(&[FLOOR, ball]),
            "ui = [{ name = 'log', text = '' }]",
        ],
    );
    game.run(f64::from(steps) / 60.0);
    game
}

/// Runs a script for up to `steps` steps without a game, and returns its first error, or an empty
/// string.
fn first_fault(sandbox: &mut Sandbox, body: &str, steps: u32) -> String {
    let script =
        format!("fn list(length) {{ let a = []; a.pad(length, 1); a }} fn step(s) {{ {body} }}");
    let mut program = sandbox.compile(&script, MAX_KEPT_BYTES).unwrap();
    let mut state = State::default();
    let step = [Call {
        entry_point: EntryPoint::Step,
        argument: Some(Dynamic::UNIT),
    }];
    let mut faults =
        (0..steps).flat_map(|_| sandbox.run(&mut program, &mut state, &step, MAX_KEPT_BYTES));
    faults.next().map_or(String::new(), |fault| fault.cause)
}

#[track_caller]
fn assert_stopped(cause: &str, bodies: &[&str]) {
    let mut sandbox = Sandbox::default();
    for body in bodies {
        let fault = first_fault(&mut sandbox, body, 200);
        assert!(fault.contains(cause), "{body}: {fault}");
        assert!(fault.contains("it is stopped"), "{body}: {fault}");
    }
}

#[test]
fn built_ins_and_copies_count_against_the_operation_budget() {
    let text = r#"let t = ""; t.pad(1000000, 'x');"#;
    assert_stopped(
        "operations",
        &[
            "let a = list(90000); loop { a.contains(2) }",
            "let a = list(90000); loop { a.sort() }",
            "let a = list(90000); loop { a.call(Fn(\"reverse\")) }",
            "let a = list(90000); loop { try { a - 1 } catch {} }",
            "let a = list(90000); let f = || a; loop { len(a) }",
            "let f = Fn(\"len\").curry(list(90000)); loop { f.call() }",
            "let a = list(90000); a.dedup(|x, y| loop {}); print(1)",
            "let a = [1]; loop { try { a.for_each(|| a.len) } catch {} }",
            "let a = [1]; loop { try { a.for_each(|| a.len) } catch (error) {} }",
            "list(90000).contains(list(90000))",
            &format!("{text} loop {{ t[999999] = 'y' }}"),
            &format!("{text} loop {{ t.to_upper() }}"),
        ],
    );
}

#[test]
fn oversized_values_are_refused_before_allocation() {
    assert_stopped(
        "too large",
        &[
            r#"let a = "x"; a.pad(100000, "x"); a.replace("x", a + "")"#,
            r#"let a = "x"; a.pad(100000, "x"); a.call(Fn("replace"), "", a + "")"#,
            r#"let a = "x"; loop { a += a }"#,
            r#"let a = ""; a.pad(9000000000, 'x')"#,
            "blob(9000000000)",
            "list(9000000000)",
            "let a = []; a.pad(90000, list(90000))",
            "let a = list(90000); list(90000).map(|| a)",
            "let a = 1; loop { let b = a; a = [|| b, || b] }",
            r#"let key = ""; key.pad(1000000, 'x'); let map = #{}; for i in 0..9000 { map[key + i] = 1 }"#,
            "this.k = []; loop { let a = list(90000); this.k.push(|| a) }",
        ],
    );
}

#[test]
fn state_that_grows_step_by_step_is_stopped() {
    assert_stopped(
        "too large",
        &["this.k = this.k ?? []; this.k.push(list(900000))"],
    );
    assert_stopped(
        "deep",
        &[
            "for i in 0..10000 { let p = this.a; this.a = || p }",
            "this.a = [this.a]",
            "this.a = #{ inner: take(this.a) }",
            "this.f = Fn(\"len\").curry(this.f)",
            "let a = 0; let f = || a; a = [f]; this.a = a",
        ],
    );
}

#[test]
fn closure_cycles_are_freed_and_closures_in_this_survive() {
    let mut sandbox = Sandbox::default();
    let script = "fn start() { let n = 0; this.count = || { n += 1; n }; }
        fn step(s) { let a = 0; let f = || a; a = [s, f]; this.last = this.count(); }";
    let mut program = sandbox.compile(script, MAX_KEPT_BYTES).unwrap();
    let mut state = State::default();
    let witness = rhai::ImmutableString::from("a text that is too long for the engine to intern");
    let call = |entry_point, argument| {
        [Call {
            entry_point,
            argument,
        }]
    };
    assert_eq!(
        sandbox.run(
            &mut program,
            &mut state,
            &call(EntryPoint::Start, None),
            MAX_KEPT_BYTES
        ),
        []
    );
    for _ in 0..3 {
        let step = call(EntryPoint::Step, Some(witness.clone().into()));
        assert_eq!(
            sandbox.run(&mut program, &mut state, &step, MAX_KEPT_BYTES),
            []
        );
    }
    assert_eq!(witness.strong_count(), 1);
    assert_eq!(state.this().as_map_ref().unwrap()["last"].as_int(), Ok(3));
}

#[test]
fn deep_recursion_is_stopped_safely_on_a_small_thread_stack() {
    let script = format!(
        "fn step(s) {{ {}step(s){} }}",
        "[".repeat(18),
        "]".repeat(18)
    );
    let run = move || {
        let mut sandbox = Sandbox::default();
        let mut program = sandbox.compile(&script, MAX_KEPT_BYTES).unwrap();
        let step = [Call {
            entry_point: EntryPoint::Step,
            argument: Some(Dynamic::UNIT),
        }];
        sandbox.run(&mut program, &mut State::default(), &step, MAX_KEPT_BYTES)
    };
    let faults = std::thread::Builder::new()
        .stack_size(256 << 10)
        .spawn(run)
        .unwrap()
        .join()
        .unwrap();
    assert!(faults[0].cause.contains("overflow"), "{faults:?}");
}

#[test]
fn heavy_scripts_within_the_budget_are_not_stopped() {
    let mut sandbox = Sandbox::default();
    for (body, steps) in [
        ("let sum = 0; for i in 0..30000 { sum += i * 2 }", 15),
        (
            "if this.grid == () { this.grid = list(90000) } for i in 0..10000 { this.grid[i] += \
             1 }",
            15,
        ),
        (
            r#"let text = ""; for i in 0..20000 { text = text + "ab" }"#,
            1,
        ),
        (
            "let grid = list(4096); let first = |all| all[0]; \
             for i in 0..5000 { first.call(grid) }",
            1,
        ),
        (
            "let seen = []; for i in 0..1500 { if !seen.contains(i) { seen.push(i) } }",
            1,
        ),
    ] {
        assert_eq!(first_fault(&mut sandbox, body, steps), "", "{body}");
    }
}

#[test]
fn a_metered_script_computes_what_plain_rhai_does() {
    let script = r#"
        fn twice(x) { x += x; x }
        fn bump(by) { this.n += by; this.n }
        fn peek() { hidden + 1 }
        fn start() {
            let out = [];
            let a = [3, 1, 2];
            push(a, 0); a.sort(); insert(a, 0, 9); a[1] += 5; a += [7];
            out.push([a, twice(a), a, a[-1], a.len, 2 in a, a.extract(1, 2), a.index_of(|x| x < 3), a == a]);
            let m = #{ n: 1, deep: #{ rows: [[1, 2], [3, 4]] }, at: 1 };
            m.deep.rows[m.at][a[2] - 1] = 8; m["k" + 1] = m.bump(2); m.deep.rows[0].push(m.deep.rows[1][1]);
            out.push([m, m?.none?.more, m.none ?? 4, m.keys(), m.to_json(), parse_json("{\"a\": [1]}")]);
            let total = 0;
            let add = |x| total += x;
            for (x, i) in a { if i == 2 { continue; } add.call(x); }
            let i = 0;
            do { i += 1; } while i < 3;
            let found = loop { i += 1; if i > 6 { break i * 2; } };
            out.push([total, total.is_shared(), found, a.map(twice), a.reduce(|sum, x| sum + x, 0), Fn("twice").curry(4).call()]);
            let t = "héllo wörld";
            t[1] = 'e'; t.replace("l", "LL"); t += 1; t.pad(18, '.'); t.crop(1);
            let letters = [];
            for c in t.chars(2, 3) { letters.push(c); }
            for c in t.chars(-2) { letters.push(c); }
            for c in t.chars(1..3) { letters.push(c); }
            for c in "ab".chars { letters.push(c); }
            out.push([t, letters, t.split(" "), t[2..4], `${a}${t.len}`, blob(2, 7), t.to_upper()]);
            let hidden = 4;
            try { throw a; } catch (error) { out.push([error, hidden]); }
            try { try { a[99]; } catch { out.push(hidden); throw; } } catch (error) { out.push(error.error); }
            let runs = [1, 2, 4, 5, 9];
            runs.dedup(|first, second| second == first + 1);
            out.push(runs);
            out.push([switch a.len { 1 => "one", 2..9 if i > 0 => twice("some"), _ => "many" }, peek!(), take(a), a]);
            this.out = out;
        }"#;
    let plain = Engine::new();
    let mut expected = Dynamic::from(Map::new());
    let options = CallFnOptions::new().bind_this_ptr(&mut expected);
    let tree = plain.compile(script).unwrap();
    plain
        .call_fn_with_options::<()>(options, &mut Scope::new(), &tree, "start", ())
        .unwrap();

    let mut sandbox = Sandbox::default();
    let mut program = sandbox.compile(script, MAX_KEPT_BYTES).unwrap();
    let mut state = State::default();
    let start = [Call {
        entry_point: EntryPoint::Start,
        argument: None,
    }];
    assert_eq!(
        sandbox.run(&mut program, &mut state, &start, MAX_KEPT_BYTES),
        []
    );
    assert_eq!(format!("{:?}", state.this()), format!("{expected:?}"));
}

#[test]
fn the_operation_budget_survives_saving_and_loading() {
    // Each step copies 256 MB, which counts as twice a step's budget.
    let script = "fn start() { this.steps = 0; }
        fn step(s) { let t = \"\"; t.pad(1000000, 'x'); for i in 0..256 { let u = t; } this.steps += 1; }";
    let mut straight = play_script(script, 12);
    assert!(straight.take_faults().concat().contains("operations"));
    let end: Value = serde_json::from_str(&straight.save_to_string()).unwrap();
    let steps = end["sections"]["script a.rhai"]["data"]["state"]["steps"]
        .as_u64()
        .unwrap();
    assert!((5..10).contains(&steps), "{steps}");

    let mut half: Value = serde_json::from_str(&play_script(script, 4).save_to_string()).unwrap();
    // Without its recorded input (the trail), the save is restored from its sections instead of
    // being replayed.
    half["trail"] = Value::Null;
    let mut loaded = play_script(script, 0);
    loaded
        .load_from_string(&crate::corrupt_saves::without_checksum(half))
        .unwrap();
    loaded.run(8.0 / 60.0);
    assert_eq!(
        serde_json::from_str::<Value>(&loaded.save_to_string()).unwrap()["sections"],
        end["sections"]
    );
}

#[test]
fn saving_fails_after_script_state_was_discarded() {
    let TestGame {
        inner: game,
        mut world,
        mut settings,
        ..
    } = play_script("fn step(s) { loop { this.a = [this.a] } }", 3);
    let Err(error) = game.save_to_string(&mut world, &mut settings) else {
        panic!("it was saved")
    };
    assert!(
        error.to_string().contains("a.rhai: `this` cannot be saved"),
        "{error}"
    );
}

#[test]
fn script_text_saves_loads_and_prints_are_limited() {
    for (body, steps, fault) in [
        (
            r#"let t = ""; t.pad(2000000, 'x'); set_text("log", t);"#,
            1,
            "over 1 MiB",
        ),
        (r#"for i in 0..500 { save(`slot${i}`); }"#, 1, "operations"),
        (
            r#"for i in 0..9 { save(`slot${this.n}`); this.n += 1; }"#,
            112,
            "1000 slots",
        ),
        (
            r#"if time() < 0.02 { save("a"); } else { load("a"); }"#,
            40,
            "`load` is ignored",
        ),
        (
            r#"let t = ""; t.pad(2000000, 'x'); loop { print(t); }"#,
            1,
            "operations",
        ),
    ] {
        let faults = play_script(
            &format!("fn start() {{ this.n = 0; }} fn step(s) {{ {body} }}"),
            steps,
        )
        .take_faults();
        assert!(
            faults.first().is_some_and(|first| first.contains(fault)),
            "{body}: {faults:?}"
        );
    }
    let mut talkative = play_script(r#"fn start() { for i in 0..300 { print(i); } quit(); }"#, 1);
    assert_eq!(talkative.lines.len(), 256);
    assert!(talkative.has_quit());
    assert!(talkative.take_faults().is_empty());
}

#[test]
fn bodies_can_be_put_in_and_taken_out_thousands_of_times_in_a_step() {
    let script = r#"fn start() {
        let balls = [];
        for round in 0..300 {
            for ball in balls { destroy(ball); }
            balls = [];
            for i in 0..12 { balls.push(create("ball", [3 * i, 5, 0])); }
            for ball in balls { set_position(ball, [position(ball)[0], 9, 0]); }
        }
    }"#;
    let mut game = play_script(script, 1);
    assert!(game.take_faults().is_empty());
    assert!((game.position("ball.12").y - 9.0).abs() < 0.01);
}
