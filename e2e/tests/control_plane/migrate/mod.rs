//! `statewarden migrate` against the control plane: each kind of change, each refusal, and each point of failure.

mod changes;
mod copies;
mod disks;
mod downtime;
mod faults;
mod files;
mod interference;
mod journal;
mod model;
mod objects;
mod postgresql;
mod refusals;
mod saboteur;
mod site;
mod ways_back;
mod without_copy;
