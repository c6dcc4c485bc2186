// Runs a WASI command once for each argument, which saves starting Node again after a trap.
//
//     node many_runs.mjs program.wasm arguments...
import { readFileSync, writeSync } from "node:fs";

// Node warns that its WASI is experimental, on the program's standard error.
process.removeAllListeners("warning");
const { WASI } = await import("node:wasi");

const [path, ...firsts] = process.argv.slice(2);
const module = new WebAssembly.Module(readFileSync(path));
for (const first of firsts) {
    const wasi = new WASI({ version: "preview1", args: [path, first] });
    const status = wasi.start(new WebAssembly.Instance(module, wasi.getImportObject()));
    writeSync(1, `status ${status}\n`);
}
