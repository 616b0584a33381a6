// The entry for Node. It is built as CommonJS, so that `import` and `require` share one instance and one InputError.

import { readFileSync } from "node:fs";
import { join } from "node:path";

import { loadSync } from "./module";

export { check, evaluate, explain } from "./api";
export { InputError } from "./error";

loadSync(readFileSync(join(__dirname, "statewarden.wasm")));

/** Lets code that is shared with browsers run unchanged. */
export function init(): Promise<void> {
  return Promise.resolve();
}
