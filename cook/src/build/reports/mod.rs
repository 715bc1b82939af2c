//! Files that show where a build's bytes and seconds went.

mod page;
mod thumbnail;
mod trace;

pub(crate) use page::write_page;
pub(crate) use trace::write_trace;
