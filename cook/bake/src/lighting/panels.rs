//! Rectangles that give off the light of glowing triangles.

use std::collections::{BTreeMap, HashMap};

use glam::{Mat3, Vec2, Vec3};

/// A rectangle that shines towards its Z.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Panel {
    /// Its middle.
    pub center: Vec3,
    /// Unit axes.
    pub axes: Mat3,
    /// Along X and Y.
    pub size: Vec2,
    /// With these it gives off as much light in all as its triangles do.
    pub nits: Vec3,
}

/// Anticlockwise corners, and nits.
type Glowing = ([Vec3; 3], Vec3);

fn area([a, b, c]: [Vec3; 3]) -> Vec3 {
    (b - a).cross(c - a) / 2.0
}

/// A rectangle is halved while its triangles cover less of it than this. One triangle covers a half.
const LEAST_FILL: f32 = 0.45;

/// One for each side of each connected piece, of which there are up to six; or, if that makes more than `most`, for
/// each side of the whole. Those that are mostly empty are then halved while there is room, the brightest first.
pub fn fit_panels(triangles: &[([Vec3; 3], Vec3)], most: usize) -> Vec<Panel> {
    let shining = triangles
        .iter()
        .filter(|own| own.1.max_element() > 0.0 && area(own.0).try_normalize().is_some());
    let fitted = |side: Vec<Glowing>| Some((fit(&side)?, side));
    let mut all = Vec::from_iter(
        pieces(shining.clone().copied().collect())
            .flat_map(sides)
            .filter_map(fitted),
    );
    if all.len() > most {
        all = sides(shining.copied().collect())
            .into_iter()
            .filter_map(fitted)
            .collect();
    }
    let need = |(panel, side): &(Panel, Vec<Glowing>)| {
        let whole = panel.size.element_product();
        let covered = side.iter().map(|own| area(own.0).length()).sum::<f32>();
        if covered < LEAST_FILL * whole {
            panel.nits.element_sum() * whole * panel.size.length()
        } else {
            0.0
        }
    };
    for _ in all.len()..most {
        let neediest = all
            .iter()
            .map(need)
            .enumerate()
            .filter(|own| own.1 > 0.0)
            .max_by(|a, b| a.1.total_cmp(&b.1));
        let Some((at, _)) = neediest else { break };
        let (panel, side) = all.remove(at);
        let along = panel.axes.col(panel.size.max_position());
        let halves = [along, -along].map(|way| {
            side.iter()
                .flat_map(|own| beyond(*own, panel.center, way))
                .collect()
        });
        all.extend(halves.into_iter().filter_map(fitted));
    }
    all.into_iter().map(|own| own.0).collect()
}

/// What lies of a triangle on one side of a plane.
fn beyond((corners, nits): Glowing, origin: Vec3, normal: Vec3) -> Vec<Glowing> {
    let mut kept = Vec::new();
    for (from, to) in corners
        .into_iter()
        .zip([corners[1], corners[2], corners[0]])
    {
        let [start, end] = [from, to].map(|corner| (corner - origin).dot(normal));
        kept.extend((start > 0.0).then_some(from));
        kept.extend(((start > 0.0) != (end > 0.0)).then(|| from.lerp(to, start / (start - end))));
    }
    (2..kept.len())
        .map(|last| ([kept[0], kept[last - 1], kept[last]], nits))
        .collect()
}

fn pieces(triangles: Vec<Glowing>) -> impl Iterator<Item = Vec<Glowing>> {
    fn root(parents: &mut [usize], mut at: usize) -> usize {
        while parents[at] != at {
            parents[at] = parents[parents[at]];
            at = parents[at];
        }
        at
    }
    let mut parents = Vec::from_iter(0..triangles.len());
    let mut owners = HashMap::new();
    for (index, corner) in triangles
        .iter()
        .enumerate()
        .flat_map(|(index, own)| own.0.map(|corner| (index, corner)))
    {
        let owner = *owners
            .entry(corner.to_array().map(f32::to_bits))
            .or_insert(index);
        let [own, other] = [index, owner].map(|at| root(&mut parents, at));
        parents[own] = other;
    }
    let mut pieces = BTreeMap::<_, Vec<_>>::new();
    for (at, own) in triangles.into_iter().enumerate() {
        pieces.entry(root(&mut parents, at)).or_default().push(own);
    }
    pieces.into_values()
}

