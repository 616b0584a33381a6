//! What the files of the table are written with.

pub(super) use crate::{
    engines::{
        Engine, FirstStart, Instance, Layout, Version,
        directory::below,
        steps::{Caution, Certainty, Down, Steps, Up, Wall, stop},
        version::{before, since, span, v},
    },
    model::{
        Process,
        process::{Sight, Value},
    },
};
