// Validation that throws for one input in eight, through `finally` and a rethrow.
class ValidationError extends Error {
  constructor(field, value) {
    super(`${field} cannot be ${value}`);
    this.field = field;
  }
}

function checkAge(age) {
  if (age < 0) throw new ValidationError("age", age);
  return age;
}

function admit(person, log) {
  try {
    return checkAge(person.age) + person.address.floor;
  } catch (error) {
    if (error instanceof TypeError) return 0;
    throw error;
  } finally {
    log.count++;
  }
}

var idiom = {
  small: 32,
  large: 100_000,
  items: 5e5,
  prepare(size, { below, list }) {
    const people = list(size, (i) => ({
      age: i % 16 === 3 ? -1 : below(90),
      address: i % 16 === 11 ? null : { floor: below(9) },
    }));
    return () => {
      const log = { count: 0 };
      let total = 0;
      for (const person of people) {
        try {
          total += admit(person, log);
        } catch (error) {
          total += error.message.length + error.field.length;
        }
      }
      return total + log.count;
    };
  },
};
