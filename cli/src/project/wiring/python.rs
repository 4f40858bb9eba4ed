//! Which of a Python project's files lead to the SDK. It is installed as editable, so `aznative add` needs no install.

use std::path::Path;

use anyhow::{Result, bail};
use aznative_messages::Refused;

use super::planner::Planner;
use super::pyproject::{self, Tool};
use super::requirements;
use crate::project::folder::SDK_FOLDER;

pub fn wire(planner: &mut Planner, folder: &Path) -> Result<bool> {
    let [requirements, project] = ["requirements.txt", "pyproject.toml"].map(|name| folder.join(name));
    if planner.tool == "poetry" && requirements.is_file() && !project.is_file() {
        bail!(Refused::new(
            "Pulumi turns requirements.txt into a pyproject.toml for Poetry, and would lose the way to the SDK",
            "Run `pulumi install` first, and then this command again"
        ));
    }
    let locks = [("uv.lock", "uv"), ("poetry.lock", "poetry")];
    let locked = locks.into_iter().find(|(lock, _)| folder.join(lock).exists()).map(|(_, tool)| tool);
    let tool = match Some(planner.tool).filter(|named| ["uv", "poetry"].contains(named)).or(locked) {
        Some("uv") => Tool::Uv,
        Some(_) => Tool::Poetry,
        None => Tool::Unknown,
    };
    if requirements.is_file() {
        requirements::wire(planner, &requirements)?;
    }
    let mut leads_to_sdk = requirements.is_file();
    if project.is_file() {
        planner.point_at_sdk(&project, |file, sdk| {
            pyproject::edit(file, sdk, tool).inspect(|text| leads_to_sdk |= text.contains(SDK_FOLDER))
        })?;
    }
    if tool == Tool::Poetry {
        planner.wiring.install = Some("poetry lock && pulumi install");
    } else if tool == Tool::Unknown && planner.tool == "pip" && project.is_file() && !requirements.is_file() {
        let remedy = "Set the toolchain in Pulumi.yaml to uv or poetry, or add a requirements.txt and run this again";
        planner.remark(format!("pip does not read the way to the SDK from pyproject.toml. {remedy}"));
    }
    Ok(leads_to_sdk)
}
