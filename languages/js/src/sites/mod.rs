//! The generic function and the stub generator of each site.

use patas_js_compiler::Site;
use patas_vm::SiteDefinition;

pub(crate) fn definition(site: Site) -> SiteDefinition {
    todo!("{site:?}")
}
