#define_import_path common::moments

// Reconstructs a distribution of depths from -1 to 1 from its first four moments. This is the
// Hamburger 4MSM method of Peters and Klein, "Moment Shadow Mapping" (2015).

struct DepthDistribution {
    // A lower bound on the fraction of the distribution that is nearer than the depth.
    in_front: f32,
    // An upper bound on the fraction that lies exactly at the depth.
    at_depth: f32,
}

fn power_moments(depth: f32) -> vec4f {
    let squared = depth * depth;
    return vec4f(depth, squared, depth * squared, squared * squared);
}

// Evaluates the distribution at `depth`. `bias` makes up for rounding in the stored moments.
fn reconstruct_from_moments(moments: vec4f, depth: f32, bias: f32) -> DepthDistribution {
    let b = mix(moments, vec4f(0.0, 0.375, 0.0, 0.375), bias);
    // The Cholesky factors of the moments' Hankel matrix give a parabola c2 z² + c1 z + c0. Its
    // roots are the other two depths of the only three-point distribution with these moments.
    let variance = max(b.y - b.x * b.x, 1e-9);
    let covariance = b.z - b.x * b.y;
    let residual = max(b.w - b.y * b.y - covariance * covariance / variance, 1e-9);
    let linear_term = depth - b.x;
    let quadratic_term = depth * depth - b.y - covariance / variance * linear_term;
    let c2 = select(quadratic_term, 1e-12, abs(quadratic_term) < 1e-12) / residual;
    let c1 = linear_term / variance - covariance / variance * c2;
    let c0 = 1.0 - b.x * c1 - b.y * c2;
    let discriminant = c1 * c1 - 4.0 * c2 * c0;
    let q = -0.5 * (c1 + select(-1.0, 1.0, c1 >= 0.0) * sqrt(max(discriminant, 1e-12)));
    let near_root = min(q / c2, c0 / q);
    let far_root = max(q / c2, c0 / q);
    let linear_part = linear_term * linear_term / variance;
    let quadratic_part = quadratic_term * quadratic_term / residual;
    let at_depth = 1.0 / (1.0 + linear_part + quadratic_part);
    let near_divisor = min((near_root - depth) * (far_root - near_root), -1e-20);
    let near_weight = (b.y - b.x * (depth + far_root) + depth * far_root) / near_divisor;
    let one_root_in_front = select(0.0, saturate(-near_weight), near_root < depth);
    let in_front = select(one_root_in_front, 1.0 - at_depth, far_root < depth);
    return DepthDistribution(in_front, at_depth);
}
