// Reports each message that is sent over a WebSocket or a data channel, and those that come back after it. It runs in
// pages beside hook.js, and in workers. While the fence is on, a message waits until Refrain has let it through.

/** Gives a `JSON.stringify` that the page cannot change, nor its libraries by giving arrays a `toJSON`. */
function plainStringifier() {
  const { stringify } = JSON;
  /** @this {any} @param {string} key */
  function untouched(key) { return this[key]; }
  return (/** @type {unknown} */ value) => stringify(value, untouched);
}

/**
 * @param {(report: string) => Promise<boolean>} report tells Refrain, and gives whether the message may leave
 * @param {(url: string) => string} causeOf says what set off a message that is being sent now
 */
function watchSockets(report, causeOf) {
  const LONGEST = 100000; // characters of a message that are reported
  const MOST_REPLIES = 40;
  const scope = /** @type {any} */ (globalThis);
  const stringify = plainStringifier(), listen = EventTarget.prototype.addEventListener;
  /** @typedef {{id: string, replies: number, queue: Promise<unknown> | null}} Channel */
  /** @type {WeakMap<object, Channel>} */ const channels = new WeakMap();

  /** @param {any} data */
  function readable(data) {
    if (data instanceof Blob) return { text: "", binary: true };
    if (!(data instanceof ArrayBuffer || ArrayBuffer.isView(data))) return { text: String(data).slice(0, LONGEST).toWellFormed() };
    const bytes = ArrayBuffer.isView(data) ? new Uint8Array(data.buffer, data.byteOffset, data.byteLength) : new Uint8Array(data);
    return { text: new TextDecoder().decode(bytes.slice(0, LONGEST)), binary: true };
  }

  /** The page may reuse its buffer as soon as `send` returns. @param {any} data */
  const copyOf = (data) => (data instanceof ArrayBuffer ? data.slice(0)
    : ArrayBuffer.isView(data) ? data.buffer.slice(data.byteOffset, data.byteOffset + data.byteLength) : data);

  /** @param {object} fields */
  const tell = async (fields) => report(stringify(fields));

  /** @param {EventTarget} socket */
  function channelOf(socket) {
    const known = channels.get(socket);
    if (known) return known;
    /** @type {Channel} */ const channel = { id: Math.random().toString(36).slice(2), replies: 0, queue: null };
    channels.set(socket, channel);
    listen.call(socket, "message", (event) => {
      if (channel.replies++ < MOST_REPLIES) tell({ socket: channel.id, reply: true, ...readable(/** @type {MessageEvent} */ (event).data) }).catch(() => {});
    });
    return channel;
  }

  /** Keeps a channel's messages, and its closing, in order. @param {Channel} channel @param {() => unknown} work */
  function enqueue(channel, work) {
    const queue = (channel.queue = Promise.resolve(channel.queue).then(work).catch(() => {}).then(() => {
      if (channel.queue === queue) channel.queue = null;
    }));
  }

  for (const { prototype } of [scope.WebSocket, scope.RTCDataChannel].filter(Boolean)) {
    prototype.send = new Proxy(prototype.send, {
      apply(send, socket, args) {
        if (![1, "open"].includes(socket?.readyState) || !args.length) return Reflect.apply(send, socket, args);
        const channel = channelOf(socket), url = socket.url ?? `wss://${location.host}/${encodeURIComponent(socket.label)}`;
        const held = !!(scope[Symbol.for("refrain.holding")] || channel.queue);
        const allowed = tell({ socket: channel.id, url, cause: causeOf(url), held, ...readable(args[0]) }).catch(() => false);
        channel.replies = 0;
        if (!held) return Reflect.apply(send, socket, args);
        const data = copyOf(args[0]);
        enqueue(channel, async () => (await allowed) && Reflect.apply(send, socket, [data]));
      },
    });
    prototype.close = new Proxy(prototype.close, {
      apply(close, socket, args) {
        const channel = channels.get(socket);
        return channel?.queue ? enqueue(channel, () => Reflect.apply(close, socket, args)) : Reflect.apply(close, socket, args);
      },
    });
  }
}
