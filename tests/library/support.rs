use serde_json::Value;
use statewarden::migration::{Controller, Migrations, Next, Simulation};
use statewarden::{Object, Policy, Request, Settings, Verdict, admit};
use statewarden_cases::Case;

pub fn objects(values: &[Value]) -> Vec<Object> {
    values.iter().map(|value| Object::with_blanks(value).unwrap().unwrap()).collect()
}

pub fn settings(value: &Value) -> Settings {
    Settings::from_value(value).unwrap()
}

pub fn request(case: &Case) -> Request {
    Request::from_value(&case.review).unwrap()
}

pub fn verdict(case: &Case, policy: Policy) -> Verdict {
    admit(&request(case), policy, &objects(&case.cluster), &settings(&case.settings))
}

pub fn case_named(name: &str) -> Case {
    statewarden_cases::all().into_iter().find(|case| case.name == name).unwrap_or_else(|| panic!("no case {name:?}"))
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
