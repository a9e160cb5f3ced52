// Runs in a worker, after sockets.js. Refrain hears through a binding, and answers by calling `refrainAnswer`.

/** Gives whether it is in place. */
function watchWorker() {
  const scope = /** @type {any} */ (globalThis), report = scope.refrainReport;
  if (scope.refrainAnswer) return true;
  if (!scope.setInterval) return false; // a worker gets such things only as its own script is about to run
  /** @type {((allowed: boolean) => void)[]} */ const waiting = [];
  let repeating = false;

  scope.refrainAnswer = (/** @type {boolean} */ allowed) => waiting.shift()?.(allowed);
  scope.setInterval = new Proxy(scope.setInterval, {
    apply(original, self, [callback, ...rest]) {
      /** @this {unknown} @param {unknown[]} args */
      function fire(...args) {
        repeating = true;
        try {
          return Reflect.apply(callback, this, args);
        } finally {
          repeating = false;
        }
      }
      return Reflect.apply(original, self, [typeof callback === "function" ? fire : callback, ...rest]);
    },
  });
  watchSockets(
    (text) => new Promise((answer) => {
      report(text);
      if (JSON.parse(text).held) waiting.push(answer);
    }),
    () => (repeating ? "background" : "indirect"),
  );
  return true;
}
