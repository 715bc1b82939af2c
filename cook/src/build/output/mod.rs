//! Everything that a build writes: the pack, the depfile, and the journal for the next build.

mod bases;
mod dependencies;
mod depfile;
mod pack_file;
mod unread_sources;
mod unused_files;
mod up_to_date;

pub(crate) use bases::{Bases, MIN_SHARED_BYTES, add_base, is_same_form, leave_out_held};
pub(crate) use depfile::write_depfile;
pub(crate) use pack_file::{source_list, write_pack};
pub(crate) use unread_sources::guard_unread_sources;
pub(crate) use unused_files::unused_file_warnings;
pub(crate) use up_to_date::{JournalSlot, fingerprint};
