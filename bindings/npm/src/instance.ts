// The host of one instance of the module. `wasm/src/host.rs` is the other side.

interface Exports {
  memory: WebAssembly.Memory;
  run(length: number): void;
}

/** Takes a question about an include, and gives the answer. Both are JSON. */
export type Answer = (question: string) => string;

const encoder = new TextEncoder();
const decoder = new TextDecoder();

/** It serves one request at a time. Once a request has thrown, its memory is in no known state. */
export class Instance {
  readonly #exports: Exports;
  /** The message that the module will receive next. */
  #outgoing: Uint8Array | undefined;
  #answer: Answer | undefined;
  #response: string | undefined;

  constructor(module: WebAssembly.Module) {
    const host = {
      receive: (address: number) => this.#write(address),
      include: (address: number, length: number) => this.#include(this.#read(address, length)),
      respond: (address: number, length: number) => {
        this.#response = this.#read(address, length);
      },
      fail: (address: number, length: number) => {
        throw new Error(`glslink has a bug: ${this.#read(address, length)}`);
      },
    };
    this.#exports = new WebAssembly.Instance(module, { host }).exports as unknown as Exports;
  }

  get memoryBytes(): number {
    return this.#exports.memory.buffer.byteLength;
  }

  run(request: string, answer: Answer | undefined): string {
    this.#answer = answer;
    this.#exports.run(this.#send(request));
    const response = expected(this.#response);
    this.#answer = undefined;
    this.#response = undefined;
    return response;
  }

  #include(question: string): number {
    const answer = expected(this.#answer);
    return this.#send(answer(question));
  }

  /** Keeps a message for the module to receive, and gives its length. */
  #send(message: string): number {
    this.#outgoing = encoder.encode(message);
    return this.#outgoing.length;
  }

  #write(address: number): void {
    const message = expected(this.#outgoing);
    this.#bytes(address, message.length).set(message);
    this.#outgoing = undefined;
  }

  #read(address: number, length: number): string {
    return decoder.decode(this.#bytes(address, length));
  }

  #bytes(address: number, length: number): Uint8Array {
    // An address above 2 GiB arrives as a negative number.
    return new Uint8Array(this.#exports.memory.buffer, address >>> 0, length);
  }
}

function expected<T>(value: T | undefined): T {
  if (value === undefined) {
    throw new Error("glslink.wasm does not belong to this release of the package");
  }
  return value;
}
