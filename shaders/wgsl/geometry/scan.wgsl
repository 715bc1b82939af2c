#define_import_path geometry::scan

// Prefix sums within a workgroup (Hillis and Steele, 1986). Unlike atomic appends they keep their
// order, so a frame draws the same clusters in the same order every time.

const SCAN_SIZE: u32 = 64u;

// Sums stop here, and so cannot wrap.
const SUM_LIMIT: u32 = 0x40000000u;

var<workgroup> partial_sums: array<vec2u, SCAN_SIZE>;

struct Scan {
    before: vec2u,
    total: vec2u,
}

fn capped_sum(a: vec2u, b: vec2u) -> vec2u {
    return min(a + b, vec2u(SUM_LIMIT));
}

// Every invocation of the workgroup must call this, once.
fn scan(lane: u32, value: vec2u) -> Scan {
    var sum = value;
    partial_sums[lane] = sum;
    for (var reach = 1u; reach < SCAN_SIZE; reach *= 2u) {
        workgroupBarrier();
        if lane >= reach {
            sum = capped_sum(sum, partial_sums[lane - reach]);
        }
        workgroupBarrier();
        partial_sums[lane] = sum;
    }
    workgroupBarrier();
    return Scan(select(partial_sums[max(lane, 1u) - 1u], vec2u(0u), lane == 0u), partial_sums[SCAN_SIZE - 1u]);
}
