// Runs in the page's own world before its scripts, after sockets.js. It changes no behaviour. It notes which timers and requests a
// step set off, and which elements listen, and tells the isolated world when that asks with an event.
(() => {
  const installed = Symbol.for("refrain");
  if (installed in window) return;
  Object.defineProperty(window, installed, { value: true });

  /** @typedef {{kind: "input" | "repeat" | "other", step: number, depth: number, turn?: Turn, byInput?: true}} Cause */
  /** @typedef {{delay: number, since: number}} Turn A timer's delay, and when that began. */
  const INPUTS = `click dblclick contextmenu auxclick mousedown mouseup mouseover mousemove pointerdown pointerup
    pointerover keydown keyup keypress beforeinput input change submit focus blur dragstart drop dragend wheel scroll`.split(/\s+/);
  const TRACKED_EVENTS = /^(click|contextmenu|dragover|drop|dblclick|mousedown|mouseup|pointerdown|pointerup|input|change|keydown|keyup|submit|scroll|transitionend|animationend)$/;
  const MOTION_ENDS = ["transitionend", "animationend"];
  const listen = EventTarget.prototype.addEventListener;
  // An image or a form hides the document's member of its name, and a field its form's. The prototypes still have them.
  const parentOf = (/** @type {Node} */ node) => Reflect.get(Node.prototype, "parentNode", node);
  const baseAddress = () => Reflect.get(Node.prototype, "baseURI", document);
  const animations = () => Document.prototype.getAnimations.call(document);
  const dispatch = EventTarget.prototype.dispatchEvent.bind(window);
  const { timeOrigin } = performance;
  const elapsed = performance.now.bind(performance), now = () => timeOrigin + elapsed(); // later in a later document
  const stringify = plainStringifier();

  let step = 0;
  let waiting = { count: 0 };
  let sending = { count: 0 }; // this step's XMLHttpRequests that are under way
  let drawing = false; // the page has asked for the next frame
  let posts = 0; // messages through channels, which is how schedulers queue their work
  /** @type {Event | null} */ let input = null;
  /** @type {Cause | null} */ let running = null;
  /** @type {Map<unknown, Turn & {cause: Cause, setBy?: Turn}>} */ const timers = new Map();
  /** @type {Map<string, number>} How often a timer of each shape was set with no input behind it. */
  const shapes = new Map();
  /** @type {Map<string, string[]>} */ let calls = new Map();
  /** @type {WeakMap<object, Set<string>>} */ const heard = new WeakMap();

  let observing = false; // the page watches for elements that come into view
  /** @type {Map<unknown, {delay: number, since?: number}>} The turns of an interval that runs a string are not seen. */ const intervals = new Map();
  /** @type {Set<{path: string}>} The requests that are under way. */ const open = new Set();
  /** @type {{timers: Set<unknown>, polls: number[], paths: string[]}} What was under way before a table was scrolled, and so is not for its rows. */
  let standing = { timers: new Set(), polls: [], paths: [] };

  for (const type of INPUTS) listen.call(window, type, (event) => (input = event), { capture: true, passive: true });

  /** @type {WeakSet<Animation>} */ const animatedBefore = new WeakSet();
  /** @type {WeakMap<object, number>} The step that set each element in motion. */ const movedIn = new WeakMap();
  /** @type {Event | null} */ let motionEnd = null;
  for (const type of MOTION_ENDS) listen.call(window, type, (event) => (motionEnd = event), { capture: true, passive: true });

  /** @returns {Cause} */
  function cause() {
    const since = input?.eventPhase ? step : motionEnd?.eventPhase && movedIn.get(/** @type {object} */ (motionEnd.target));
    return since ? { kind: "input", step: since, depth: 0, byInput: true } : (running ?? { kind: "other", step, depth: 0 });
  }

  /** Keeps a cause for a callback, and for the promise reactions that follow it. @param {Cause} given */
  async function enter(given) {
    running = given;
    for (let turn = 0; turn < 8; turn++) await undefined;
    if (running === given) running = null;
  }

  /** @param {any} owner @param {string} name @param {(original: any, self: any, args: any[]) => any} apply */
  function wrap(owner, name, apply) {
    owner[name] = new Proxy(owner[name], { apply });
  }

  wrap(window, "setTimeout", (original, self, [callback, delay, ...rest]) => {
    if (typeof callback !== "function") return Reflect.apply(original, self, [callback, delay, ...rest]);
    const parent = cause();
    const turn = { delay: Number(delay) || 0, since: now() }, own = { ...parent, depth: parent.depth + 1, turn };
    if (parent.kind === "input" && parent.depth > 0 && Number(delay) > 100) {
      // A chain of longer timers is a poll that the input merely started.
      if (own.depth > 3) own.kind = "repeat";
    } else if (parent.kind === "other" && Number(delay) > 20) {
      const shape = `${delay} ${Function.prototype.toString.call(callback).slice(0, 200)}`;
      if (shapes.size > 500) shapes.clear();
      shapes.set(shape, (shapes.get(shape) ?? 0) + 1);
      if (Number(shapes.get(shape)) > 2) own.kind = "repeat";
    }
    if (own.depth > 40) own.kind = "repeat";
    /** @this {unknown} @param {unknown[]} args */
    function fire(...args) {
      timers.delete(id);
      enter(own);
      return Reflect.apply(callback, this, args);
    }
    const id = Reflect.apply(original, self, [fire, delay, ...rest]);
    timers.set(id, { ...turn, cause: own, setBy: parent.turn });
    return id;
  });
  wrap(window, "setInterval", (original, self, [callback, ...rest]) => {
    const timer = { delay: Number(rest[0]) || 0, since: typeof callback === "function" ? now() : undefined };
    /** @this {unknown} @param {unknown[]} args */
    function fire(...args) {
      enter({ kind: "repeat", step, depth: 0, turn: { delay: timer.delay, since: Number(timer.since) } });
      timer.since = now();
      return Reflect.apply(callback, this, args);
    }
    const id = Reflect.apply(original, self, [typeof callback === "function" ? fire : callback, ...rest]);
    intervals.set(id, timer);
    return id;
  });
  wrap(window, "requestAnimationFrame", (original, self, args) => {
    if (!drawing) {
      drawing = true;
      Reflect.apply(original, self, [() => (drawing = false)]);
    }
    return Reflect.apply(original, self, args);
  });
  if ("startViewTransition" in Document.prototype) {
    wrap(Document.prototype, "startViewTransition", (original, self, args) => {
      const transition = Reflect.apply(original, self, args);
      awaited(transition.updateCallbackDone.catch(() => {}));
      return transition;
    });
  }
  for (const name of ["clearTimeout", "clearInterval"]) {
    wrap(window, name, (original, self, args) => (timers.delete(args[0]), intervals.delete(args[0]), Reflect.apply(original, self, args)));
  }

  /** Notes what set a request off, and gives that. @param {unknown} method @param {unknown} url */
  function note(method, url) {
    const { kind, step: since } = cause();
    const current = since === step;
    const why = kind === "repeat" || !(current || since) ? "background" : !current ? "earlier" : kind === "input" ? "direct" : "indirect";
    const address = URL.parse?.(String(url), baseAddress());
    if (!address || !/^(http|ws)/.test(address.protocol) || calls.size > 500) return why;
    const key = `${String(method).toUpperCase()} ${address.origin}${address.pathname}${address.search}`;
    const whys = calls.get(key) ?? [];
    if (whys.length < 100) calls.set(key, [...whys, why]);
    return why;
  }

  watchSockets((report) => /** @type {any} */ (window).refrainReport(report), (url) => note("WS", url));
  wrap(Navigator.prototype, "sendBeacon", (original, self, args) => (note("POST", args[0]), Reflect.apply(original, self, args)));

  /** The browser gives Refrain an answer only once it has been read, which the page may never do. @param {Response} response */
  async function readThrough(response) {
    const reader = /event-stream/.test(response.headers.get("content-type") ?? "") ? null : response.clone().body?.getReader();
    const began = performance.now(); // an answer that streams on must end when the page stops reading it
    for (let size = 0, part; reader && !(part = await reader.read()).done; ) {
      if ((size += part.value.length) > 1e6 || performance.now() - began > 2000) return void reader.cancel();
    }
  }

  /** @param {Promise<unknown>} promise */
  function awaited(promise) {
    const own = waiting;
    own.count += 1;
    return promise.finally(() => (own.count -= 1));
  }

  /** Notes a request as under way, until the function that this gives is called. @param {unknown} url */
  function opened(url) {
    const request = { path: String(url).split("?")[0] };
    open.add(request);
    return () => void open.delete(request);
  }

  wrap(window, "fetch", (original, self, args) => {
    const [resource, init] = args;
    const request = resource instanceof Request ? resource : null;
    const method = init?.method ?? request?.method ?? "GET";
    const why = note(method, request?.url ?? resource);
    let answer = Reflect.apply(original, self, args);
    answer = answer.finally(opened(request?.url ?? resource));
    if (why !== "background" || !/^get$/i.test(method)) {
      answer = answer.then((/** @type {Response} */ response) => (readThrough(response).catch(() => {}), response));
    }
    return cause().kind === "input" ? awaited(answer) : answer;
  });
  // The browser reports a fetch as finished only once its body is read, which a page may never do.
  for (const name of ["json", "text", "blob", "arrayBuffer", "formData"]) {
    wrap(Response.prototype, name, (original, self, args) => awaited(Reflect.apply(original, self, args)));
  }
  wrap(XMLHttpRequest.prototype, "open", (original, self, args) => {
    note(args[0], args[1]);
    listen.call(self, "loadstart", () => listen.call(self, "loadend", opened(args[1]), { once: true }), { once: true });
    return Reflect.apply(original, self, args);
  });
  wrap(XMLHttpRequest.prototype, "send", (original, self, args) => {
    const own = sending, result = Reflect.apply(original, self, args);
    if (self.readyState !== XMLHttpRequest.DONE && cause().kind === "input") {
      own.count += 1;
      listen.call(self, "loadend", () => (own.count -= 1), { once: true });
    }
    return result;
  });
  wrap(EventTarget.prototype, "addEventListener", (original, self, args) => {
    const target = self ?? window;
    if (typeof args[0] === "string" && TRACKED_EVENTS.test(args[0]) && typeof target === "object") {
      heard.set(target, (heard.get(target) ?? new Set()).add(args[0]));
    }
    return Reflect.apply(original, self, args);
  });
  wrap(IntersectionObserver.prototype, "observe", (original, self, args) => ((observing = true), Reflect.apply(original, self, args)));
  wrap(MessagePort.prototype, "postMessage", (original, self, args) => ((posts += 1), Reflect.apply(original, self, args)));
  wrap(Element.prototype, "attachShadow", (original, self, args) => {
    dispatch(new Event("refrain:shadow"));
    return Reflect.apply(original, self, args);
  });

  /** @param {any} target @param {string[]} types */
  const listensTo = (target, types) => types.some((type) => typeof target[`on${type}`] === "function" || heard.get(target)?.has(type));

  /** Whether this step has set off a motion that will end, and whose end the page waits for. */
  function isMoving() {
    let moving = false;
    for (const animation of animations().slice(0, 100)) {
      const target = /** @type {KeyframeEffect | null} */ (animation.effect)?.target;
      if (!target || animatedBefore.has(animation) || animation.playState !== "running") continue;
      movedIn.set(target, step);
      let heard = !(animation instanceof CSSTransition || animation instanceof CSSAnimation) || listensTo(window, MOTION_ENDS);
      for (let /** @type {Node | null} */ node = target; node && !heard; node = parentOf(node)) heard = listensTo(node, MOTION_ENDS);
      moving ||= heard && Number(animation.effect?.getComputedTiming().endTime) <= 3000;
    }
    return moving;
  }

  // Answers by cancelling the event: does this element listen? With "+" first: it, or anything above it?
  listen.call(window, "refrain:hears", (event) => {
    event.stopImmediatePropagation();
    const [scope, ...types] = String(/** @type {CustomEvent} */ (event).detail).split(" ");
    const path = event.composedPath();
    if ((scope === "+" ? path : path.slice(0, 1)).some((target) => listensTo(target, types))) event.preventDefault();
  }, true);

  /** What the page has set off since a scan began, which may bring rows. A long chain of timers is a clock or a poll. */
  function scrollWork() {
    const since = [...timers].filter(([id, { delay, cause }]) => !standing.timers.has(id) && !standing.polls.includes(delay) && cause.depth <= 6);
    return {
      requests: [...open].filter(({ path }) => !standing.paths.includes(path)).length,
      timers: since.filter(([, { delay }]) => delay <= 3000).length + waiting.count,
      drawing,
      interval: Math.max(0, ...[...intervals.values()].map(({ delay }) => delay).filter((delay) => delay <= 500)) / 1000,
    };
  }

  /** Whether a timer that may pick up the edits has yet to have its turn. @param {number} editedAt @param {number[]} typingSteps */
  function isPickupDue(editedAt, typingSteps) {
    const pending = [...timers.values()].some(({ delay, since, cause, setBy }) => {
      const isOwn = typingSteps.includes(cause.step) && (cause.kind !== "repeat" || cause.byInput);
      // A debounce sets its timer again for the time that remains, and a poll may start one. A clock only repeats itself.
      const carriesOn = setBy && setBy.since <= editedAt && Math.abs(delay - setBy.delay) > (isOwn ? 0 : 50);
      return delay <= (isOwn ? 3000 : 1000) && (since <= editedAt || carriesOn);
    });
    return pending || [...intervals.values()].some(({ delay, since }) => delay <= 1000 && (since ?? now() - delay - 50) <= editedAt);
  }

  /** @param {string} detail */
  const reply = (detail) => void dispatch(new CustomEvent("refrain:answer", { detail }));

  listen.call(window, "refrain:ask", (event) => {
    event.stopImmediatePropagation();
    const question = /** @type {CustomEvent} */ (event).detail;
    if (question === "work") return reply(stringify(scrollWork()));
    if (question.startsWith("pickup ")) {
      const [, editedAt, ...typingSteps] = question.split(" ").map(Number);
      return reply(stringify(isPickupDue(editedAt, typingSteps)));
    }
    if (question === "scan") {
      const polls = [...timers.values()].filter(({ cause, delay }) => cause.kind === "repeat" && delay >= 500).map(({ delay }) => delay);
      standing = { timers: new Set(timers.keys()), polls, paths: [...open].map(({ path }) => path) };
      return reply(stringify({ observing }));
    }
    const pending = [...timers.values()].filter(({ cause }) => cause.kind !== "repeat");
    const detail = stringify({
      waiting: waiting.count,
      sending: sending.count,
      drawing,
      posts,
      moving: step > 0 && isMoving(),
      calls: [...calls],
      step,
      now: now(),
      may_pick_up: isPickupDue(Infinity, [step]),
      // [seconds, whose]: set off by this step, by the page's loading, or by something else.
      timers: pending.slice(0, 200).map(({ delay, cause }) => [
        delay / 1000,
        cause.step === 0 ? "load" : cause.step !== step ? "old" : cause.kind,
      ]),
    });
    if (question === "begin") {
      step += 1;
      for (const animation of animations()) animatedBefore.add(animation);
      calls = new Map();
      waiting = { count: 0 };
      sending = { count: 0 };
    }
    reply(detail);
  }, true);
})();
