//! What compiled Lox asks of its runtime, which is this table of sites. Each row gives a site's inputs, its
//! generic function, and where its stubs come from. `key` is the name in the source.

pub mod class;
pub mod entrance;
pub mod errors;
mod globals;
pub mod natives;
mod properties;
pub mod value;

use patas_vm::generators;

// ANCHOR: sites
patas_vm::sites! {
    pub enum Sites {
        /// `(left, right)`: `+`, when they are not both numbers.
        Add: value::add, stubs(generators::concatenate);
        /// `(left, right)`: `==`, when they are not both numbers.
        Equal: value::equal, stubs(generators::equal);
        /// Any other operator, on anything but numbers.
        NotNumbers: |vm, _, _| Err(vm.error("Operands must be numbers."));
        NotNumber: |vm, _, _| Err(vm.error("Operand must be a number."));
        /// `(count)`: the running function was called with that many arguments.
        WrongArity: errors::wrong_arity;
        /// `(value)`
        Print: natives::print;

        /// `()`
        GetGlobal: globals::get, stubs(generators::get_global);
        /// `(value)`
        SetGlobal: globals::set, stubs(generators::set_global);
        /// `(value)`
        DefineGlobal: |vm, site, [value, ..]| vm.define_global(site.name(), value);

        /// `(instance)`: a field, or else a method bound to the instance.
        GetProperty: properties::get, stubs(properties::get_stub);
        /// `(instance or methods)`: a field, or else a method as it is, to call with a receiver.
        GetMethod: properties::get_method, stubs(generators::get_member);
        /// `(instance, value)`
        SetField: properties::set, stubs(generators::set_field);
        /// `(methods, this)`: one of the methods, bound.
        BindSuper: properties::bind_super, stubs(properties::bind_stub);

        /// `(class)`: its methods, for a subclass to inherit.
        MethodsOf: class::methods_of;
        /// `(inherited methods or nil)`: the methods of a new class, which has none of its own yet.
        NewMethods: class::new_methods;
        /// `(methods, closure)`
        AddMethod: class::add_method;
        /// `(methods)`
        NewClass: class::new_class;
        /// `(class)`
        NewInstance: class::new_instance, stubs(class::new_instance_stub);
    }
}
// ANCHOR_END: sites
