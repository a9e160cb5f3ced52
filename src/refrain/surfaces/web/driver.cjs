// Loaded into Playwright's driver before it. When that starts a browser, this turns a feature off, and opens the
// lane: a second way into the browser's pipe, for the calls of every step. lane.py is its other end.
"use strict";
const childProcess = require("node:child_process");
const { Socket } = require("node:net");
const { PassThrough } = require("node:stream");

const UNWANTED_FEATURE = "RenderDocument"; // it builds a new frame and compositor for each page of a site
const OUR_REPLY = /^\{"id":1\d{9},/;
const GREETING = /^\{"id":\d+,"error":\{[^}]*'Refrain\.session'/;
const END = Buffer.from([0]);

const descriptor = process.env.REFRAIN_LANE;
delete process.env.REFRAIN_LANE;
let lane = descriptor ? new Socket({ fd: Number(descriptor) }).on("error", () => {}).unref() : null;

/** Calls back with each whole message. @param {any} stream @param {(message: Buffer) => void} take */
function onMessages(stream, take) {
  /** @type {Buffer[]} */ let parts = [];
  stream.on("data", (/** @type {Buffer} */ chunk) => {
    let start = 0;
    for (let end; (end = chunk.indexOf(0, start)) >= 0; start = end + 1, parts = []) {
      take(Buffer.concat([...parts, chunk.subarray(start, end + 1)]));
    }
    if (start < chunk.length) parts.push(chunk.subarray(start));
  });
}

/** @param {any} browser @param {any} lane */
function tap(browser, lane) {
  const [, , , toBrowser, fromBrowser] = browser.stdio;
  const toPlaywright = (browser.stdio[4] = new PassThrough());
  const tell = (/** @type {object} */ message) => toPlaywright.write(`${JSON.stringify(message)}\0`);
  let [markSession, marks, unmarked] = ["", 0, false];

  onMessages(lane, (message) => toBrowser.write(message));
  onMessages(fromBrowser, (message) => {
    const head = message.toString("latin1", 0, 100);
    if (OUR_REPLY.test(head)) {
      // A reply must not overtake the events before it: it names a mark that follows them through Playwright.
      if (unmarked) tell({ method: "Refrain.mark", params: { mark: ++marks }, sessionId: markSession });
      unmarked = false;
      lane.write(Buffer.concat([Buffer.from(`${marks} `), message]));
    } else if (GREETING.test(head)) {
      // Playwright does not tell a session's id. The browser's refusal of this unknown method does.
      const { id, sessionId } = JSON.parse(message.toString("utf8", 0, message.length - END.length));
      markSession ||= sessionId;
      tell({ id, result: { sessionId }, sessionId });
    } else {
      unmarked = true;
      toPlaywright.write(message);
    }
  });
  fromBrowser.on("error", () => {}).on("close", () => (toPlaywright.end(), lane.end()));
}

const spawn = childProcess.spawn;
childProcess.spawn = (/** @type {string} */ program, /** @type {unknown} */ args, /** @type {unknown[]} */ ...rest) => {
  if (!(Array.isArray(args) && args.includes("--remote-debugging-pipe"))) return spawn(program, args, ...rest);
  // Of two such switches Chromium heeds only the last, so ours must join Playwright's.
  const joined = args.map((arg) => (arg.startsWith("--disable-features=") ? `${arg},${UNWANTED_FEATURE}` : arg));
  const browser = spawn(program, joined, ...rest);
  if (lane && browser.pid) tap(browser, lane);
  lane = null;
  return browser;
};
