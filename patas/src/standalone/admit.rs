//! Decides whether a module is safe to run without a runtime, and readies it.
//!
//! In a guest function an exit is only a detour, so passes may check early, or drop a check whose result is
//! not needed. Here it is the call's outcome. So every node is marked as distrusted and every check as relied
//! on, which passes already know to mean that they must add no check, and lose none.

use patas_layout::{Integers, Value};
use patas_mir::{
    BlockData, Cfg, Condition, Constant, Convention, Graph, Helper, Module, Node, Op, Terminator, Type,
};

use super::{Error, Import};

pub(super) fn admit(
    module: &mut Module,
    parameters: &[Type],
    result: Type,
    imports: &[&'static Import],
) -> Result<(), Error> {
    if module.graph.convention != Convention::Standalone {
        return Err(Error::Convention);
    }
    module.graph.verify().map_err(|error| Error::Invalid(module.explain(&module.graph, &error)))?;
    // The caller reads the result by its kind.
    module.integers = Integers::OwnType;

    let graph = &mut module.graph;
    let own: Vec<_> = graph.blocks[Graph::ENTRY].parameters.iter().map(|&node| graph.ty(node)).collect();
    let require_signature =
        |own_result| require_same("the function", (&own, Some(own_result)), (parameters, Some(result)));
    for &block in Cfg::new(graph).order() {
        let BlockData { parameters, nodes, terminator, .. } = graph.blocks[block].clone();
        parameters.iter().chain(&nodes).try_for_each(|&node| admit_node(graph, node, imports))?;
        let bails = nodes.last().is_some_and(|&last| matches!(graph.op(last), Op::Bail(_)));
        match terminator {
            Terminator::Return(value) if let Op::Box(ty) = graph.op(value) => require_signature(ty)?,
            Terminator::Return(_) => require_signature(Type::Boxed)?,
            Terminator::Unreachable if !bails => return Err(Error::DeadEnd),
            _ => {}
        }
    }
    // A function that never returns has parameters too.
    require_signature(result)
}

fn admit_node(graph: &mut Graph, node: Node, imports: &[&'static Import]) -> Result<(), Error> {
    let op = match graph.op(node) {
        Op::CallHelper(helper) => Op::CallHelper(link(helper, imports)?),
        Op::Const(Constant::Float64(bits)) => {
            Op::Const(Constant::Float64(Value::any_double(f64::from_bits(bits)).bits()))
        }
        op if is_self_contained(op) => op,
        op => return Err(Error::NeedsRuntime(op.to_string())),
    };
    let is_scalar = |&operand: &Node| graph.ty(operand).is_scalar();
    if !graph.operands(node).iter().all(is_scalar) {
        return Err(Error::NeedsRuntime(format!("{op} of a boxed value")));
    }
    let takes_doubles = graph.operands(node).iter().any(|&operand| graph.ty(operand) == Type::Float64);
    if takes_doubles && matches!(op, Op::Same | Op::GuardSame(_) | Op::CompareFloat(Condition::Below)) {
        return Err(Error::Invalid(format!("`{op}` cannot compare doubles")));
    }
    let data = &mut graph.nodes[node];
    (data.op, data.exit) = (op, data.exit.filter(|_| op.can_exit()));
    (data.distrusted, data.relied_on) = (true, op.can_exit());
    Ok(())
}

/// This lists what is allowed, so that a new op is refused until somebody has thought about it.
fn is_self_contained(op: Op) -> bool {
    match op {
        Op::Parameter(ty) | Op::Box(ty) => ty.is_scalar(),
        Op::Const(constant) => constant.ty().is_scalar() && constant.bits().is_some(),
        Op::Int32ToFloat | Op::Uint32ToFloat | Op::FloatToInt32(_) | Op::TruncateToInt32 => true,
        Op::Int(..) | Op::StrictInt(_) | Op::RotateLeft | Op::Float(_) | Op::FloatUnary(_) => true,
        Op::CompareInt(_) | Op::CompareFloat(_) | Op::Same | Op::Not | Op::Select => true,
        Op::Guard(_) | Op::GuardSame(_) | Op::GuardBounds | Op::Bail(_) | Op::Checkpoint => true,
        _ => false,
    }
}

/// The import that a helper stands for. Nothing else that the helper says of itself is believed.
fn link(helper: &Helper, imports: &[&'static Import]) -> Result<&'static Helper, Error> {
    let name = helper.name;
    let unknown = || Error::UnknownImport { name, known: imports.iter().map(|it| it.name).collect() };
    let import = *imports.iter().find(|import| import.name == name).ok_or_else(unknown)?;
    let what = format!("the import `{name}`");
    require_same(&what, (import.parameters, import.result), (helper.parameters, helper.result))?;
    Ok(import)
}

type Types<'a> = (&'a [Type], Option<Type>);

fn require_same(what: &str, found: Types, wanted: Types) -> Result<(), Error> {
    let text = |(parameters, result): Types| {
        let parameters: Vec<_> = parameters.iter().map(Type::to_string).collect();
        format!("({}){}", parameters.join(", "), result.map_or(String::new(), |ty| format!(" -> {ty}")))
    };
    if found == wanted {
        return Ok(());
    }
    Err(Error::Signature { what: what.to_owned(), found: text(found), wanted: text(wanted) })
}
