// Notes the messages that the page has shown and the changes that it has made since a step began.

const MESSAGE_CLASS = /(^|[\s_-])(errors?(list|note|msg)?|invalid|danger|alert|warning|success|notice|notify|notification|messages?(list)?|msg|toast|snackbar|flash|feedback|status)($|[\s_-])/i;
const LIVE = "[role=alert],[role=status],[aria-live=polite],[aria-live=assertive],output";
const MESSAGE_WORDS = /error|invalid|danger|alert|warning|success|noti|message|msg|toast|snackbar|flash|feedback|status/i;
const MESSAGE = `${LIVE},${MESSAGE_WORDS.source.split("|").map((word) => `[class*=${word} i],[id*=${word} i]`)}`;

/** @typedef {{text: string, tone: string, live: boolean, in_form: boolean, in_row: boolean, fresh?: boolean, gone?: boolean}} Message */

let mutations = 0;
let lastMutation = 0;
/** @type {Set<El>} */ let touched = new Set();
/** @type {Map<El, string>} */ let messagesBefore = new Map();
/** @type {Map<string, Message>} */ let messagesSince = new Map();
/** @type {string[]} */ let invalid = [];
let submitted = false;
let began = false;

/** @param {El} el */
function isMessage(el) {
  if (el.matches("html,body,form,table,tr,td,th,input,select,textarea,button,a,label:not([class*=error])")) return false;
  const marked = el.matches("[role=alert],[role=status],[aria-live],output") || MESSAGE_CLASS.test(`${attribute(el, "class")} ${attribute(el, "id")}`.replace(/([a-z])([A-Z])/g, "$1-$2"));
  const wraps = () => /error|invalid/i.test(attribute(el, "class")) && hasOwnText(el); // an error that holds its field
  return marked && (el.textContent ?? "").length < 4000 && (!el.querySelector("input:not([type=hidden]),select,textarea,table") || wraps())
    && visible(el) && !!textOf(el, isControl);
}

/** @param {El} el @returns {Message} */
function messageOf(el) {
  const marks = [el, parentOf(el)].map((node) => (node ? `${attribute(node, "class")} ${attribute(node, "id")}` : ""));
  const toned = (/** @type {string} */ mark) => (/error|invalid|danger|fail/i.test(mark) ? "error" : /success/i.test(mark) ? "success" : "");
  const form = closest(el, "form");
  const beside = parentOf(el)?.querySelector("[aria-invalid=true]");
  return {
    text: textOf(el, (part) => part.matches("button,[role=button],label:has(input)"), 500),
    tone: toned(marks[0]) || toned(marks[1]) || (beside ? "error" : closest(el, "[role=alert]") ? "alert" : ""),
    live: !!closest(el, "[role=status],[role=alert],[aria-live],[class*=toast i],[class*=snackbar i],[class*=flash i]"),
    in_form: !!form || !!beside,
    in_row: !form && !!closest(el, `${TABLE_ROW},article`),
  };
}

/** The messages that show, leaving out boxes that only gather other messages. @param {El[]} pool @returns {Map<El, Message>} */
function messagesAmong(pool) {
  const boxes = pool.slice(0, 1000).filter(isMessage);
  const whole = boxes.filter((el) => hasOwnText(el) || !boxes.some((other) => other !== el && el.contains(other) && textOf(other)));
  const outermost = whole.filter((el) => !whole.some((other) => other !== el && other.contains(el)));
  return new Map(outermost.map((el) => /** @type {[El, Message]} */ ([el, messageOf(el)])).filter(([, { text }]) => text).slice(0, 60));
}

// The same elements as MESSAGE selects, found several times faster.
const messagesNow = () => messagesAmong(everywhere("[class],[id],[role],[aria-live],output")
  .filter((el) => MESSAGE_WORDS.test(`${attribute(el, "class")} ${attribute(el, "id")}`) || el.matches(LIVE)));

