//! The scenarios in `tests/operators/`: real operators against the record of what they did.

mod empty_clickhouse;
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
mod altinity;
mod cloudnative_pg;
mod crunchy;
mod prometheus;
mod rabbitmq;
