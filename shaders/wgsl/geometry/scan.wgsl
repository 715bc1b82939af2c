#define_import_path geometry::scan

// Prefix sums within a workgroup (Hillis and Steele, 1986). Unlike atomic appends they keep their
// order, so a frame draws the same clusters in the same order every time.

const SCAN_SIZE: u32 = 64u;

// Sums saturate at this value, so they cannot wrap.
const SUM_LIMIT: u32 = 0x40000000u;

var<workgroup> partial_sums: array<vec2u, SCAN_SIZE>;

struct ScanResult {
    // This is the sum of the values of all earlier lanes.
    prefix: vec2u,
    total: vec2u,
}

fn saturating_add(a: vec2u, b: vec2u) -> vec2u {
    return min(a + b, vec2u(SUM_LIMIT));
}

// Every invocation of the workgroup must call this exactly once.
fn exclusive_scan(lane: u32, value: vec2u) -> ScanResult {
    var sum = value;
    partial_sums[lane] = sum;
    for (var stride = 1u; stride < SCAN_SIZE; stride *= 2u) {
        workgroupBarrier();
        if lane >= stride {
            sum = saturating_add(sum, partial_sums[lane - stride]);
        }
        workgroupBarrier();
        partial_sums[lane] = sum;
    }
    workgroupBarrier();
    let prefix = select(partial_sums[max(lane, 1u) - 1u], vec2u(0u), lane == 0u);
    return ScanResult(prefix, partial_sums[SCAN_SIZE - 1u]);
}
