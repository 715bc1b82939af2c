//! A step that drops each line which starts with a given mark.

use cookhouse_cook::{Step, StepInput, StepRegistration};

struct StripComments;

inventory::submit! { StepRegistration::new(&StripComments) }

impl Step for StripComments {
    fn name(&self) -> &'static str {
        "strip-comments"
    }

    fn version(&self) -> u32 {
        1
    }

    fn run(&self, input: &StepInput) -> Result<Vec<u8>, Box<dyn std::error::Error + Send + Sync>> {
        let [mark] = input.arguments else {
            return Err("give the mark that starts a comment".into());
        };
        let lines = str::from_utf8(input.bytes)?.split_inclusive('\n');
        let kept: String = lines.filter(|line| !line.starts_with(mark)).collect();
        Ok(kept.into_bytes())
    }
}
