// Searches the whole page. A search of a big one takes long, so its answer is kept for as long as nothing changes.

const BIG = 2000; // elements
const CACHE_LIFETIME = 3000; // ms: a page may get round hook.js, which tells of new shadow roots
const BY_STATE = /:(?!(not|is)\(|(first|last|only|nth|nth-last)-child|modal)/; // such as :checked, which changes with no mutation

/** @type {{roots: (Document | ShadowRoot)[], found: Map<string, Map<unknown, any>>, until: number} | null} */ let kept = null;

const changes = new MutationObserver(forget);
addEventListener("refrain:shadow", forget, true);

function forget() {
  kept = null;
  changes.disconnect();
}

function validCache() {
  if (kept && (changes.takeRecords().length || performance.now() > kept.until)) forget();
  return kept;
}

/** The document and every open shadow root. @returns {(Document | ShadowRoot)[]} */
function roots() {
  return memo("roots", 0, () => {
    const known = validCache();
    if (known) return known.roots;
    /** @type {(Document | ShadowRoot)[]} */ const found = [document];
    let count = 0;
    for (const root of found) {
      const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT);
      for (let node; (node = /** @type {El | null} */ (walker.nextNode())); count++) if (node.shadowRoot) found.push(node.shadowRoot);
    }
    if (count > BIG && document.readyState === "complete" && askHook("notes")) {
      kept = { roots: found, found: new Map(), until: performance.now() + CACHE_LIFETIME };
      for (const root of found) changes.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
    }
    return found;
  });
}

/**
 * Like `memo`, for an answer that only the markup decides. On a big page it outlasts the call.
 * @template T @param {string} kind @param {unknown} key @param {() => T} compute @returns {T}
 */
const keep = (kind, key, compute) => memo(kind, key, () => memo(kind, key, compute, validCache()?.found ?? new Map()));

/**
 * The same for a function that is called for each of thousands of elements. Use what it gives within one call.
 * @template T @param {string} kind @param {(el: El) => T} compute @returns {(el: El) => T}
 */
function keepEach(kind, compute) {
  /** @type {Map<El, T>} */ const known = keep(kind, 0, () => new Map());
  return (el) => /** @type {T} */ ((known.has(el) ? known : known.set(el, compute(el))).get(el));
}

/** The elements in its parent, itself among them. Do not change the list. @param {Node} node */
const siblingsOf = (node) => keep("siblings", node.parentNode, () => elementsIn(node.parentNode));

/** @param {string} selector @returns {El[]} */
function everywhere(selector) {
  const all = roots(), big = validCache();
  const search = () => {
    const possible = withoutTheAbsent(selector);
    return possible ? all.flatMap((root) => /** @type {El[]} */ ([...root.querySelectorAll(possible)])) : [];
  };
  return !big || BY_STATE.test(selector) ? search() : memo("everywhere", selector, search, big.found).slice();
}

/**
 * A browser tries each part of a list of selectors on each element, but finds one tag or attribute at once. So on a big
 * page this leaves out the parts that begin with a tag or an attribute which is nowhere on it. It may leave "".
 * @param {string} selector
 */
function withoutTheAbsent(selector) {
  const big = validCache();
  if (!big || /\\|\/\*/.test(selector)) return selector;
  new DocumentFragment().querySelector(selector); // throws if any part is malformed
  const isThere = (/** @type {string} */ sign) => memo("isThere", sign, () => big.roots.some((root) => root.querySelector(sign)), big.found);
  const parts = [""];
  let depth = 0;
  for (const [piece] of selector.matchAll(/"[^"]*"|'[^']*'|[(),]|[^(),"']+/g)) {
    depth += Number(piece === "(") - Number(piece === ")");
    if (piece === "," && !depth) parts.push("");
    else parts[parts.length - 1] += piece;
  }
  if (parts.join() !== selector) return selector; // it ends inside a quote
  return parts.filter((part) => {
    const [, tag, name] = /^\s*(?:([a-z][a-z\d]*)(?![^[.:#\s>])|\[([a-z-]+)[\]=*~^$])/.exec(part) ?? [];
    return tag ? isThere(tag) : !name || isThere(`[${name}]`);
  }).join();
}

/** Like `within`, for a box of this page that may hold most of it. @param {El} box @param {string} selector @returns {El[]} */
function withinBig(box, selector) {
  return keep(selector, box, () => {
    const possible = withoutTheAbsent(selector);
    return possible ? within(box, possible) : [];
  });
}
