//! The HTML report and the trace, which show a build's artefact sizes and cook times.

mod page;
mod thumbnail;
mod trace;

pub(crate) use page::write_page;
pub(crate) use trace::write_trace;
