// The entry for browsers and bundlers. Its declarations are the package's types.

import { load } from "./module";

export { check, evaluate, explain } from "./api";
export { InputError } from "./error";
export type * from "./types";

/**
 * Loads the rules. Await it once before any other call. In Node they are loaded on import, and this
 * does nothing.
 *
 * @param wasm `statewarden.wasm` as a URL, a Response, bytes or a compiled module. The default is to fetch the file
 * beside this one.
 */
export function init(wasm?: string | object): Promise<void> {
  return load(wasm ?? new URL("./statewarden.wasm", import.meta.url));
}
