// Chromium, and a server on localhost for its pages.

import { once } from "node:events";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { delimiter, extname, join } from "node:path";
import { after } from "node:test";
import { chromium, type Page } from "playwright-core";

/** A .wasm file gets no type, as on many servers. */
const TYPES: Record<string, string> = { ".html": "text/html", ".js": "text/javascript" };

/** Serves a folder until the tests end, and gives its address. */
export async function serve(folder: string): Promise<string> {
  const server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url ?? "/", "http://localhost");
    try {
      const bytes = await readFile(join(folder, pathname));
      response.writeHead(200, { "content-type": TYPES[extname(pathname)] ?? "application/octet-stream" }).end(bytes);
    } catch {
      response.writeHead(404).end();
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  server.unref();
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** A page of a browser that stays open until the tests end. */
export async function newPage(): Promise<Page> {
  const browser = await chromium.launch({ executablePath: findChromium() });
  after(() => browser.close());
  return browser.newPage();
}

function findChromium(): string {
  const folders = process.env.PATH?.split(delimiter) ?? [];
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const found = names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
  if (found === undefined) {
    throw new Error(`the tests need one of ${names.join(", ")} on PATH`);
  }
  return found;
}
