//! The scenarios in `tests/operators/`: real operators against the record of what they did.

mod install;
mod lab;
mod operator;
mod outcome;
mod record;
mod site;
mod suite;
mod trial;
mod view;

// Each of these has one operator, and its test.
mod cloudnative_pg;
mod prometheus;
mod rabbitmq;
