//! `statewarden migrate` against the control plane: each kind of change, each refusal, and each point of failure.

mod changes;
mod downtime;
mod faults;
mod interference;
mod journal;
mod model;
mod objects;
mod refusals;
mod site;
mod ways_back;
