//! The arguments of an MTL map: options, then a path.
//!
//! ufbx lets the last option swallow all but the final word, which breaks paths that hold spaces.

use cookhouse_formats::scene::Channel;
use glam::DVec2;

/// Options that take one word and have no bearing on the model.
const IGNORED: [&str; 5] = ["-blendu", "-blendv", "-cc", "-colorspace", "-type"];

pub(super) struct MapOptions<'a> {
    pub(super) path: &'a str,
    pub(super) scale: DVec2,
    pub(super) offset: DVec2,
    pub(super) clamp: bool,
    pub(super) channel: Option<Channel>,
    pub(super) bump_scale: f64,
}

impl<'a> MapOptions<'a> {
    /// `None` for an FBX texture.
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
        while let Some(option) = map.word_if(|word| word.starts_with('-')) {
            match option {
                "-s" => map.scale = map.numbers(1.0),
                "-o" => map.offset = map.numbers(0.0),
                "-bm" => map.bump_scale = map.numbers(1.0).x,
                "-clamp" => map.clamp = map.word_if(|_| true) == Some("on"),
                "-imfchan" => {
                    map.channel = match map.word_if(|_| true) {
                        Some("r") => Some(Channel::Red),
                        Some("g") => Some(Channel::Green),
                        Some("b") => Some(Channel::Blue),
                        Some("m") => Some(Channel::Alpha),
                        _ => None,
                    }
                }
                _ if IGNORED.contains(&option) => _ = map.word_if(|_| true),
                _ => _ = map.numbers(0.0),
            }
        }
        map.path = map.path.trim_matches('"');
        map
    }

    /// Takes the next word if it passes the test. The final word is always left for the path.
    fn word_if(&mut self, test: impl Fn(&str) -> bool) -> Option<&'a str> {
        let (word, rest) = self
            .path
            .split_once(char::is_whitespace)
            .filter(|(word, _)| test(word))?;
        self.path = rest.trim_start();
        Some(word)
    }

    /// Takes up to three numbers, which may have decimal commas, and returns the first two.
    fn numbers(&mut self, default: f64) -> DVec2 {
        let parse = |word: &str| word.replace(',', ".").parse::<f64>().ok();
        let [u, v, _] = [(); 3].map(|()| parse(self.word_if(|word| parse(word).is_some())?));
        DVec2::new(u.unwrap_or(default), v.unwrap_or(default))
    }
}
