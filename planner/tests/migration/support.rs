use serde_json::Value;
use statewarden::Object;
use statewarden_cases::build_all;
use statewarden_planner::migration::{Controller, Migrations, Next, Simulation};

pub fn objects(values: &[Value]) -> Vec<Object> {
    values.iter().map(|value| Object::from_value(value).unwrap()).collect()
}

pub fn built(layers: &[Value]) -> Vec<Object> {
    objects(&build_all(layers))
}

/// Takes a migration's steps as far as the deploy or the end, and returns which.
pub fn run(migrations: &mut Migrations, cluster: &mut Simulation) -> Next {
    for _ in 0..1000 {
        match migrations.next(cluster).unwrap() {
            (_, end @ (Next::Deploy | Next::End)) => return end,
            (part, Next::Write(write)) => cluster.send(migrations.parts()[part].namespace(), &write).unwrap(),
            (_, Next::Wait(_)) => drop(cluster.settle(Controller::ALL)),
            (_, Next::Done(_)) => {}
        }
    }
    panic!("it is stuck at {:?}", migrations.next(cluster));
}
