// Classes with private fields, accessors, statics and `super`.
class Account {
  static #opened = 0;
  #balance;
  #entries = 0;

  constructor(balance) {
    this.#balance = balance;
    Account.#opened++;
  }
  static takeCount() {
    const count = Account.#opened;
    Account.#opened = 0;
    return count;
  }
  get balance() {
    return this.#balance;
  }
  get entries() {
    return this.#entries;
  }
  #post(amount) {
    this.#balance += amount;
    this.#entries++;
  }
  deposit(amount) {
    this.#post(amount);
  }
  withdraw(amount) {
    if (amount > this.#balance) return false;
    this.#post(-amount);
    return true;
  }
}

class Savings extends Account {
  rate = 0.02;
  deposit(amount) {
    super.deposit(amount + Math.floor(amount * this.rate));
  }
}

class Checking extends Account {
  #fee;
  constructor(balance, fee = 1) {
    super(balance);
    this.#fee = fee;
  }
  withdraw(amount) {
    return super.withdraw(amount + this.#fee);
  }
}

var idiom = {
  small: 20,
  large: 100_000,
  items: 4e6,
  prepare(size, { below, list }) {
    const amounts = list(size, () => below(500));
    return () => {
      const accounts = [];
      for (let i = 0; i < size; i++) {
        accounts.push(i % 3 === 0 ? new Savings(amounts[i]) : i % 3 === 1 ? new Checking(amounts[i]) : new Account(100));
      }
      let total = 0;
      for (let i = 0; i < size; i++) {
        const from = accounts[i];
        const to = accounts[(i * 7 + 1) % size];
        if (from.withdraw(amounts[size - 1 - i])) to.deposit(amounts[size - 1 - i]);
        if (to instanceof Savings) total += to.entries;
        total += from.balance;
      }
      return total + Account.takeCount();
    };
  },
};
