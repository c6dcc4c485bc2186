// Runs a WASI command under Node, with the current folder and the root open to it.
//
//     node run.mjs program.wasm arguments...
import { readFileSync } from "node:fs";
import { setFlagsFromString } from "node:v8";

// Node 20 can abort in a fast call of WASI once memory has grown by tens of megabytes.
setFlagsFromString("--no-turbo-fast-api-calls");

// Node warns that its WASI is experimental, on the program's standard error.
process.removeAllListeners("warning");
const { WASI } = await import("node:wasi");

const args = process.argv.slice(2);
const preopens = { ".": ".", "/": "/" };
const wasi = new WASI({ version: "preview1", args, env: process.env, preopens });
const module = new WebAssembly.Module(readFileSync(args[0]));
process.exitCode = wasi.start(new WebAssembly.Instance(module, wasi.getImportObject()));
