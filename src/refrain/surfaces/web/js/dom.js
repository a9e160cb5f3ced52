// The files beside this one, hook.js aside, are joined into one function that runs in an isolated world.
// This one walks the page as it is drawn: through open shadow roots and slots.

/** @typedef {HTMLElement & Record<string, any>} El */

/** @type {Map<string, Map<unknown, any>>} Answers that hold for the length of one call. */
let memos = new Map();

/** @template T @param {string} kind @param {unknown} key @param {() => T} compute @returns {T} */
function memo(kind, key, compute, tables = memos) {
  let table = tables.get(kind);
  if (!table) tables.set(kind, (table = new Map()));
  if (!table.has(key)) table.set(key, compute());
  return table.get(key);
}

/** @param {string | null | undefined} text */
const collapseSpace = (text) => (text ?? "").replace(/[\u200b\u00ad\ue000-\uf8ff]/g, "").replace(/\s+/g, " ").trim();

/** Letters and digits alone. Only for ruling candidates out cheaply: Python makes the decisions. @param {string} text */
const lettersAndDigits = (text) => (/^[\0-~]*$/.test(text) ? text.toLowerCase().replace(/[^a-z0-9]+/g, "")
  : text.normalize("NFKC").toUpperCase().toLowerCase().replace(/[^\p{L}\p{N}]/gu, "").replace(/ς/g, "σ"));

/** @param {Node} node @returns {node is El} */
const isElement = (node) => node.nodeType === Node.ELEMENT_NODE;

/** A form's fields shadow its properties, so these go through the prototype. @param {El} el @param {string} name */
const attribute = (el, name) => Element.prototype.getAttribute.call(el, name) ?? "";

/** @param {El} el */
const styleOf = (el) => memo("style", el, () => getComputedStyle(el));

/** @param {Node} node @returns {El | null} */
function parentOf(node) {
  const parent = /** @type {any} */ (node).assignedSlot ?? node.parentNode;
  return parent instanceof ShadowRoot ? /** @type {El} */ (parent.host) : parent && isElement(parent) ? parent : null;
}

/** @param {El} el @returns {Iterable<Node>} */
function childrenOf(el) {
  if (el.shadowRoot) return nodesIn(el.shadowRoot);
  const assigned = el instanceof HTMLSlotElement ? el.assignedNodes() : [];
  return assigned.length ? assigned : nodesIn(el);
}

/** This is several times faster than going through `childNodes`. @param {Node | null} parent */
function nodesIn(parent) {
  /** @type {Node[]} */ const nodes = [];
  for (let node = parent?.firstChild; node; node = node.nextSibling) nodes.push(node);
  return nodes;
}

/** Not `children`, which a form's field of that name would shadow. @param {Node | null} parent */
const elementsIn = (parent) => nodesIn(parent).filter(isElement);

/** The element and all above it. @param {El | null} el */
function ancestry(el) {
  const line = [];
  for (; el; el = parentOf(el)) line.push(el);
  return line;
}

/** @param {El | null} el @param {string} selector */
function closest(el, selector) {
  if (el?.isConnected && memos.get("roots")?.get(0)?.length === 1) return /** @type {El | null} */ (Element.prototype.closest.call(el, selector));
  while (el && !el.matches(selector)) el = parentOf(el);
  return el;
}

/** @param {El} outer @param {El | null} inner */
const holds = (outer, inner) => ancestry(inner).includes(outer);

/** @param {El} el @param {string} selector @returns {El[]} */
const within = (el, selector) => /** @type {El[]} */ ([...el.querySelectorAll(selector), ...(el.shadowRoot?.querySelectorAll(selector) ?? [])]);

const NEVER_TEXT = new Set(["script", "style", "noscript", "template", "head", "title", "datalist"]);

/** Whether it is laid out and not made invisible. It may still have no size. @param {El} el @returns {boolean} */
function rendered(el) {
  if (el.checkVisibility({ visibilityProperty: true })) return true;
  const parent = parentOf(el);
  return !!parent && !NEVER_TEXT.has(el.localName) && styleOf(el).display === "contents" && rendered(parent);
}

/** Widgets keep these in a box of no size, and draw something else for them. */
const KEPT_OUT_OF_SIGHT = "input,select,textarea,[contenteditable],[role=listbox],[role=option]";

/** @param {El} el @returns {boolean} */
function isShutAway(el) {
  const parent = parentOf(el);
  return !!parent && memo("shut away", parent, () => isShut(parent) || isShutAway(parent));
}

