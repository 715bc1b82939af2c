//! IES profiles and `.cube` grades.

use cookhouse_formats::scene::IesProfile;
use cookhouse_importers::{import_grade, import_profile};

/// An IES file with a tilt table, two vertical angles, the given horizontal angles and a ballast factor of 0.5.
fn ies(planes: &str, candela: &str) -> String {
    let count = planes.split(' ').count();
    format!(
        "IESNA91\nTILT=INCLUDE\n1\n2\n0 90\n1 0.9\n1 900 1 2 {count} 1 1 0 0 0\n0.5 1 9\n0 180\n{planes}\n{candela}\n"
    )
}

#[test]
fn each_symmetry_of_an_ies_file_unfolds_to_the_whole_circle() {
    for (planes, candela, expected) in [
        ("0", "8 8", [4.0; 4]),
        ("0 90", "8 8 4 4", [4.0, 2.0, 4.0, 2.0]),
        ("0 180", "8 8 4 4", [4.0, 3.0, 2.0, 3.0]),
        ("90 270", "8 8 4 4", [3.0, 4.0, 3.0, 2.0]),
        ("0 90 180 270", "8 8 6 6 4 4 2 2", [4.0, 3.0, 2.0, 1.0]),
    ] {
        let (IesProfile { shares }, peak) =
            import_profile(ies(planes, candela).as_bytes()).unwrap();
        // The assertion samples four half planes, a quarter turn apart. Value 180 of each is at 90
        // degrees from the axis.
        let count = shares.len() / IesProfile::ANGLES;
        assert_eq!(
            [0, 1, 2, 3]
                .map(|quarter| shares[quarter * count / 4 * IesProfile::ANGLES + 180] * peak),
            expected,
            "{planes}"
        );
    }
}

#[test]
fn invalid_ies_and_cube_files_are_refused_with_the_cause() {
    for (text, cause) in [
        (ies("0 90", "8 8 4"), "cut off"),
        (ies("90 0", "8 8 4 4"), "must rise"),
        (ies("0 45", "8 8 4 4"), "gap"),
        (ies("0", "0 0"), "no light"),
        (ies("0", "8,5 8,5"), "more numbers"),
        (ies("0", "8 x"), "`x` is not a number"),
        (ies("0", "8 8").replace("2 1 1 1", "2 1 2 1"), "type C"),
        (
            ies("0", "8 8").replace("900 1 2", "900 1 2e9"),
            "cannot have",
        ),
        (String::new(), "not an IES file"),
    ] {
        assert!(
            import_profile(text.as_bytes()).is_err_and(|error| error.to_string().contains(cause)),
            "{cause}"
        );
    }
    let rows = "0 0 0\n".repeat(8);
    for (text, cause) in [
        ("LUT_3D_SIZE 2\n0 0 0".into(), "1 of 8"),
        (
            format!("LUT_3D_SIZE 2\n{rows}1 1 1"),
            "line 10: there are more",
        ),
        (format!("LUT_3D_SIZE 2\nDOMAIN_MAX 1 0 1\n{rows}"), "domain"),
        ("LUT_3D_SIZE 2\n0,5 0 0".into(), "line 2: `0,5` is not"),
        (
            format!("LUT_3D_SIZE 2\n{}", "0 0 1023\n".repeat(8)),
            "integer codes",
        ),
        ("LUT_3D_SIZE 4000".into(), "from 2 to 65"),
        ("LUT_1D_SIZE 8".into(), "one-dimensional"),
        (String::new(), "no `LUT_3D_SIZE`"),
    ] {
        assert!(
            import_grade(text.as_bytes()).is_err_and(|error| error.to_string().contains(cause)),
            "{cause}"
        );
    }
}