const observer = new MutationObserver((records) => {
  mutations += 1;
  lastMutation = performance.now();
  memos = new Map();
  /** @type {Set<El>} */ const suspects = new Set();
  for (const record of records.slice(0, 500)) {
    const holder = isElement(record.target) ? record.target : parentOf(record.target);
    const added = [...record.addedNodes].filter(isElement);
    for (const el of added.length ? added : holder ? [holder] : []) {
      if (touched.size < 2000) touched.add(el);
      if (record.type === "attributes" || !began) continue;
      for (const box of [closest(el, MESSAGE), ...(added.length ? within(el, MESSAGE).slice(0, 20) : [])]) if (box) suspects.add(box);
    }
  }
  // A toast may be gone again before anyone asks.
  for (const [el, message] of messagesAmong([...suspects].filter((el) => el.isConnected))) {
    if (messagesSince.size < 60) messagesSince.set(message.text, message);
    if (messagesBefore.get(el) === message.text && message.tone !== "error") messagesBefore.delete(el); // said again
  }
});

/** @type {WeakSet<object>} */ const observed = new WeakSet();
function observeRoots() {
  for (const root of roots().filter((root) => !observed.has(root))) {
    observed.add(root);
    observer.observe(root, { subtree: true, childList: true, characterData: true, attributeFilter: ["class", "style", "hidden", "open", "disabled", "aria-hidden", "aria-expanded"] });
    root.addEventListener("submit", () => (submitted = true), true);
    root.addEventListener("invalid", (event) => {
      const el = /** @type {El} */ (event.target);
      // A page that only asks whether a field is valid fires this too; a blocked submit moves the focus there.
      setTimeout(() => {
        if (focused() === el && !submitted && guard?.el !== el || (guard?.keys && el.form && !submitted)) {
          invalid.push(`${nameOf(el) || nearOf(el)[0] || el.name || "A field"}: ${el.validationMessage}`.replace("::", ":"));
        }
      });
    }, true);
  }
}

/** A step begins: from here on, what the page does is the step's doing. Gives the hook's notes up to now. */
function begin() {
  observeRoots();
  messagesBefore = new Map([...messagesNow()].map(([el, { text }]) => [el, text]));
  [messagesSince, touched, invalid, submitted, began] = [new Map(), new Set(), [], false, true];
  return { hook: askHook("begin"), messages: [...messagesBefore.values()], url: location.href };
}

/** Gives the page's status. With `barrier`, it first waits for the reaction to the last input. @param {boolean} barrier */
async function pageStatus(barrier) {
  if (barrier) await awaitReaction(false);
  return currentStatus();
}

function currentStatus() {
  memos = new Map();
  observeRoots();
  const showing = [...messagesNow()].map(([el, message]) => ({ ...message, fresh: messagesBefore.get(el) !== message.text }));
  const passed = [...messagesSince.values()].filter(({ text }) => !showing.some((message) => message.text === text));
  return {
    document: DOCUMENT_ID,
    began,
    state: document.readyState,
    cached: performance.getEntriesByType("navigation").some((entry) => /** @type {PerformanceResourceTiming} */ (entry).transferSize === 0),
    age: performance.now() / 1000,
    calm: (performance.now() - lastMutation) / 1000,
    spinning: everywhere("[aria-busy=true]").some(visible),
    hook: askHook("notes"),
    page: pageFacts(),
    messages: [...passed.map((message) => ({ ...message, fresh: true, gone: true })), ...showing],
    forms: everywhere("form").slice(0, 30).filter(visible).map(formSignature),
    changed: touched.size > 0,
    invalid,
    submitted,
  };
}

/** All that the page shows as text, a line for each block. @param {string | null} handle only this element's */
function shownText(handle) {
  const el = handle ? nodeOf(handle) : null;
  if (handle) return el ? readText(el) : null;
  const hosted = roots().slice(1).map((root) => /** @type {El} */ (/** @type {ShadowRoot} */ (root).host)).filter(rendered);
  const buttons = everywhere("input[type=submit],input[type=button]").filter(visible).map((button) => button.value);
  return [document.body?.innerText ?? "", ...hosted.map((host) => textOf(host, undefined, 100000)), ...buttons].join("\n");
}

/** @param {El} el @returns {string} */
function readText(el) {
  if (el.matches("input,textarea,select")) return valueOf(el);
  const drawnElsewhere = el.shadowRoot || el.querySelector("slot") || within(el, "*").some((part) => part.shadowRoot);
  // As written, not as styled: text-transform would change the case of a reference.
  if (drawnElsewhere || styleOf(el).textTransform !== "none" || !(el instanceof HTMLElement)) return textOf(el, undefined, 1000000);
  return el.innerText.trim();
}
