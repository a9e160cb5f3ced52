// Prepares a page for a screenshot: masks secrets, and finds where elements are.

/** @type {Set<WeakRef<El>>} */ const secretFields = new Set();
/** @type {[El, string | null][]} Each with its own style. */ let masked = [];

/** All that a picture could show as text. */
const allText = () => [shownText(null), ...everywhere("input,textarea").flatMap((el) => [el.value, attribute(el, "placeholder")])].join("\n");

/** @param {string[]} secrets as the page spells them */
function maskSecrets(secrets) {
  const bare = (/** @type {string | null} */ text) => (text ?? "").replace(/\s/g, "").toLowerCase();
  const wanted = secrets.map(bare);
  const has = (/** @type {string | null} */ text) => wanted.some((secret) => bare(text).includes(secret));
  const innermost = (/** @type {El} */ el) => has(el.textContent) && (
    [...el.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && has(node.textContent))
    || !elementsIn(el).some((child) => has(child.textContent)));
  const showing = wanted.length ? everywhere("*").filter((el) => innermost(el) || has(el.shadowRoot?.textContent ?? "")
    || (el.matches("input,textarea") && has(`${el.value} ${attribute(el, "placeholder")}`))) : [];
  for (const reference of secretFields) if (!reference.deref()) secretFields.delete(reference);
  const all = new Set([...showing, ...[...secretFields].flatMap((reference) => reference.deref() ?? [])]);
  masked = [...all].map((el) => [el, el.getAttribute("style")]);
  for (const el of all) {
    el.style.setProperty("-webkit-text-security", "disc", "important");
    if (el.matches("input[placeholder],textarea[placeholder],option") && !el.value) el.style.setProperty("opacity", "0", "important");
  }
}

function unmaskSecrets() {
  for (const [el, style] of masked) {
    el.style.cssText = style ?? "";
    if (style === null) el.removeAttribute("style");
  }
  masked = [];
}

/** An element's box, from the point at which it would be hit. @param {string} handle */
function boxAroundHitPoint(handle) {
  const el = /** @type {El} */ (nodeOf(handle));
  const box = visiblePartOf(el).getBoundingClientRect(), { point } = hitTest(el);
  return [point ? box.left - point.x : -box.width / 2, point ? box.top - point.y : -box.height / 2, box.width, box.height];
}

/** What is at a point, and that point within it, for when it is a frame. @param {number} x @param {number} y @param {string} verb */
function pointedAt(x, y, verb) {
  const hit = elementAt(x, y);
  if (!hit) return null;
  const el = hit.matches("iframe,frame,canvas") ? hit : intendedControl(hit, verb), box = el.getBoundingClientRect();
  const style = getComputedStyle(el), scale = box.width / el.offsetWidth || 1;
  return {
    facts: factsOf(el),
    x: (x - box.left) / scale - el.clientLeft - parseFloat(style.paddingLeft),
    y: (y - box.top) / scale - el.clientTop - parseFloat(style.paddingTop),
  };
}

/** The part of an element's box that is in the window, without scrolling. @param {string[]} own handles */
const boxesOf = (own) => own.map((handle) => {
  const el = nodeOf(handle), box = el && hitTest(el).point && visiblePartOf(el).getBoundingClientRect();
  return box ? [box.left, box.top, box.width, box.height] : null;
});
