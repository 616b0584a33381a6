use serde_json::Value;
use statewarden::{Object, Policy, Request, Settings, Verdict, admit};
use statewarden_cases::Case;

pub fn objects(values: &[Value]) -> Vec<Object> {
    values.iter().map(|value| Object::with_placeholders(value).unwrap()).collect()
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
