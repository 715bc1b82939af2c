//! The arguments of an MTL map: options, then a path.
//!
//! ufbx lets the last option swallow all but the final word, which breaks paths that hold spaces.

use cookhouse_formats::scene::Channel;
use glam::DVec2;

/// Options that take one word and have no bearing on the model.
const IGNORED: [&str; 5] = ["-blendu", "-blendv", "-cc", "-colorspace", "-type"];

pub(super) struct MapOptions<'a> {
    /// While parsing, this holds all the text that has not been consumed.
    pub(super) path: &'a str,
    pub(super) scale: DVec2,
    pub(super) offset: DVec2,
    pub(super) clamp: bool,
    pub(super) channel: Option<Channel>,
    pub(super) bump_scale: f64,
}

impl<'a> MapOptions<'a> {
    /// Returns the options of an MTL map, or `None` for an FBX texture.
    pub(super) fn of(texture: &'a ufbx::Texture) -> Option<Self> {
        texture
            .element
            .props
            .find_prop("obj|args")
            .map(|arguments| Self::parse(&arguments.value_str))
    }

    fn parse(arguments: &'a str) -> Self {
        let path = arguments.trim();
        let mut map = Self {
            path,
            scale: DVec2::ONE,
            offset: DVec2::ZERO,
            clamp: false,
            channel: None,
            bump_scale: 1.0,
        };
        while let Some(option) = map.next_word_if(|word| word.starts_with('-')) {
            match option {
                "-s" => map.scale = map.next_numbers(1.0),
                "-o" => map.offset = map.next_numbers(0.0),
                "-bm" => map.bump_scale = map.next_numbers(1.0).x,
                "-clamp" => map.clamp = map.next_word() == Some("on"),
                "-imfchan" => {
                    map.channel = match map.next_word() {
                        Some("r") => Some(Channel::Red),
                        Some("g") => Some(Channel::Green),
                        Some("b") => Some(Channel::Blue),
                        Some("m") => Some(Channel::Alpha),
                        _ => None,
                    }
                }
                _ if IGNORED.contains(&option) => _ = map.next_word(),
                _ => _ = map.next_numbers(0.0),
            }
        }
        map.path = map.path.trim_matches('"');
        map
    }

    fn next_word(&mut self) -> Option<&'a str> {
        self.next_word_if(|_| true)
    }

    /// Consumes the next word if it passes the test. The final word is always left for the path.
    fn next_word_if(&mut self, accept: impl Fn(&str) -> bool) -> Option<&'a str> {
        let (word, rest) = self
            .path
            .split_once(char::is_whitespace)
            .filter(|(word, _)| accept(word))?;
        self.path = rest.trim_start();
        Some(word)
    }

    /// Takes up to three numbers, which may have decimal commas, and returns the first two.
    fn next_numbers(&mut self, default: f64) -> DVec2 {
        let parse = |word: &str| word.replace(',', ".").parse::<f64>().ok();
        let mut numbers = [default; 3];
        for number in &mut numbers {
            let word = self.next_word_if(|word| parse(word).is_some());
            *number = word.and_then(parse).unwrap_or(default);
        }
        DVec2::new(numbers[0], numbers[1])
    }
}
