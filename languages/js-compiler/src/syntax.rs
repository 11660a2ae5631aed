//! Shapes of syntax that analysis and emission must both recognise, and the text of literals.

use oxc_ast::ast::*;

use crate::Timing;
use crate::scope::ARGUMENTS;

/// The identifier that `expression` is, if it has this name.
pub fn identifier<'a>(expression: &'a Expression<'a>, name: &str) -> Option<&'a IdentifierReference<'a>> {
    match expression.without_parentheses() {
        Expression::Identifier(identifier) if identifier.name == name => Some(identifier),
        _ => None,
    }
}

/// What to call a function that is assigned to `member`: `Point.length` for `Point.prototype.length`.
pub fn method_label(member: &StaticMemberExpression) -> String {
    let owner = match &member.object {
        Expression::StaticMemberExpression(inner) if inner.property.name == "prototype" => &inner.object,
        owner => owner,
    };
    match owner {
        Expression::Identifier(owner) => format!("{}.{}", owner.name, member.property.name),
        Expression::StaticMemberExpression(owner) => {
            format!("{}.{}", owner.property.name, member.property.name)
        }
        _ => member.property.name.to_string(),
    }
}

pub fn is_direct_eval(call: &CallExpression) -> bool {
    identifier(&call.callee, "eval").is_some() && !call.optional
}

/// The name of the method that `call` calls.
pub fn method_name<'a>(call: &'a CallExpression) -> Option<&'a str> {
    match call.callee.without_parentheses() {
        Expression::StaticMemberExpression(member) => Some(member.property.name.as_str()),
        _ => None,
    }
}

/// The `arguments` of `f.apply(receiver, arguments)`.
pub fn applied_arguments<'a>(call: &'a CallExpression<'a>) -> Option<&'a IdentifierReference<'a>> {
    match call.arguments.as_slice() {
        [receiver, list] if method_name(call) == Some("apply") && !receiver.is_spread() => {
            identifier(list.as_expression()?, ARGUMENTS)
        }
        _ => None,
    }
}

/// The `arguments` of `arguments.length` or `arguments[key]`.
pub fn inspected_arguments<'a>(member: &'a MemberExpression<'a>) -> Option<&'a IdentifierReference<'a>> {
    let is_inspection = match member {
        MemberExpression::ComputedMemberExpression(member) => plain_name(&member.expression).is_none(),
        _ => member.static_property_name() == Some("length"),
    };
    identifier(member.object(), ARGUMENTS).filter(|_| is_inspection)
}

/// The text of a string literal that can be a site's key, since it is surely not an array index.
pub fn plain_name<'a>(key: &'a Expression) -> Option<&'a str> {
    let Expression::StringLiteral(literal) = key else { return None };
    let is_plain =
        !literal.lone_surrogates && !literal.value.starts_with(|first: char| first.is_ascii_digit());
    is_plain.then_some(literal.value.as_str())
}

/// As [`plain_name`], for a key in an object literal.
pub fn property_name<'a>(key: &'a PropertyKey) -> Option<&'a str> {
    match key {
        PropertyKey::StaticIdentifier(identifier) => Some(identifier.name.as_str()),
        _ => plain_name(key.as_expression()?),
    }
}

/// Whether this is `__proto__: value`, which defines no property.
pub fn sets_prototype(property: &ObjectProperty) -> bool {
    let is_plain =
        property.kind == PropertyKind::Init && !(property.computed || property.shorthand || property.method);
    is_plain && property_name(&property.key) == Some("__proto__")
}

/// The function that a statement declares, under any labels.
pub fn declared_function<'a>(mut statement: &'a Statement<'a>) -> Option<&'a Function<'a>> {
    loop {
        match statement {
            Statement::LabeledStatement(labeled) => statement = &labeled.body,
            Statement::FunctionDeclaration(function) => return Some(function),
            _ => return None,
        }
    }
}

/// The name of a function that is declared, not an expression.
pub fn declared_name<'f, 'a>(function: &'f Function<'a>) -> &'f BindingIdentifier<'a> {
    function.id.as_ref().expect("a function declaration that is no default export has a name")
}

/// How a declaration's values are disposed of, if it is a `using`.
pub fn disposal(declaration: &VariableDeclaration) -> Option<Timing> {
    match declaration.kind {
        VariableDeclarationKind::Using => Some(Timing::Sync),
        VariableDeclarationKind::AwaitUsing => Some(Timing::Async),
        _ => None,
    }
}

/// Where the scope of a function's body is said to start. No other scope starts there.
pub fn body_anchor(parameters: &FormalParameters) -> u32 {
    parameters.span.end - 1
}

/// Where the function that runs a class's static parts, or else its fields, is said to start.
pub fn fields_anchor(body: &ClassBody, is_static: bool) -> u32 {
    if is_static { body.span.end - 1 } else { body.span.start }
}

pub fn constructor_of<'t, 'a>(class: &'t Class<'a>) -> Option<&'t Function<'a>> {
    class.body.body.iter().find_map(|element| match element {
        ClassElement::MethodDefinition(method) if method.kind.is_constructor() => Some(&*method.value),
        _ => None,
    })
}

pub fn is_private_method(element: &ClassElement) -> bool {
    matches!(element, ClassElement::MethodDefinition(method) if method.key.is_private_identifier())
}

/// The parts of a class that run for the class itself, or else for each instance: fields and static blocks, and
/// the private methods, which need a brand.
pub fn initialized_parts<'t, 'a>(
    body: &'t ClassBody<'a>,
    is_static: bool,
) -> impl Iterator<Item = &'t ClassElement<'a>> {
    body.body.iter().filter(move |element| match element {
        ClassElement::StaticBlock(_) => is_static,
        ClassElement::PropertyDefinition(field) => field.r#static == is_static,
        _ => is_private_method(element) && element.r#static() == is_static,
    })
}

/// Whether a field's key is worked out with the class, and kept in a variable.
pub fn has_kept_key(field: &PropertyDefinition) -> bool {
    !field.key.is_private_identifier() && property_name(&field.key).is_none()
}

/// The code units of a string's value. Where there are lone surrogates, oxc writes each of them, and U+FFFD
/// itself, as U+FFFD and four hexadecimal digits.
pub fn utf16(value: &str, has_lone_surrogates: bool) -> Box<[u16]> {
    if !has_lone_surrogates {
        return value.encode_utf16().collect();
    }
    let mut pieces = value.split(char::REPLACEMENT_CHARACTER);
    let mut units: Vec<u16> = pieces.next().unwrap_or_default().encode_utf16().collect();
    for piece in pieces {
        let (digits, rest) = piece.split_at(4);
        units.push(u16::from_str_radix(digits, 16).expect("oxc writes four digits after its marker"));
        units.extend(rest.encode_utf16());
    }
    units.into()
}
