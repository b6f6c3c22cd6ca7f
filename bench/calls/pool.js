// Calls work(0) to work(count - 1), `width` at a time, and prints the results' sum and the time.
module.exports = async function timePool(count, width, work) {
  const started = performance.now();
  const results = new Array(count);
  let next = 0;
  async function worker() {
    while (next < count) {
      const n = next++;
      results[n] = await work(n);
    }
  }
  await Promise.all(Array.from({ length: width }, worker));
  const result = results.reduce((sum, n) => sum + n, 0);
  console.log(JSON.stringify({ result, seconds: (performance.now() - started) / 1000 }));
};
