//! What Kubewarden needs of a module before it will run it.

use std::fs;

use anyhow::Result;
use serde_json::Value;
use statewarden::Policy;
use statewarden_e2e::{host::Module, repository};
use wasmparser::{Parser, Payload};

#[test]
fn modules_import_nothing_but_wapc() -> Result<()> {
    for &policy in Policy::ALL {
        for payload in Parser::new(0).parse_all(&fs::read(Module::built(policy).path())?) {
            let Payload::ImportSection(section) = payload? else { continue };
            for import in section.into_imports() {
                assert_eq!(import?.module, "wapc", "an import of {policy}");
            }
        }
    }
    Ok(())
}

#[test]
fn the_metadata_section_is_metadata_yml() -> Result<()> {
    for &policy in Policy::ALL {
        let file = repository().join("policies").join(policy.name()).join("metadata.yml");
        let written: Value = serde_saphyr::from_str(&fs::read_to_string(file)?)?;
        assert_eq!(Module::built(policy).metadata().json, written, "{}", policy.name());
    }
    Ok(())
}

#[test]
fn a_module_without_that_section_is_refused() -> Result<()> {
    let file = tempfile::NamedTempFile::new()?;
    fs::write(&file, b"\0asm\x01\0\0\0")?;

    let error = Module::load(file.path()).err().expect("an empty module has no metadata");
    assert!(format!("{error:#}").contains("no io.kubewarden.metadata section"), "{error:#}");
    Ok(())
}

#[test]
fn the_protocol_version_is_v1() -> Result<()> {
    for &policy in Policy::ALL {
        assert_eq!(Module::built(policy).call("protocol_version", b"")?, br#""v1""#, "{}", policy.name());
    }
    Ok(())
}

#[test]
fn no_module_is_above_1500_kib() {
    for &policy in Policy::ALL {
        let size = Module::built(policy).size();
        assert!(size <= 1500 * 1024, "{policy} is {} KiB", size / 1024);
    }
}
