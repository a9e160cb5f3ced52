// Searches the whole page. A search of a big one takes long, so its answer is kept for as long as nothing changes.

const BIG = 2000; // elements
const CACHE_LIFETIME = 3000; // ms: a page may get round hook.js, which tells of new shadow roots
const BY_STATE = /:(?!not\(|(first|last|only|nth|nth-last)-child|modal)/; // such as :checked, which changes with no mutation

/** @type {{roots: (Document | ShadowRoot)[], found: Map<string, El[]>, until: number} | null} */ let kept = null;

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
      for (const root of found) changes.observe(root, { subtree: true, childList: true, attributes: true });
    }
    return found;
  });
}

/** @param {string} selector @returns {El[]} */
function everywhere(selector) {
  const all = roots();
  const found = validCache()?.found.get(selector) ?? all.flatMap((root) => /** @type {El[]} */ ([...root.querySelectorAll(selector)]));
  if (!kept || BY_STATE.test(selector)) return found;
  kept.found.set(selector, found);
  return found.slice();
}
