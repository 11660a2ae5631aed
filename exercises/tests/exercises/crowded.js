// More int32s and more doubles are live in this loop than x86-64 has registers for.
function crowded(turns, point, report) {
  let a = 1, b = 2, c = 3, d = 4, e = 5, f = 6, g = 7, h = 8, i = 9, j = 10, k = 11, l = 12, m = 13, n = 14;
  let A = 0.5, B = 1.5, C = 2.5, D = 3.5, E = 4.5, F = 5.5, G = 6.5, H = 7.5;
  let I = 8.5, J = 9.5, K = 10.5, L = 11.5, M = 12.5, N = 13.5, O = 14.5, P = 15.5;
  for (let turn = 0; turn < turns; turn++) {
    // Each variable takes its neighbour's value, so the moves on the back edge form cycles.
    const first = a, First = A;
    a = b; b = c; c = d; d = e; e = f; f = g; g = h; h = i; i = j; j = k; k = l; l = m; m = first;
    A = B; B = C; C = D; D = E; E = F; F = G; G = H; H = I; I = J; J = K; K = L; L = M; M = N; N = O; O = First;
    n = (n * 31 + a + point.x) % 1009;
    P = P / 2 + A * n;
    if (n & 1) report.push({ n: n, sine: Math.sin(P) });
    else n ^= g << (c & 3);
  }
  return [a, b, c, d, e, f, g, h, i, j, k, l, m, n, A, B, C, D, E, F, G, H, I, J, K, L, M, N, O, P].join();
}

function fibonacci(n) {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

const report = [];
for (let turns = 20; turns < 40; turns++) print(crowded(turns, { x: turns }, report));
print(crowded(9, { y: 0, x: 5 }, report));
print(report.length, report[report.length - 1].sine, fibonacci(15));
