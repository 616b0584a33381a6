//! `statewarden migrate` against the control plane: each kind of change, each refusal, and each point of failure.

mod changes;
mod faults;
mod journal;
mod objects;
mod refusals;
mod site;
mod ways_back;
