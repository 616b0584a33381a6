//! What the files of the table are written with.

pub(super) use crate::{
    engines::{
        Engine, FirstStart, Layout, Version,
        compatibility::{Caution, Certainty, Compatibility, Down, Incompatibility, Up, stop},
        directory::below,
        version::{before, since, span, v},
    },
    model::{
        Process,
        process::{Value, Visibility},
    },
};
