//! The CPU and memory that pods ask for, and that nodes offer.

use super::{Field, Json, Object, Quantity, Workload};

/// What a scheduler weighs here.
pub(crate) const RESOURCES: [&str; 2] = ["cpu", "memory"];

/// An amount of each of the [`RESOURCES`].
pub(crate) type Amounts = [Quantity; 2];

/// What one pod asks for at least, and the `resources` that have the most part in it.
pub(crate) struct Requests {
    /// The pod spec, or the part of an operator's resource.
    pub holder: Field,
    pub amounts: Amounts,
    pub fields: [Field; 2],
}

impl Requests {
    /// Those of a workload's pods or, in an operator's resource, of each `resources` that it has.
    pub fn all_in(object: &Object) -> Vec<Self> {
        let mut all = Vec::new();
        match Workload::of(object) {
            Some(workload) => all.push(Self::of_pod(workload)),
            None => Self::search(object.at("spec"), &Field::at("spec"), &mut all),
        }
        all
    }

    /// `PodRequests` in Kubernetes' `component-helpers/resource`, without the overhead of a runtime.
    fn of_pod(workload: Workload) -> Self {
        let of = |resource| {
            let (mut running, mut starting, mut parts) = (Quantity::ZERO, Quantity::ZERO, Vec::new());
            for container in workload.init_containers() {
                let (amount, field) = asked(container.json(), &container.field(), resource);
                starting = starting.max([running, amount].into_iter().sum());
                if container.at("restartPolicy") == "Always" {
                    running = [running, amount].into_iter().sum();
                }
                parts.push((amount, field));
            }
            let main: Vec<_> = workload.main_containers().map(|it| asked(it.json(), &it.field(), resource)).collect();
            let running = main.iter().map(|(amount, _)| *amount).chain([running]).sum();
            let whole = asked(workload.pod_spec(), &workload.pod_spec_field(), resource);
            let total = whole.0.max(starting).max(running);
            let largest =
                parts.into_iter().chain(main).fold(whole, |most, part| if part.0 > most.0 { part } else { most });
            (total, largest.1)
        };
        Self::new(workload.pod_spec_field(), RESOURCES.map(of))
    }

    fn search(json: &Json, field: &Field, all: &mut Vec<Self>) {
        let requests = Self::new(field.clone(), RESOURCES.map(|resource| asked(json, field, resource)));
        if requests.amounts != Amounts::default() {
            all.push(requests);
        }
        let inner = json.entries().filter(|(_, inner)| inner.is_map() || !inner.items().is_empty());
        inner.for_each(|(key, inner)| Self::search(inner, &field.key(key), all));
        let items = json.items().iter().enumerate().filter(|(_, item)| item.is_map());
        items.for_each(|(position, item)| Self::search(item, &field.index(position), all));
    }

    fn new(holder: Field, [(cpu, cpu_field), (memory, memory_field)]: [(Quantity, Field); 2]) -> Self {
        Self { holder, amounts: [cpu, memory], fields: [cpu_field, memory_field] }
    }
}

/// A limit stands in for a request that is left out.
fn asked(holder: &Json, field: &Field, resource: &str) -> (Quantity, Field) {
    let resources = &holder["resources"];
    let key = if resources["requests"][resource].is_null() { "limits" } else { "requests" };
    (Quantity::of(&resources[key][resource]).unwrap_or_default(), field.key("resources").key(key).key(resource))
}

/// What a Node can give to pods, if its status says.
pub(crate) fn allocatable(node: &Object) -> Option<Amounts> {
    let [cpu, memory] = RESOURCES.map(|resource| Quantity::of(&node.at("status.allocatable")[resource]));
    Some([cpu?, memory?])
}
