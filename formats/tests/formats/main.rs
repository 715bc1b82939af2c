//! Tests of the cooked formats, and of the names in the manual.

mod compression;
mod encodings;
mod files;
mod graphs;
mod layout;
mod manual;
mod pages;
mod samples;
