// 1,000 calls, 100 at a time, to a function that answers after 10 ms.
const { setTimeout: after } = require("timers/promises");
const timePool = require("./pool.js");

timePool(1000, 100, (n) => after(10, 2 * n));
