// The same program as closures.lox.

function counter(step) {
  var count = 0;
  function next() {
    count = count + step;
    return count;
  }
  return next;
}

function compose(outer, inner) {
  function both() {
    return outer(inner());
  }
  return both;
}

function Account() {
  this.balance = 0;
}
Account.prototype.deposit = function (amount) {
  this.balance = this.balance + amount;
  return this.balance;
};

function bindDeposit(account) {
  return function (amount) {
    return account.deposit(amount);
  };
}

function repeat(times, action) {
  for (var i = 0; i < times; i = i + 1) action();
}

function run() {
  var total = 0;
  for (var round = 0; round < 3000000; round = round + 1) {
    var account = new Account();
    repeat(5, compose(bindDeposit(account), counter(2)));
    total = total + account.balance;
  }
  return total;
}

print(run());
