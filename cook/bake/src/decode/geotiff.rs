//! Reads how far apart a GeoTIFF's samples are on the ground, and the unit of its heights.
//!
//! The tags and keys are those of OGC GeoTIFF 1.1. The codes of units and coordinate systems are
//! EPSG's.

use std::f64::consts::PI;
use std::io::Cursor;

use glam::DVec2;
use tiff::decoder::Decoder;
use tiff::tags::Tag;

use super::error::image_error;
use crate::BakeError;

const MODEL_TYPE_KEY: u16 = 1024;
const ANGULAR_UNITS_KEY: u16 = 2054;
const PROJECTED_SYSTEM_KEY: u16 = 3072;
const LINEAR_UNITS_KEY: u16 = 3076;
const LINEAR_UNIT_SIZE_KEY: u16 = 3077;
const VERTICAL_SYSTEM_KEY: u16 = 4096;
const VERTICAL_UNITS_KEY: u16 = 4099;

/// The model type whose coordinates are longitude and latitude.
const GEOGRAPHIC: u16 = 2;

/// Web Mercator, whose metres are true only at the equator.
const WEB_MERCATOR: u16 = 3857;

/// The WGS 84 ellipsoid. Other ellipsoids of the Earth differ by about one part in 10,000 at most.
const EQUATORIAL_RADIUS: f64 = 6_378_137.0;
const ECCENTRICITY_SQUARED: f64 = 0.006_694_379_990_14;

const FOOT: f64 = 0.3048;
const US_SURVEY_FOOT: f64 = 1200.0 / 3937.0;

/// The true scale of a height map.
#[derive(Clone, Copy)]
pub(crate) struct GroundScale {
    /// The metres between columns and between rows, at the map's centre.
    pub(crate) spacing: DVec2,
    /// The metres in one unit of height.
    pub(crate) height_unit: f64,
}

type TiffDecoder<'a> = Decoder<Cursor<&'a [u8]>>;

/// Returns `None` if the TIFF file does not say how far apart its samples are.
pub(super) fn ground_scale(bytes: &[u8]) -> Result<Option<GroundScale>, BakeError> {
    let mut decoder = Decoder::new(Cursor::new(bytes)).map_err(image_error)?;
    let Some(placement) = Placement::read(&mut decoder)? else {
        return Ok(None);
    };
    let keys = GeoKeys::read(&mut decoder)?;
    let mut map_unit = 1.0;
    let metres_per_unit = if keys.code(MODEL_TYPE_KEY) == Some(GEOGRAPHIC) {
        let radians = keys.angular_unit();
        metres_per_radian(placement.center_y * radians) * radians
    } else if keys.code(PROJECTED_SYSTEM_KEY) == Some(WEB_MERCATOR) {
        let latitude = libm::atan(libm::sinh(placement.center_y / EQUATORIAL_RADIUS));
        let radians = DVec2::new(1.0, libm::cos(latitude)) / EQUATORIAL_RADIUS;
        metres_per_radian(latitude) * radians
    } else {
        map_unit = keys.linear_unit();
        DVec2::splat(map_unit)
    };
    let spacing = placement
        .steps
        .map(|step| (step * metres_per_unit).length());
    Ok(Some(GroundScale {
        spacing: spacing.into(),
        // Surveys in feet seldom say that their heights are in feet too, so the default is the
        // horizontal unit.
        height_unit: keys.height_unit().unwrap_or(map_unit),
    }))
}

/// The metres in a radian of longitude and in a radian of latitude.
fn metres_per_radian(latitude: f64) -> DVec2 {
    let sine = libm::sin(latitude);
    let denominator = 1.0 - ECCENTRICITY_SQUARED * sine * sine;
    let prime_vertical_radius = EQUATORIAL_RADIUS / denominator.sqrt();
    let meridian_radius = prime_vertical_radius * (1.0 - ECCENTRICITY_SQUARED) / denominator;
    DVec2::new(prime_vertical_radius * libm::cos(latitude), meridian_radius)
}

/// Returns a tag's numbers, or none if the tag is absent.
fn doubles(decoder: &mut TiffDecoder, tag: Tag) -> Result<Vec<f64>, BakeError> {
    match decoder.find_tag(tag).map_err(image_error)? {
        Some(value) => value.into_f64_vec().map_err(image_error),
        None => Ok(Vec::new()),
    }
}

/// Where the samples lie in the file's coordinate system.
struct Placement {
    /// The step from one column to the next, and from one row to the next.
    steps: [DVec2; 2],
    /// The northing or the latitude of the map's centre.
    center_y: f64,
}

