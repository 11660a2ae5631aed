//! One form for all that a value can be bound or assigned to. The parser has two, one for declarations and one for
//! assignments, which are taken apart in just the same way.

use oxc_ast::ast::{
    AssignmentTarget, AssignmentTargetMaybeDefault, AssignmentTargetProperty, BindingPattern, Expression,
    ForStatementLeft, FormalParameter, MemberExpression, PropertyKey,
};
use oxc_span::{GetSpan, Span};

pub struct Pattern<'t, 'a> {
    pub form: Form<'t, 'a>,
    pub span: Span,
}

pub enum Form<'t, 'a> {
    Name(&'a str),
    Member(&'t MemberExpression<'a>),
    /// `None` skips a value.
    Array {
        elements: Vec<Option<Element<'t, 'a>>>,
        rest: Option<Box<Pattern<'t, 'a>>>,
    },
    Object {
        properties: Vec<(Key<'t, 'a>, Element<'t, 'a>)>,
        rest: Option<Box<Pattern<'t, 'a>>>,
    },
}

pub enum Key<'t, 'a> {
    Shorthand(&'a str),
    Written(&'t PropertyKey<'a>),
}

pub struct Element<'t, 'a> {
    pub target: Pattern<'t, 'a>,
    pub default: Option<&'t Expression<'a>>,
    pub span: Span,
}

impl<'t, 'a> Pattern<'t, 'a> {
    pub fn of_binding(pattern: &'t BindingPattern<'a>) -> Self {
        let form = match pattern {
            BindingPattern::BindingIdentifier(name) => Form::Name(name.name.as_str()),
            BindingPattern::AssignmentPattern(with_default) => return Self::of_binding(&with_default.left),
            BindingPattern::ArrayPattern(array) => Form::Array {
                elements: array.elements.iter().map(|it| it.as_ref().map(Element::of_binding)).collect(),
                rest: array.rest.as_ref().map(|rest| Self::of_binding(&rest.argument).into()),
            },
            BindingPattern::ObjectPattern(object) => Form::Object {
                properties: (object.properties.iter())
                    .map(|it| (Key::Written(&it.key), Element::of_binding(&it.value)))
                    .collect(),
                rest: object.rest.as_ref().map(|rest| Self::of_binding(&rest.argument).into()),
            },
        };
        Self { form, span: pattern.span() }
    }

    pub fn of_target(target: &'t AssignmentTarget<'a>) -> Self {
        let form = match target {
            AssignmentTarget::AssignmentTargetIdentifier(name) => Form::Name(name.name.as_str()),
            AssignmentTarget::ArrayAssignmentTarget(array) => Form::Array {
                elements: array.elements.iter().map(|it| it.as_ref().map(Element::of_target)).collect(),
                rest: array.rest.as_ref().map(|rest| Self::of_target(&rest.target).into()),
            },
            AssignmentTarget::ObjectAssignmentTarget(object) => Form::Object {
                properties: object.properties.iter().map(Element::of_property).collect(),
                rest: object.rest.as_ref().map(|rest| Self::of_target(&rest.target).into()),
            },
            member => Form::Member(member.to_member_expression()),
        };
        Self { form, span: target.span() }
    }

    /// What a `for`-`in` or a `for`-`of` gives each value to.
    pub fn of_loop(left: &'t ForStatementLeft<'a>) -> Self {
        match left {
            ForStatementLeft::VariableDeclaration(declaration) => {
                Self::of_binding(&declaration.declarations[0].id)
            }
            target => Self::of_target(target.to_assignment_target()),
        }
    }

    pub fn name(&self) -> Option<&'a str> {
        if let Form::Name(name) = self.form { Some(name) } else { None }
    }
}

impl<'t, 'a> Element<'t, 'a> {
    pub fn of_parameter(parameter: &'t FormalParameter<'a>) -> Self {
        let default = parameter.initializer.as_deref();
        Self { target: Pattern::of_binding(&parameter.pattern), default, span: parameter.span }
    }

    pub fn without_default(target: Pattern<'t, 'a>) -> Self {
        Self { span: target.span, target, default: None }
    }

    fn of_binding(pattern: &'t BindingPattern<'a>) -> Self {
        let default =
            if let BindingPattern::AssignmentPattern(it) = pattern { Some(&it.right) } else { None };
        Self { target: Pattern::of_binding(pattern), default, span: pattern.span() }
    }

    fn of_target(target: &'t AssignmentTargetMaybeDefault<'a>) -> Self {
        match target {
            AssignmentTargetMaybeDefault::AssignmentTargetWithDefault(it) => {
                Self { target: Pattern::of_target(&it.binding), default: Some(&it.init), span: it.span }
            }
            plain => Self::without_default(Pattern::of_target(plain.to_assignment_target())),
        }
    }

    fn of_property(property: &'t AssignmentTargetProperty<'a>) -> (Key<'t, 'a>, Self) {
        match property {
            AssignmentTargetProperty::AssignmentTargetPropertyIdentifier(it) => {
                let name = it.binding.name.as_str();
                let target = Pattern { form: Form::Name(name), span: it.binding.span };
                (Key::Shorthand(name), Self { target, default: it.init.as_ref(), span: it.span })
            }
            AssignmentTargetProperty::AssignmentTargetPropertyProperty(it) => {
                (Key::Written(&it.name), Self::of_target(&it.binding))
            }
        }
    }

    /// The name that a function takes if it is the default. A name in parentheses starts later, and names nothing.
    pub fn default_name(&self) -> &'a str {
        self.target.name().filter(|_| self.target.span.start == self.span.start).unwrap_or("")
    }
}
