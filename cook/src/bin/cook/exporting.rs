//! `cook export`: chooses the kind of export, and prints its result.

use std::io::{Write, stdout};
use std::process::ExitCode;

use anyhow::Result;
use clap::error::ErrorKind;
use cookhouse_cook::{
    AssetExport, Detail, FieldReport, PoseTime, export_asset, open_library, open_mounted,
};
use cookhouse_formats::mesh::Tolerance;
use cookhouse_formats::pack::Pack;
use cookhouse_formats::text::{path_ending_in, printable};

use crate::arguments::Export;
use crate::console::print_diagnostic;

/// The extensions that an output may have without `--asset`.
const EXTENSIONS: &[&str] = &[
    "glb", "obj", "dds", "ktx2", "png", "exr", "r16", "raw", "r32",
];

pub(crate) fn run(arguments: &Export) -> Result<ExitCode> {
    if let Some(name) = &arguments.asset {
        arguments.export_asset(name)?;
        return Ok(ExitCode::SUCCESS);
    }
    if let Err(why) = path_ending_in(EXTENSIONS)(&arguments.output.to_string_lossy()) {
        let output = arguments.output.display();
        let message = format!("invalid value '{output}' for '--output <FILE>': {why}");
        exit_with_usage_error(ErrorKind::ValueValidation, &message);
    }
    if let Some(field) = &arguments.field {
        arguments.export_field(field)?;
    } else if arguments.is_mesh() {
        arguments.export_mesh()?;
    } else {
        arguments.export_texture()?;
    }
    Ok(ExitCode::SUCCESS)
}

fn exit_with_usage_error(kind: ErrorKind, message: &str) -> ! {
    clap::Error::raw(kind, format!("{}\n", printable(message))).exit()
}

impl Export {
    /// Whether the output is a mesh rather than a texture. Exits with a usage error if the options do not fit it.
    fn is_mesh(&self) -> bool {
        let output = self.output.to_string_lossy();
        if path_ending_in(&["exr", "r16", "raw", "r32"])(&output).is_ok() {
            let message = "this kind of file needs --field";
            exit_with_usage_error(ErrorKind::MissingRequiredArgument, message);
        }
        let is_mesh = path_ending_in(&["glb", "obj"])(&output).is_ok();
        let has_wrong_options = if is_mesh {
            self.texture.is_some()
        } else {
            self.mesh_options() != AssetExport::default()
        };
        if has_wrong_options {
            let message = "--texture is for an image, and --error, --triangles, --clip and --time are for a mesh";
            exit_with_usage_error(ErrorKind::ArgumentConflict, message);
        }
        is_mesh
    }

    fn mesh_options(&self) -> AssetExport {
        let mut options = AssetExport::default();
        options.detail = match (self.triangles, self.error, self.eye) {
            (Some(max), ..) => Detail::Triangles(max),
            (None, Some(error), Some(eye)) => {
                Detail::Within(Tolerance::from_eye(eye.into(), error))
            }
            (None, Some(error), None) => Detail::Within(Tolerance::uniform(error)),
            (None, None, _) => Detail::Within(Tolerance::FULL),
        };
        options.pose_time = PoseTime {
            clip: self.clip.clone(),
            time: self.time,
        };
        options
    }

    fn open(&self) -> Result<Pack> {
        Ok(open_mounted(&self.pack, &self.mounts)?)
    }

    fn print_warnings(&self, warnings: &[String]) {
        for warning in warnings {
            print_diagnostic("warning", &format!("{}: {warning}", self.pack.display()));
        }
    }

    fn print_summary(&self, summary: &str) -> Result<()> {
        Ok(writeln!(stdout(), "{}: {summary}", self.output.display())?)
    }

    fn export_asset(&self, name: &str) -> Result<()> {
        let library = open_library(&self.pack, &self.mounts)?;
        let report = export_asset(&library, name, &self.output, &self.mesh_options())?;
        self.print_warnings(&report.warnings);
        match &report.summary {
            Some(summary) => self.print_summary(summary),
            None => Ok(()),
        }
    }

    fn export_field(&self, field: &str) -> Result<()> {
        let FieldReport {
            size: [columns, rows],
            range: [min, max],
            ..
        } = cookhouse_cook::export_field(&self.open()?, &self.output, field)?;
        self.print_summary(&format!("{columns}x{rows}, from {min} to {max}"))
    }

    fn export_texture(&self) -> Result<()> {
        let pack = self.open()?;
        let name = cookhouse_cook::export_texture(&pack, &self.output, self.texture.as_deref())?;
        self.print_summary(&format!("{name:?}"))
    }

    fn export_mesh(&self) -> Result<()> {
        let AssetExport {
            detail, pose_time, ..
        } = self.mesh_options();
        let pack = self.open()?;
        let report = cookhouse_cook::export_posed_mesh(&pack, &self.output, detail, &pose_time)?;
        self.print_warnings(&report.warnings(&pack, detail, &pose_time));
        self.print_summary(&format!("{} triangles", report.triangles))
    }
}
