//! Texture exports, read back by other libraries and by the cooker.

use cookhouse_cook::open_pack;
use cookhouse_fixtures::Folder;
use cookhouse_fixtures::images::{clouds, png};
use cookhouse_fixtures::measure::psnr;

use crate::support::{art, cook};

#[test]
fn dds_and_ktx2_hold_the_packs_very_mips_and_read_back_as_the_png_looks() {
    let folder = Folder::default();
    folder.write("a.png", png(40, 24, clouds));
    for (role, format) in [("color", "auto"), ("color", "bc3"), ("normal", "auto"), ("mask", "auto"), ("hdr", "auto")]
        .into_iter()
        .chain(["color", "normal", "mask", "hdr"].map(|role| (role, "uncompressed")))
    {
        let role = format!("--set texture.role={role}");
        cook(&folder, &format!("build a.png -o a.pack {role} --set texture.format={format}")).success();
        let [dds, ktx2, png] = ["out.dds", "out.ktx2", "out.png"].map(|file| {
            cook(&folder, &format!("export a.pack -o {file}")).success();
            folder.read(file)
        });
        let (texture, bytes) = open_pack(&folder.path("a.pack")).unwrap().texture(0).unwrap();
        let mips: Vec<_> = (0..6).map(|level| texture.read_mip(&bytes, level).unwrap()).collect();
        let dds = ddsfile::Dds::read(dds.as_slice()).unwrap();
        assert!((dds.get_width(), dds.get_num_mipmap_levels(), dds.data) == (40, 6, mips.concat()));
        assert!(ktx2::Reader::new(&ktx2).unwrap().levels().map(|level| level.data).eq(&mips));

        let picture = image::load_from_memory(&png).unwrap().into_rgba8();
        assert!(psnr(picture.enumerate_pixels().map(|(x, y, pixel)| (pixel[0], clouds(x, y)[0]))) > 36.0);
        for file in ["out.dds", "out.ktx2"] {
            cook(&folder, &format!("build {file} -o b.pack {role} --set texture.format=uncompressed")).success();
            cook(&folder, "export b.pack -o again.png").success();
            assert!(folder.read("again.png") == png, "{file} {role} {format}");
        }
    }
}

#[test]
fn one_of_several_textures_is_chosen_by_name() {
    let folder = art();
    cook(&folder, "build art -o a.pack").success();
    cook(&folder, "export a.pack -o out.png").assert_ends(1, &["--texture", "bumps"]);
    cook(&folder, "export a.pack -o out.png --texture bump.png").assert_ends(1, &["the nearest is `bumps.png`"]);
    cook(&folder, "export a.pack -o out.png --texture bumps.png --error 1").assert_ends(2, &["for a mesh"]);
    cook(&folder, "export a.pack -o out.dds --texture bumps.png").success();
    let format = ddsfile::Dds::read(folder.read("out.dds").as_slice()).unwrap().get_dxgi_format();
    assert_eq!(format, Some(ddsfile::DxgiFormat::BC5_UNorm));
}
