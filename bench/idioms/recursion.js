// Recursion as deep as the size: down a list, between two functions, and through an expression.
const lengthOf = (node) => (node === null ? 0 : 1 + lengthOf(node.next));
const isEven = (n) => n === 0 || isOdd(n - 1);
const isOdd = (n) => n !== 0 && isEven(n - 1);

function evaluate(node) {
  switch (node.kind) {
    case "number":
      return node.value;
    case "negate":
      return -evaluate(node.operand) | 0;
    case "add":
      return evaluate(node.left) + evaluate(node.right);
  }
}

var idiom = {
  small: 10,
  large: 4000,
  items: 2e7,
  prepare(size, { below }) {
    let [head, expression] = [null, { kind: "number", value: 1 }];
    for (let i = 0; i < size; i++) {
      head = { next: head };
      expression = below(4)
        ? { kind: "add", left: expression, right: { kind: "number", value: below(9) } }
        : { kind: "negate", operand: expression };
    }
    return () => lengthOf(head) + evaluate(expression) + (isEven(size) ? 1 : 0);
  },
};
