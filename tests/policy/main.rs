//! Policies, from their files to the verdict.

mod checks;
mod consent;
mod loading;
mod rules;
mod support;
mod trust;
