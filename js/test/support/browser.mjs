// Headless Chromium, and a server on loopback for it to visit.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { after } from "node:test";

import { chromium } from "playwright-core";

export async function launchChromium() {
  const executablePath = process.env.CHROMIUM;
  assert.ok(executablePath, "set CHROMIUM to the browser's path, or run make test-browser");
  const browser = await chromium.launch({
    executablePath,
    args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"],
  });
  after(() => browser.close());
  return browser;
}

/** @param {Record<string, {type: string, body: string | Buffer}>} files by path */
export async function serve(files) {
  /** @type {string[]} */
  const requests = [];
  const server = createServer(({ url = "" }, response) => {
    requests.push(url);
    const file = files[url];
    response.writeHead(file ? 200 : 404, { "content-type": file?.type ?? "text/plain" }).end(file?.body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  after(() => {
    server.closeAllConnections();
    server.close();
  });
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  return { url: `http://127.0.0.1:${port}/`, requests };
}