/** @param {El} el @returns {boolean} */
function visible(el) {
  if (el.localName === "option") return !!closest(el, "select") && visible(/** @type {El} */ (closest(el, "select")));
  if (!rendered(el) || (isShutAway(el) && !el.matches(KEPT_OUT_OF_SIGHT))) return false;
  const box = el.getBoundingClientRect();
  if (box.width > 0 && box.height > 0) return true;
  const parent = parentOf(el), isCutOff = !!parent && styleOf(parent).overflow === "hidden" && !(parent.offsetWidth && parent.offsetHeight) && !floats(el);
  const spills = styleOf(el).overflow === "visible" && !isCutOff;
  return spills && [...childrenOf(el)].some((child) => (isElement(child) ? visible(child) : !!child.nodeValue?.trim()));
}

/** @param {El} el @returns {El[]} */
function labelsOf(el) {
  // `el.labels` searches the whole document for each field.
  const byControl = memo("labels", el.getRootNode(), () => {
    const map = new Map();
    for (const label of /** @type {Document} */ (el.getRootNode()).querySelectorAll("label")) {
      map.set(label.control, [...(map.get(label.control) ?? []), label]);
    }
    return map;
  });
  return byControl.get(el) ?? [];
}

/** @param {El} el */
const inline = (el) => el.localName !== "br" && /^(inline|contents|ruby)$/.test(styleOf(el).display);

/**
 * The text that a person sees in an element, on one line.
 * @param {El} root @param {(el: El) => boolean} [skip] @param {number} [limit]
 */
function textOf(root, skip, limit = 2000) {
  let text = "";
  const shown = rendered(root);
  /** @param {El} el */
  const walk = (el) => {
    for (const child of childrenOf(el)) {
      if (text.length > limit * 4) return;
      if (child.nodeType === Node.TEXT_NODE) text += child.nodeValue?.replace(/\s+/g, " ");
      if (!isElement(child) || NEVER_TEXT.has(child.localName) || (shown && (!rendered(child) || isShut(child)))) continue;
      const gap = inline(child) && !skip?.(child) ? "" : " ";
      text += gap;
      if (!skip?.(child) && !/^(select|textarea)$/.test(child.localName)) walk(child);
      text += gap;
    }
  };
  walk(root);
  return collapseSpace(text).slice(0, limit);
}

/** @param {El} el */
const hasOwnText = (el) => [...childrenOf(el)].some((node) => node.nodeType === Node.TEXT_NODE && node.nodeValue?.trim());

/** @returns {El | null} */
function focused() {
  let el = /** @type {El | null} */ (document.activeElement);
  while (el?.shadowRoot?.activeElement) el = /** @type {El} */ (el.shadowRoot.activeElement);
  return el;
}

/** @param {number} x @param {number} y @returns {El | null} */
function elementAt(x, y) {
  let el = document.elementFromPoint(x, y);
  for (let inner; (inner = el?.shadowRoot?.elementFromPoint(x, y)) && inner !== el; ) el = inner;
  return /** @type {El | null} */ (el);
}

/** In a frame that is sandboxed without scripts no timer ever fires, and there is nothing to wait for. */
const SCRIPTS_DISABLED = matchMedia("(scripting: none)").matches;

/** Lets the page's queued tasks run. */
const nextTask = () => new Promise((done) => (SCRIPTS_DISABLED ? done(0) : setTimeout(done)));

/** Lets the page draw, or gives up where it does not: hidden frames get no animation frames. */
const nextFrame = () => new Promise((done) => {
  if (SCRIPTS_DISABLED) return done(0);
  requestAnimationFrame(done);
  setTimeout(done, window === top && !document.hidden ? 250 : 60);
});

const PRESSES = "click dblclick mousedown mouseup pointerdown pointerup";
const EDITS = "input change keydown keyup";

/** Asks hook.js whether the element listens, or with `orAbove` any above it. @param {El} el @param {string} types */
function listensTo(el, types, orAbove = false) {
  const detail = `${orAbove ? "+" : "-"} ${types}`;
  return !el.dispatchEvent(new CustomEvent("refrain:hears", { detail, cancelable: true, composed: true }));
}

/** Asks hook.js for its notes; null on a page that was loaded without it. @param {string} question @returns {any} */
function askHook(question) {
  let answer = null;
  const take = (/** @type {any} */ event) => (answer = JSON.parse(event.detail));
  addEventListener("refrain:answer", take, true);
  dispatchEvent(new CustomEvent("refrain:ask", { detail: question }));
  removeEventListener("refrain:answer", take, true);
  return answer;
}