/// Sorts triangles by the faces of a cube that is turned as the largest of them are.
fn sides(piece: Vec<Glowing>) -> [Vec<Glowing>; 6] {
    let largest = |part: &dyn Fn(Vec3) -> Vec3| {
        piece
            .iter()
            .map(|own| part(area(own.0)))
            .max_by(|a, b| a.length().total_cmp(&b.length()))
            .unwrap_or(Vec3::Z)
    };
    let z = largest(&|area| area).normalize();
    let across = largest(&|area| area.reject_from_normalized(z))
        .normalize_or_zero()
        .reject_from_normalized(z);
    let x = across.normalize_or(z.any_orthonormal_vector());
    let mut sides: [Vec<Glowing>; 6] = Default::default();
    for own in piece {
        let facing = Mat3::from_cols(x, z.cross(x), z).transpose() * area(own.0);
        let axis = facing.abs().max_position();
        sides[2 * axis + usize::from(facing[axis] < 0.0)].push(own);
    }
    sides
}

/// The rectangle of least area has a side along the convex hull (Freeman and Shapira, 1975). It lies just in front
/// of every triangle, so that none shadows it.
fn fit(side: &[Glowing]) -> Option<Panel> {
    let z = side
        .iter()
        .map(|own| area(own.0))
        .sum::<Vec3>()
        .try_normalize()?;
    let (x, y) = z.any_orthonormal_pair();
    let corners = || side.iter().flat_map(|own| own.0);
    let hull = hull(
        corners()
            .map(|corner| Vec2::new(corner.dot(x), corner.dot(y)))
            .collect(),
    );
    let around = |along: Vec2| {
        let turned = || {
            hull.iter()
                .map(|point| Vec2::new(point.dot(along), point.dot(along.perp())))
        };
        let least = turned().fold(Vec2::MAX, Vec2::min);
        let most = turned().fold(Vec2::MIN, Vec2::max);
        (along, least.midpoint(most), most - least)
    };
    let edges = hull
        .iter()
        .zip(hull.iter().cycle().skip(1))
        .step_by(hull.len() / 256 + 1);
    let fits = edges
        .filter_map(|(from, to)| (to - from).try_normalize())
        .map(around);
    let (along, middle, size) =
        fits.min_by(|a, b| a.2.element_product().total_cmp(&b.2.element_product()))?;
    let first = x * along.x + y * along.y;
    let axes = Mat3::from_cols(first, z.cross(first), z);
    let front = corners()
        .map(|corner| corner.dot(z))
        .fold(f32::MIN, f32::max);
    let nits = side
        .iter()
        .map(|own| own.1 * area(own.0).length())
        .sum::<Vec3>()
        / size.element_product();
    nits.is_finite().then_some(Panel {
        center: axes * middle.extend(front + 1e-4 * size.min_element()),
        axes,
        size,
        nits,
    })
}

/// Andrew's monotone chain.
fn hull(mut points: Vec<Vec2>) -> Vec<Vec2> {
    points.sort_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
    let half = |points: &mut dyn Iterator<Item = &Vec2>| {
        let mut chain: Vec<Vec2> = Vec::new();
        for &point in points {
            while matches!(chain[..], [.., a, b] if (b - a).perp_dot(point - a) <= 0.0) {
                chain.pop();
            }
            chain.push(point);
        }
        chain
    };
    [half(&mut points.iter()), half(&mut points.iter().rev())].concat()
}
