//! The HTML report and the trace, which show a build's artefact sizes and cook times.

mod json;
mod load;
mod page;
mod thumbnail;
mod trace;

pub(super) use json::write_json;
pub(super) use load::LoadMeter;
pub(crate) use page::write_page;
pub(crate) use trace::write_trace;
