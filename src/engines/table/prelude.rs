//! What the files of the table are written with.

pub(super) use crate::{
    engines::{
        Engine, FirstStart, Layout,
        compatibility::{Caution, Certainty, Compatibility, Down, Incompatibility, Up, lacks, stop, version_among},
        directory::below,
    },
    model::{
        Process,
        process::{Value, Visibility},
        program_version::{Version, before, since, span, v},
    },
};
