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
