//! Policies, from their files to the verdict.

mod checks;
mod loading;
mod rules;
mod support;
mod trust;
