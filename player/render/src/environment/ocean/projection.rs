//! The projected grid (Johanson, "Real-time Water Rendering", 2004), laid out row by row. Each row
//! is a straight line on the undisturbed sea that runs across the picture. It is long enough to
//! span the visible part of the slab, the horizontal layer in which the waves move. The grid
//! therefore works for any eye position.

use glam::{DVec2, DVec3, Vec3Swizzles, Vec4};

use crate::scene::view::RenderView;

/// The grid is made coarser until it fits within these limits.
const MAX_ROWS: usize = 4096;
const MAX_VERTICES: usize = 2_000_000;

/// Where wave heights are visible, a cell is at most this many times as long as it is wide.
const MAX_CELL_ASPECT: f64 = 4.0;

/// The horizontal layer within which the waves move.
#[derive(Clone, Copy)]
pub(super) struct Slab {
    /// The height of still water above the eye.
    pub(super) level: f64,
    /// The farthest that the waves move the water.
    pub(super) reach: f64,
}

#[derive(Default)]
pub(super) struct Grid {
    /// The horizontal direction in which the rows follow each other. Each row runs at a right angle
    /// to it.
    pub(super) ahead: DVec2,
    pub(super) columns: u32,
    /// Each row holds how far ahead it lies, its left and right ends, and the size of its cells.
    pub(super) rows: Vec<Vec4>,
}

/// The corners of the part of the view that lies in the slab, relative to the eye.
fn visible_corners(render_view: &RenderView, slab: Slab) -> Vec<DVec3> {
    let from_clip = render_view.clip_from_relative.inverse();
    // A perspective view without a far plane is cut off at this distance, in metres.
    let horizon = (slab.level.abs() * 2e4).max(2e5);
    // Each corner of the picture, widened by 1%, gives a near and a far point. Depth is reversed: 1
    // is near.
    let corners = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(|corner| {
        let [near, further] = [1.0, 0.5]
            .map(|depth| from_clip.project_point3((DVec2::from(corner) * 1.01).extend(depth)));
        let is_endless =
            render_view.viewpoint.camera.far.is_none() && render_view.pixel_size().per_metre > 0.0;
        let far = || from_clip.project_point3((DVec2::from(corner) * 1.01).extend(0.0));
        [
            near,
            if is_endless {
                near + (further - near).normalize() * horizon
            } else {
                far()
            },
        ]
    });
    let edges = (0..4).flat_map(|at| {
        let [near, far] = corners[at];
        let [next_near, next_far] = corners[(at + 1) % 4];
        [[near, far], [near, next_near], [far, next_far]]
    });
    let clip_to_slab = |[from, to]: [DVec3; 2]| {
        // The tiny value avoids a division by zero for a level edge.
        let rise = if to.y == from.y { 1e-30 } else { to.y - from.y };
        let [low, high] = [-slab.reach, slab.reach].map(|side| (slab.level + side - from.y) / rise);
        let first = low.min(high).max(0.0);
        let last = low.max(high).min(1.0);
        (first <= last).then(|| [from.lerp(to, first), from.lerp(to, last)])
    };
    edges.filter_map(clip_to_slab).flatten().collect()
}

/// Returns the minimum and maximum X of the points' convex hull at `y`, which must lie within the
/// hull.
fn hull_span(points: &[DVec2], y: f64) -> [f64; 2] {
    let pairs = points
        .iter()
        .flat_map(|a| points.iter().map(move |b| (a, b)))
        .filter(|(a, b)| a.y <= y && y <= b.y);
    let crossings = pairs.map(|(a, b)| a.x + (b.x - a.x) * (y - a.y) / (b.y - a.y).max(1e-30));
    crossings.fold([f64::MAX, f64::MIN], |[min, max], x| {
        [min.min(x), max.max(x)]
    })
}

/// Returns the distance to the next row from one that lies `along` metres in the direction `ahead`.
fn spacing_at(along: f64, render_view: &RenderView, ahead: DVec2, slab: Slab, pixels: f64) -> f64 {
    let forward = render_view.viewpoint.forward();
    let pixel = render_view.pixel_size();
    // An eye among the waves is treated as if it were a little above them.
    let height = slab.level.abs().max(slab.reach).max(0.1);
    let distance = along.hypot(height);
    let depth = (along * forward.xz().dot(ahead) + slab.level * forward.y).max(0.7 * distance);
    let cell_width = pixels * (pixel.per_metre * distance + pixel.at_eye);

    // This spacing would keep the rows evenly spaced on screen.
    let even_spacing = pixels
        * (pixel.per_metre * depth * depth / height + pixel.at_eye / forward.y.abs().max(0.25));
    // This limit keeps cells short enough to show the waves' heights.
    let max_spacing_for_heights =
        MAX_CELL_ASPECT * cell_width * (4.0 * cell_width / (pixels * slab.reach)).max(1.0);
    let is_among_waves = height > slab.level.abs();
    let min_spacing = if is_among_waves { cell_width } else { 0.0 };
    even_spacing
        .min(max_spacing_for_heights)
        .min(0.5 * distance + cell_width)
        .max(min_spacing)
}

