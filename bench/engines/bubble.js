const ROUNDS = 100;
const COUNT = 1100;

function main() {
  const values = new Int32Array(COUNT);
  let state = 1;
  let total = 0;
  for (let round = 0; round < ROUNDS; round++) {
    for (let i = 0; i < COUNT; i++) values[i] = state = (state * 16807) % 2147483647;
    for (let last = COUNT - 1; last > 0; last--) {
      for (let i = 0; i < last; i++) {
        const left = values[i];
        const right = values[i + 1];
        if (left > right) {
          values[i] = right;
          values[i + 1] = left;
        }
      }
    }
    total += values[COUNT / 2];
  }
  return total;
}

console.log(String(main()));
