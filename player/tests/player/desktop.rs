//! A private X server, on which tests run the player, send it input and read the screen.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::Duration;

use cookhouse_fixtures::{ChildGuard, Folder, Run};

use crate::program::{PLAYER, read_text};

/// The screen's size in pixels.
const WIDTH: usize = 1000;
const HEIGHT: usize = 300;

/// A colour matches if each channel differs by less than this many 8-bit steps.
const COLOR_TOLERANCE: u8 = 12;

/// A running Xvfb, and the folder in which programs on it run.
pub(crate) struct Desktop {
    pub(crate) folder: Folder,
    pub(crate) display: String,
    _server: ChildGuard,
}

impl Desktop {
    /// Starts Xvfb, which prints the display number that it chose and keeps its screen in a file.
    pub(crate) fn start(folder: Folder) -> Self {
        let mut command = folder.command(
            "Xvfb",
            &format!("-displayfd 1 -screen 0 {WIDTH}x{HEIGHT}x24 -fbdir . -nolisten tcp -noreset"),
        );
        let child = command.stdout(Stdio::piped()).spawn();
        let mut server = ChildGuard(child.expect("`scripts/setup --tests` installs Xvfb"));
        let stdout = BufReader::new(server.0.stdout.take().unwrap());
        let number = stdout.lines().next().unwrap().unwrap();
        Self {
            folder,
            display: format!(":{number}"),
            _server: server,
        }
    }

    /// Starts the player on this desktop.
    pub(crate) fn spawn_player(&self, arguments: &str) -> ChildGuard {
        ChildGuard(self.command(PLAYER, arguments).spawn().unwrap())
    }

    /// Prepares a command whose windows open on this desktop.
    pub(crate) fn command(&self, program: &str, arguments: &str) -> Command {
        let mut command = self.folder.command(program, arguments);
        command
            .env("DISPLAY", &self.display)
            .env_remove("WAYLAND_DISPLAY");
        command
    }

    /// Runs an xdotool command.
    #[track_caller]
    pub(crate) fn send(&self, input: &str) {
        Run::of(&mut self.command("xdotool", input)).success();
    }

    /// Returns the colour at `column` of the screen's middle row.
    fn color_at(&self, column: usize) -> [u8; 3] {
        // The file ends with the rows of pixels, each as blue, green, red and padding.
        let screen = self.folder.read("Xvfb_screen0");
        let pixels_from_end = HEIGHT / 2 * WIDTH - column;
        let pixel = &screen[screen.len() - pixels_from_end * 4..];
        [pixel[2], pixel[1], pixel[0]]
    }

    /// Sends input, and waits up to a minute until the middle row shows `color` at `column`.
    #[track_caller]
    pub(crate) fn send_and_expect(&self, input: &str, column: usize, color: [u8; 3]) {
        self.send(input);
        let mut shown = [0; 3];
        for _ in 0..1200 {
            std::thread::sleep(Duration::from_millis(50));
            shown = self.color_at(column);
            if shown
                .iter()
                .zip(color)
                .all(|(channel_value, expected)| channel_value.abs_diff(expected) < COLOR_TOLERANCE)
            {
                return;
            }
        }
        panic!("after `{input}` the window shows {shown:?}");
    }

    /// Returns the snapshot `last.json` without quotes and spaces, so that it has `key:value`
    /// pairs.
    pub(crate) fn last_snapshot(&self) -> String {
        read_text(&self.folder, "last.json").replace(['"', ' '], "")
    }
}
