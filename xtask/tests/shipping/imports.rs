//! No module imports a sibling that leads back to it, at any depth of any crate.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use syn::{Item, UseTree};

use crate::support::path;

const ROOTS: [&str; 7] = [
    "src/lib.rs",
    "cli/src/main.rs",
    "e2e/src/lib.rs",
    "js/src/lib.rs",
    "manifests/src/lib.rs",
    "planner/src/lib.rs",
    "render/src/lib.rs",
];

/// From the crate's root, as in `["model", "json", "Json"]`.
type Name = Vec<String>;

/// Each module, with what it imports from its own crate.
#[derive(Default)]
struct Crate(BTreeMap<Name, Vec<Name>>);

impl Crate {
    fn read(&mut self, file: &Path, module: &[String]) {
        let items = syn::parse_file(&std::fs::read_to_string(file).unwrap()).unwrap().items;
        let is_folder = module.is_empty() || file.ends_with("mod.rs");
        let folder = if is_folder { file.with_file_name("") } else { file.with_extension("") };
        let (mut children, mut imports) = (Vec::new(), Vec::new());
        for item in &items {
            match item {
                Item::Mod(child) if child.content.is_none() => children.push(child.ident.to_string()),
                Item::Use(import) => imports.extend(leaves(&import.tree)),
                _ => {}
            }
        }
        let absolute = |import: &Name| match import.first()?.as_str() {
            "crate" => Some(import[1..].to_vec()),
            first if first == "super" || children.iter().any(|child| child == first) => {
                let up = import.iter().take_while(|part| *part == "super").count();
                Some([&module[..module.len() - up], &import[up..]].concat())
            }
            _ => None,
        };
        self.0.insert(module.to_vec(), imports.iter().filter_map(absolute).collect());
        for child in children {
            let files = [folder.join(format!("{child}.rs")), folder.join(&child).join("mod.rs")];
            self.read(files.iter().find(|file| file.exists()).unwrap(), &[module, &[child]].concat());
        }
    }

    /// The module that defines a name, past any that only export it again.
    fn home<'a>(&'a self, name: &'a [String]) -> &'a [String] {
        let depth = (0..=name.len()).rfind(|depth| self.0.contains_key(&name[..*depth])).unwrap();
        let (module, item) = (&name[..depth], name.get(depth));
        self.0[module]
            .iter()
            .find(|import| item.is_some() && import.last() == item)
            .map_or(module, |import| self.home(import))
    }

    /// The modules that are part of a circle, or lead into one.
    fn circles(&self) -> Vec<String> {
        let mut edges = BTreeSet::new();
        for (module, imports) in &self.0 {
            for home in imports.iter().map(|import| self.home(import)) {
                let parting = module.iter().zip(home).position(|(a, b)| a != b);
                edges.extend(parting.map(|depth| (module[..=depth].join("::"), home[..=depth].join("::"))));
            }
        }
        loop {
            let (count, importers) = (edges.len(), BTreeSet::from_iter(edges.iter().map(|(from, _)| from.clone())));
            edges.retain(|(_, to)| importers.contains(to));
            if edges.len() == count {
                return edges.iter().map(|(from, to)| format!("{from} -> {to}")).collect();
            }
        }
    }
}

fn leaves(tree: &UseTree) -> Vec<Name> {
    let name = |ident: &syn::Ident| if ident == "self" { Vec::new() } else { vec![ident.to_string()] };
    match tree {
        UseTree::Path(path) => {
            leaves(&path.tree).iter().map(|rest| [name(&path.ident), rest.clone()].concat()).collect()
        }
        UseTree::Name(leaf) => vec![name(&leaf.ident)],
        UseTree::Rename(leaf) => vec![name(&leaf.ident)],
        UseTree::Glob(_) => vec![Vec::new()],
        UseTree::Group(group) => group.items.iter().flat_map(leaves).collect(),
    }
}

fn circles_in(root: &Path) -> Vec<String> {
    let mut modules = Crate::default();
    modules.read(root, &[]);
    modules.circles()
}

#[test]
fn no_crate_has_an_import_circle() {
    for root in ROOTS {
        assert_eq!(circles_in(&path(root)), [""; 0], "{root}");
    }
}

#[test]
fn a_circle_through_a_reexport_is_found() {
    let folder = tempfile::tempdir().unwrap();
    for (file, text) in
        [("lib.rs", "mod a; mod b; pub use a::A;"), ("a.rs", "use super::b::B;"), ("b.rs", "use crate::A;")]
    {
        std::fs::write(folder.path().join(file), text).unwrap();
    }
    assert_eq!(circles_in(&folder.path().join("lib.rs")), ["a -> b", "b -> a"]);
}
