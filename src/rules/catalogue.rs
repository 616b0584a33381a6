//! What the manual and `statewarden explain` say of a rule, beyond its declaration.

use super::{
    CHECKS, SCANS,
    data_continuity::{data_location_changed, data_not_persisted, engine_step_fails, engine_step_risky},
};
use crate::{Rule, engines, rule::ErrorText};

impl Rule {
    /// Whether only `statewarden scan` runs it, as it finds damage that is already done.
    pub fn is_scan_only(&self) -> bool {
        SCANS.iter().any(|scan| scan.rule == self) && CHECKS.iter().all(|check| check.rule != self)
    }

    /// The errors that users meet when what it finds does happen.
    pub fn error_texts(&self) -> Vec<ErrorText> {
        let error = |(engine, text)| ErrorText::new(engine, text);
        let (refusals, misplaced) = (engines::refusals().map(error), engines::misplaced_data_errors().map(error));
        let mut texts = Vec::new();
        if *self == engine_step_fails::RULE {
            texts.extend(refusals.chain(misplaced));
        } else if *self == engine_step_risky::RULE {
            texts.extend(refusals.map(ErrorText::sometimes));
        } else if *self == data_location_changed::RULE || *self == data_not_persisted::RULE {
            texts.extend(misplaced);
        }
        texts.extend(self.errors);
        texts
    }
}