impl Placement {
    fn read(decoder: &mut TiffDecoder) -> Result<Option<Self>, BakeError> {
        let (width, height) = decoder.dimensions().map_err(image_error)?;
        let center = DVec2::new(width.into(), height.into()) / 2.0;
        // The matrix has four rows of four numbers.
        let matrix = doubles(decoder, Tag::ModelTransformationTag)?;
        if let [xx, xy, _, _, yx, yy, _, y_offset, ..] = matrix[..] {
            return Ok(Some(Self {
                steps: [DVec2::new(xx, yx), DVec2::new(xy, yy)],
                center_y: y_offset + yx * center.x + yy * center.y,
            }));
        }
        let [x_scale, y_scale, ..] = doubles(decoder, Tag::ModelPixelScaleTag)?[..] else {
            return Ok(None);
        };
        // A tie point is a column, a row and a value, and then their X, Y and Z.
        let center_y = match doubles(decoder, Tag::ModelTiepointTag)?[..] {
            [_, row, _, _, y, ..] => y - (center.y - row) * y_scale,
            _ => 0.0,
        };
        Ok(Some(Self {
            steps: [DVec2::X * x_scale, DVec2::NEG_Y * y_scale],
            center_y,
        }))
    }
}

/// The keys that describe the file's coordinate system.
struct GeoKeys {
    /// After a header of four numbers, each key has four: its id, the tag that holds its value or
    /// else 0, a count, and the value or its index in that tag.
    directory: Vec<u16>,
    doubles: Vec<f64>,
    /// All the keys' texts, which include the coordinate system's name.
    texts: String,
}

impl GeoKeys {
    fn read(decoder: &mut TiffDecoder) -> Result<Self, BakeError> {
        let directory = decoder.find_tag_unsigned_vec(Tag::GeoKeyDirectoryTag);
        Ok(Self {
            directory: directory.map_err(image_error)?.unwrap_or_default(),
            doubles: doubles(decoder, Tag::GeoDoubleParamsTag)?,
            texts: decoder
                .get_tag_ascii_string(Tag::GeoAsciiParamsTag)
                .unwrap_or_default(),
        })
    }

    /// Returns the number that the directory holds for a key, or `None` if the key is absent.
    fn code(&self, key: u16) -> Option<u16> {
        let (entries, _) = self.directory.get(4..)?.as_chunks::<4>();
        let &[.., value] = entries.iter().find(|entry| entry[0] == key)?;
        Some(value)
    }

    fn double(&self, key: u16) -> Option<f64> {
        self.doubles.get(usize::from(self.code(key)?)).copied()
    }

    /// The radians in the unit of longitude and latitude.
    fn angular_unit(&self) -> f64 {
        // The codes are radians, arc minutes, arc seconds, and grads or gons. The default is
        // degrees.
        match self.code(ANGULAR_UNITS_KEY) {
            Some(9101) => 1.0,
            Some(9103) => PI / (180.0 * 60.0),
            Some(9104) => PI / (180.0 * 3600.0),
            Some(9105 | 9106) => PI / 200.0,
            _ => PI / 180.0,
        }
    }

    /// The metres in the unit of projected coordinates.
    fn linear_unit(&self) -> f64 {
        let stated = self.code(LINEAR_UNITS_KEY).and_then(length_unit);
        if let Some(metres) = stated.or(self.double(LINEAR_UNIT_SIZE_KEY)) {
            return metres;
        }
        // A file may give only the EPSG code of its coordinate system, and then only the system's
        // name shows the unit. In a compound name, the vertical system follows a plus sign.
        let name = self.texts.split(" + ").next().unwrap_or_default();
        if name.contains("(ftUS)") {
            US_SURVEY_FOOT
        } else if name.contains("(ft)") {
            FOOT
        } else {
            1.0
        }
    }

    /// The metres in the unit of heights, if the file states it.
    fn height_unit(&self) -> Option<f64> {
        if let Some(unit) = self.code(VERTICAL_UNITS_KEY) {
            return length_unit(unit);
        }
        Some(match self.code(VERTICAL_SYSTEM_KEY)? {
            // These are NGVD 29 and NAVD 88 in US survey feet, and NAVD 88 in feet.
            5702 | 6360 => US_SURVEY_FOOT,
            8228 => FOOT,
            _ => 1.0,
        })
    }
}

/// The metres in the unit of length that has this code.
fn length_unit(code: u16) -> Option<f64> {
    match code {
        9001 => Some(1.0),
        9002 => Some(FOOT),
        9003 => Some(US_SURVEY_FOOT),
        9036 => Some(1000.0),
        _ => None,
    }
}
