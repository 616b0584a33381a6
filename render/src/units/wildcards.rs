//! The inputs of a unit that cannot be rendered, as where its path has a variable: all that it may read.

use anyhow::{Result, bail};
use globset::GlobBuilder;

use super::{layout::is_kustomization, overlay, planner::Planner, recipe::Recipe};
use crate::{
    data::{self, UNKNOWN},
    paths,
    source::Tree,
};

impl Planner<'_> {
    /// Fails if a path holds a variable. The recipe then has what the path may stand for.
    pub(super) fn ensure_known(&self, tree: &Tree, path: &str, recipe: &mut Recipe) -> Result<()> {
        if !data::has_variable(path) || tree.is_file(path) || tree.is_folder(path) {
            return Ok(());
        }
        let pattern =
            GlobBuilder::new(&wildcards(&globset::escape(path))).literal_separator(true).build()?.compile_matcher();
        let is_wanted = |file: &&str| match paths::is_yaml_or_json(path) {
            true => pattern.is_match(file),
            false => {
                self.context.layout.is_deployable(file) && paths::ancestors(file).any(|folder| pattern.is_match(folder))
            }
        };
        self.read_all(tree, tree.paths().filter(is_wanted), recipe);
        bail!("the path {path} holds a variable that is not in the repository")
    }

    /// Adds files, with what the kustomizations and charts among them bring in.
    pub(super) fn read_all<'a>(&self, tree: &Tree, files: impl IntoIterator<Item = &'a str>, recipe: &mut Recipe) {
        // The unit's own error says why it is not rendered, and errors in these files may have nothing to do with it.
        let mut all = Recipe::default();
        for path in files {
            let (folder, is_new) = (paths::parent(path), !all.files.contains_key(path));
            all.attempt(|all| {
                all.read(tree, path)?;
                if is_new && is_kustomization(path) {
                    overlay::collect(self, tree, folder, &overlay::read(tree, folder, all)?, all)?;
                } else if is_new && paths::name(path) == "Chart.yaml" {
                    self.local_chart(tree, folder, all)?;
                }
                Ok(())
            });
        }
        recipe.files.extend(all.files);
        recipe.inputs.extend(all.inputs);
    }
}

/// A glob with `*` for each name that has a variable in it, from that variable on.
pub(super) fn wildcards(glob: &str) -> String {
    let names = glob.split('/').map(|name| match [name.find(UNKNOWN), name.find('$')].into_iter().flatten().min() {
        Some(start) => format!(
            "{}*{}",
            &name[..start],
            [".yaml", ".yml", ".json"].into_iter().find(|end| name.ends_with(end)).unwrap_or("")
        ),
        None => name.to_owned(),
    });
    names.collect::<Vec<_>>().join("/")
}
