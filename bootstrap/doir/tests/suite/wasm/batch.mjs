// Runs each of the commands `0.wasm`, `1.wasm`, ... and leaves `N.out` and `N.status` beside it.
import { closeSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { WASI } from "node:wasi";

for (let number = 0; number < Number(process.argv[2]); number++) {
  const stdout = openSync(`${number}.out`, "w");
  const wasi = new WASI({ version: "preview1", args: ["program"], stdout });
  let status;
  try {
    const module = new WebAssembly.Module(readFileSync(`${number}.wasm`));
    status = wasi.start(new WebAssembly.Instance(module, wasi.getImportObject()));
  } catch (error) {
    status = error;
  }
  writeFileSync(`${number}.status`, `${status}`);
  closeSync(stdout);
}
