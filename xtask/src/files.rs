//! Which files are generated, and from which template.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use minijinja::{Environment, Value, context, value::Serde};

use crate::{
    engines,
    facts::{Module, Project},
    keys, operators, schema, templates,
};

/// The text of each file, by its path in the repository.
pub type Files = BTreeMap<PathBuf, String>;

/// Every Markdown file in this folder is generated.
pub const RULE_PAGES: &str = "docs/rules";

pub fn all() -> Result<Files> {
    let project = Project::gather();
    let engines = engines::sheets()?;
    let settings = schema::settings(&project.bundle.rules, &engines["names"]);

    let mut environment = templates::environment()?;
    environment.add_global("project", Serde(&project));
    environment.add_global("settings", Serde(keys::of(&settings)));
    let mut output = Output { environment, files: Files::new() };

    output.json("statewarden.schema.json", &settings)?;
    output.json("chart/values.schema.json", &schema::chart_values(&settings)?)?;
    output.render("chart/Chart.yaml", "Chart.yaml", context! {})?;
    output.render("chart/files/rules.yaml", "chart-rules.yaml", context! {})?;
    output.render("deploy/statewarden.yaml", "deploy.yaml", context! {})?;

    // Artifact Hub must find the bundle once, so its package file is at the root and not also in its folder.
    output.module(&project.bundle, Path::new(""))?;
    for policy in &project.policies {
        output.module(policy, &Path::new("policies").join(policy.name))?;
    }

    output.render("docs/engines.md", "engines.md", context! { engines => Serde(&engines["engines"]) })?;
    output.render("docs/operators.md", "operators.md", Serde(operators::sheets()).into())?;
    output.render(format!("{RULE_PAGES}/README.md"), "rule-index.md", context! {})?;
    for rule in &project.bundle.rules {
        output.render(format!("{RULE_PAGES}/{}.md", rule.id), "rule.md", context! { rule => Serde(rule) })?;
    }
    Ok(output.files)
}

struct Output {
    environment: Environment<'static>,
    files: Files,
}

impl Output {
    fn module(&mut self, module: &Module, package_folder: &Path) -> Result<()> {
        let context = context! { module => Serde(module) };
        let folder = Path::new("policies").join(module.name);
        self.render(folder.join("metadata.yml"), "metadata.yml", context.clone())?;
        self.render(folder.join("questions-ui.yml"), "questions-ui.yml", context.clone())?;
        self.render(folder.join("README.md"), "policy.md", context.clone())?;
        self.render(package_folder.join("artifacthub-pkg.yml"), "artifacthub-pkg.yml", context)
    }

    fn render(&mut self, path: impl Into<PathBuf>, template: &str, context: Value) -> Result<()> {
        let path = path.into();
        let template = self.environment.get_template(&format!("{template}.j2"))?;
        let text = template.render(context).with_context(|| format!("cannot render {}", path.display()))?;
        let is_page = path.extension().is_some_and(|extension| extension == "md");
        self.files.insert(path, if is_page { templates::spell_out_pvc(&text) } else { text });
        Ok(())
    }

    fn json(&mut self, path: &str, value: &serde_json::Value) -> Result<()> {
        self.files.insert(path.into(), serde_json::to_string_pretty(value)? + "\n");
        Ok(())
    }
}
