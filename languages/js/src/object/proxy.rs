//! Proxies.

use patas_vm::{Object, Result, Vm};

/// The target of `object` if it is a proxy. A TypeError if it has been revoked.
pub fn proxied_by(_: &mut Vm, _: Object) -> Result<Option<Object>> {
    Ok(None)
}
