//! The syntax that the compiler handles, and names for the rest. Anything not listed is refused.

use oxc_ast::ast::{Expression, Statement, VariableDeclarationKind};

pub const DESTRUCTURING: &str = "destructuring";
pub const OTHER: &str = "this syntax";

/// What to call an expression that is not supported. Its parts are checked on their own.
pub fn refused_expression(expression: &Expression) -> Option<&'static str> {
    use Expression as E;
    match expression {
        E::BooleanLiteral(_)
        | E::NullLiteral(_)
        | E::NumericLiteral(_)
        | E::RegExpLiteral(_)
        | E::StringLiteral(_)
        | E::TemplateLiteral(_)
        | E::Identifier(_)
        | E::ThisExpression(_)
        | E::ArrayExpression(_)
        | E::ObjectExpression(_)
        | E::FunctionExpression(_)
        | E::ArrowFunctionExpression(_)
        | E::AssignmentExpression(_)
        | E::UpdateExpression(_)
        | E::UnaryExpression(_)
        | E::BinaryExpression(_)
        | E::LogicalExpression(_)
        | E::ConditionalExpression(_)
        | E::SequenceExpression(_)
        | E::ParenthesizedExpression(_)
        | E::CallExpression(_)
        | E::NewExpression(_)
        | E::StaticMemberExpression(_)
        | E::ComputedMemberExpression(_) => None,
        E::BigIntLiteral(_) => Some("BigInt"),
        E::ChainExpression(_) => Some("optional chaining"),
        E::ClassExpression(_) => Some("`class`"),
        E::ImportExpression(_) | E::ImportMeta(_) => Some("`import`"),
        E::NewTarget(_) => Some("`new.target`"),
        E::Super(_) => Some("`super`"),
        E::TaggedTemplateExpression(_) => Some("a tagged template"),
        _ => Some(OTHER),
    }
}

/// What to call a statement that is not supported.
pub fn refused_statement(statement: &Statement) -> Option<&'static str> {
    use Statement as S;
    match statement {
        S::BlockStatement(_)
        | S::BreakStatement(_)
        | S::ContinueStatement(_)
        | S::DebuggerStatement(_)
        | S::DoWhileStatement(_)
        | S::EmptyStatement(_)
        | S::ExpressionStatement(_)
        | S::ForInStatement(_)
        | S::ForStatement(_)
        | S::FunctionDeclaration(_)
        | S::IfStatement(_)
        | S::LabeledStatement(_)
        | S::ReturnStatement(_)
        | S::SwitchStatement(_)
        | S::ThrowStatement(_)
        | S::TryStatement(_)
        | S::VariableDeclaration(_)
        | S::WhileStatement(_)
        | S::WithStatement(_) => None,
        S::ClassDeclaration(_) => Some("`class`"),
        S::ForOfStatement(_) => Some("`for … of`"),
        _ if statement.is_module_declaration() => Some("a module"),
        _ => Some(OTHER),
    }
}

pub fn refused_declaration(kind: VariableDeclarationKind) -> Option<&'static str> {
    matches!(kind, VariableDeclarationKind::Using | VariableDeclarationKind::AwaitUsing).then_some("`using`")
}
