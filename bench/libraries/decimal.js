// Pays off loans to the cent, and computes roots, logarithms and sines to many digits.
var workload = {
  rounds: 12,
  prepare({ digest }) {
    const Precise = Decimal.clone({ precision: 250 });

    function interestPaid(principal, yearlyRate, months) {
      const rate = new Decimal(yearlyRate).div(1200);
      const payment = rate.times(principal).div(Decimal.sub(1, rate.plus(1).pow(-months))).toDecimalPlaces(2);
      let [owed, paid] = [new Decimal(principal), new Decimal(0)];
      while (owed.gt(0)) {
        const interest = owed.times(rate).toDecimalPlaces(2, Decimal.ROUND_HALF_EVEN);
        [owed, paid] = [owed.plus(interest).minus(payment), paid.plus(interest)];
      }
      return paid.toFixed(2);
    }

    const numbers = Array.from({ length: 40 }, (_, index) => index + 2);
    return () => [
      numbers.map((n) => interestPaid(`${n}0000.50`, `${n % 9}.25`, 360)).join(" "),
      digest(numbers.map((n) => new Precise(n).sqrt().ln().sin().toString()).join()),
    ];
  },
};
