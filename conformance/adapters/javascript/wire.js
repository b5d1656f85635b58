/** JSON-RPC 2.0 in both directions on stdin and stdout, one message a line. */

import { Console } from "node:console";

const PARSE_ERROR = -32700;
const METHOD_NOT_FOUND = -32601;
const INTERNAL_ERROR = -32603;

/** The other side answered a request with an error. */
export class RpcError extends Error {
  /** @param {{code: number, message: string}} error */
  constructor({ code, message }) {
    super(message);
    this.code = code;
  }
}

/** @typedef {(method: string, params: object) => Promise<any>} Request Rejects with an RpcError. */
/** @typedef {(params: any, request: Request) => object | Promise<object>} Handler */

/**
 * Answers requests until stdin ends, then exits the process. From this call on, `console` writes to stderr.
 * A handler may have any number of its own requests outstanding.
 *
 * @param {Record<string, Handler>} handlers by method
 */
export function serve(handlers) {
  globalThis.console = new Console(process.stderr);
  const outstanding = new Map();
  let lastId = 0;
  let answering = 0;
  let inputEnded = false;

  function request(method, params) {
    return new Promise((resolve, reject) => {
      const id = ++lastId;
      send({ id, method, params });
      outstanding.set(id, { resolve, reject });
      exitIfDone();
    });
  }

  async function answer({ id, method, params }) {
    if (!Object.hasOwn(handlers, method)) {
      send({ id, error: { code: METHOD_NOT_FOUND, message: `no such method: ${method}` } });
      return;
    }
    answering++;
    try {
      send({ id, result: await handlers[method](params, request) });
    } catch (error) {
      console.error(error);
      send({ id, error: { code: INTERNAL_ERROR, message: String(error) } });
    }
    answering--;
    exitIfDone();
  }

  function settle({ id, result, error }) {
    const waiter = outstanding.get(id);
    outstanding.delete(id);
    if (!waiter) console.error(`an answer to no request: id ${id}`);
    else if (error) waiter.reject(new RpcError(error));
    else waiter.resolve(result);
  }

  function receive(line) {
    const message = parseObject(line);
    if (!message) send({ id: null, error: { code: PARSE_ERROR, message: "the line is not a JSON object" } });
    else if (typeof message.method === "string") answer(message);
    else settle(message);
  }

  /** Once stdin has ended, a handler that waits for an answer will never finish. */
  function exitIfDone() {
    if (inputEnded && (answering === 0 || outstanding.size > 0)) {
      process.stdout.write("", () => process.exit(0));
    }
  }

  onEachLine(process.stdin, receive);
  process.stdin.on("end", () => {
    inputEnded = true;
    exitIfDone();
  });
}

function send(message) {
  process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
}

function parseObject(line) {
  try {
    const value = JSON.parse(line);
    return typeof value === "object" && !Array.isArray(value) ? value : null;
  } catch {
    return null;
  }
}

/** Unlike `node:readline`, this ends a line at LF alone. */
function onEachLine(stream, listener) {
  let unfinished = "";
  stream.setEncoding("utf8").on("data", (chunk) => {
    const lines = chunk.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop();
    for (const line of lines) listener(line);
  });
}
