// The naive product in JavaScript. ../foreign.rs says how it is run.

import { readFileSync, writeFileSync } from "node:fs";
import { performance } from "node:perf_hooks";
import { argv, stdout } from "node:process";

/**
 * @param {Float32Array} a
 * @param {Float32Array} b
 * @param {Float32Array} c
 * @param {number} n
 * @param {number} rows
 * @param {number} cols
 */
function multiply(a, b, c, n, rows, cols) {
    for (let row = 0; row < rows; row++) {
        for (let col = 0; col < cols; col++) {
            let sum = 0;
            for (let i = 0; i < n; i++) {
                sum += a[row * n + i] * b[i * n + col];
            }
            c[row * cols + col] = sum;
        }
    }
}

/**
 * @param {string} path
 * @param {number} count
 */
function read(path, count) {
    const bytes = readFileSync(path);
    return new Float32Array(bytes.buffer, bytes.byteOffset, count);
}

const [n, rows, cols] = argv.slice(2).map(Number);
const [a, b] = [read("a.f32", rows * n), read("b.f32", n * n)];
const c = new Float32Array(rows * cols);

const start = performance.now();
multiply(a, b, c, n, rows, cols);
stdout.write(`${(performance.now() - start) / 1000}\n`);

writeFileSync("c.f32", c);