impl Grid {
    /// Lays out a grid whose cells are about `pixels` wide on screen. It has no rows if the view
    /// misses the sea.
    pub(super) fn new(render_view: &RenderView, slab: Slab, pixels: f64) -> Self {
        let forward = render_view.viewpoint.forward();
        let up = render_view.viewpoint.rotation * DVec3::Y;
        // A camera that looks straight up or down has no heading, so its up axis is used instead.
        let heading = if forward.xz().length() > 0.05 {
            forward
        } else {
            up * -forward.y
        };
        let ahead = heading.xz().normalize_or(DVec2::X);
        let points: Vec<_> = visible_corners(render_view, slab)
            .iter()
            .map(|point| DVec2::new(point.xz().dot(ahead.perp()), point.xz().dot(ahead)))
            .collect();
        let Some(extent) = points
            .iter()
            .map(|point| [point.y; 2])
            .reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
        else {
            return Self::default();
        };

        let margin = 0.7 * slab.reach;
        let row_spacing = |along| spacing_at(along, render_view, ahead, slab, pixels);
        let columns = (1.1 * f64::from(render_view.size[0]) / pixels) as u32 + 2;
        let next = |&along: &f64| (along < extent[1] + margin).then(|| along + row_spacing(along));
        let row_positions: Vec<_> = std::iter::successors(Some(extent[0] - margin), next)
            .take(MAX_ROWS + 1)
            .collect();
        if row_positions.len() > MAX_ROWS || row_positions.len() * columns as usize > MAX_VERTICES {
            // The grid is too large, so it is laid out again with wider cells.
            return Self::new(render_view, slab, pixels * 1.3);
        }
        let row = |along: f64| {
            let reach = margin + row_spacing(along);
            let spans = [-reach, 0.0, reach]
                .map(|by| hull_span(&points, (along + by).clamp(extent[0], extent[1])));
            let corners = points
                .iter()
                .filter(|point| (point.y - along).abs() < reach)
                .map(|point| [point.x; 2]);
            let [left, right] = spans
                .into_iter()
                .chain(corners)
                .fold(spans[0], |a, b| [a[0].min(b[0]), a[1].max(b[1])]);
            let width = (right - left + 2.0 * margin) / f64::from(columns - 1);
            let cell_size = 0.75 * width.max(row_spacing(along));
            glam::DVec4::new(along, left - margin, right + margin, cell_size).as_vec4()
        };
        Self {
            ahead,
            columns,
            rows: row_positions.into_iter().map(row).collect(),
        }
    }
}

#[test]
fn grid_cells_are_uniform_on_screen_and_finer_near_the_horizon() {
    let viewpoint =
        cookhouse_world::Viewpoint::looking_at(DVec3::Y * 50.0, DVec3::new(200.0, 0.0, 70.0), 0.8);
    let bounds = cookhouse_world::Bounds {
        min: DVec3::ZERO,
        max: DVec3::ONE,
    };
    let render_view = RenderView {
        viewpoint,
        size: [1600, 900],
        clip_from_relative: viewpoint.clip_from_relative(16.0 / 9.0, bounds),
    };
    let grid = Grid::new(
        &render_view,
        Slab {
            level: -50.0,
            reach: 0.5,
        },
        6.0,
    );
    let pixel = |along: f32, across: f32| {
        let place = grid.ahead * f64::from(along) + grid.ahead.perp() * f64::from(across);
        let clip = render_view.project(DVec3::new(place.x, 0.0, place.y));
        DVec2::new(clip.x * 800.0, clip.y * 450.0) / clip.w
    };
    for [row, next] in grid.rows.array_windows().filter(|[_, next]| next.x < 1e4) {
        let width = (pixel(row.x, row.z) - pixel(row.x, row.y)).x / f64::from(grid.columns - 1);
        let height = (pixel(next.x, 0.0) - pixel(row.x, 0.0)).y;
        assert!(
            (5.0..9.0).contains(&width) && height < 6.5 && (height > 5.0 || row.x > 200.0),
            "{row}: {width} {height}"
        );
    }
    assert!(grid.rows.len() < 300 && grid.rows[grid.rows.len() - 1].x > 2e5);
}
