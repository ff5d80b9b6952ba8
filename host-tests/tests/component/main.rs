//! The component under wasmtime, held against the same core built natively.

mod parity;
mod robustness;
mod wasm;

#[test]
fn the_component_imports_nothing() {
    let component = wasm::component();
    let signature = component.component_type();
    let imports: Vec<&str> = signature.imports(component.engine()).map(|(name, _)| name).collect();
    assert_eq!(imports, [""; 0]);
}

/// Every start of a harness loads it.
#[test]
fn the_component_is_small() {
    let size = host_tests::built::component().metadata().unwrap().len();
    assert!(size < 3_500_000, "it has grown to {size} bytes");
}
