#define_import_path common::moments

// What four moments tell of a distribution of depths from -1 to 1 (Peters and Klein, "Moment Shadow Mapping", 2015).

fn powers(depth: f32) -> vec4f {
    let squared = depth * depth;
    return vec4f(depth, squared, depth * squared, squared * squared);
}

// The least share that can lie before `depth`, and the most that can lie at it. `bias` makes up for rounding.
fn shares_at(moments: vec4f, depth: f32, bias: f32) -> vec2f {
    let b = mix(moments, vec4f(0.0, 0.375, 0.0, 0.375), bias);
    // Cholesky's factors of the moments' Hankel matrix give a parabola, whose roots are the other two depths of the
    // one distribution of three that fits.
    let variance = max(b.y - b.x * b.x, 1e-9);
    let skew = b.z - b.x * b.y;
    let rest = max(b.w - b.y * b.y - skew * skew / variance, 1e-9);
    let first = depth - b.x;
    let second = depth * depth - b.y - skew / variance * first;
    let square = select(second, 1e-12, abs(second) < 1e-12) / rest;
    let line = first / variance - skew / variance * square;
    let level = 1.0 - b.x * line - b.y * square;
    let half_sum = -0.5 * (line + select(-1.0, 1.0, line >= 0.0) * sqrt(max(line * line - 4.0 * square * level, 1e-12)));
    let low = min(half_sum / square, level / half_sum);
    let high = max(half_sum / square, level / half_sum);
    let own = 1.0 / (1.0 + first * first / variance + second * second / rest);
    let lowest = (b.y - b.x * (depth + high) + depth * high) / min((low - depth) * (high - low), -1e-20);
    return vec2f(select(select(0.0, saturate(-lowest), low < depth), 1.0 - own, high < depth), own);
}
