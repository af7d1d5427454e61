// What matmul.mjs uses of Node, so that its types can be checked with no npm package.

declare module "node:fs" {
    function readFileSync(path: string): Uint8Array;
    function writeFileSync(path: string, data: ArrayBufferView): void;
}

declare module "node:perf_hooks" {
    const performance: { now(): number };
}

declare module "node:process" {
    const argv: string[];
    const stdout: { write(text: string): boolean };
}
