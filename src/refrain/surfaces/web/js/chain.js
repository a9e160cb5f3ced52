// Follows a chain of selectors, such as `#shop >> role=group[name="Billing"] >> input`, which a target's `css` may be.

const QUOTED = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\\./gs;
const WORDED_LINK = /^(?:frame|role|text)=/;

/** Splits a selector at a sign, but not inside quotes. @param {string} selector @param {string} sign */
function splitAt(selector, sign) {
  let at = 0;
  return selector.replace(QUOTED, (quoted) => "_".repeat(quoted.length)).split(sign).map((part) => {
    const written = selector.slice(at, at + part.length);
    at += part.length + sign.length;
    return written.trim();
  });
}

/** What plain CSS matches anywhere, or else what the first of the chains between `||` leads to. @param {string} css @returns {El[]} */
function followed(css) {
  const chains = splitAt(css, "||").map((chain) => splitAt(chain, ">>"));
  if (chains.flat().length === 1 && !WORDED_LINK.test(chains[0][0])) return everywhere(css);
  for (const links of chains) {
    const frame = /^frame=(.*)/s.exec(links[0]);
    if (frame ? !isFrame(frame[1]) : window !== top) continue;
    /** @type {(El | null)[]} */ let found = [null];
    for (const link of links.slice(frame ? 1 : 0)) found = [...new Set(found.flatMap((scope) => linked(scope, link)))];
    if (found[0]) return /** @type {El[]} */ (found);
  }
  return [];
}

/** @param {string} quoted @returns {string} */
function unquoted(quoted) {
  try {
    if (quoted.startsWith('"')) return JSON.parse(quoted);
  } catch { /* reported below */ }
  throw new DOMException(`${quoted} is not a text in double quotes.`, "SyntaxError");
}

/** Whether this document is in the frame `*` (any), `"https://origin"`, or `2/1` (by position). @param {string} which */
function isFrame(which) {
  if (!/^\d+(\/\d+)*$/.test(which)) return which === "*" || unquoted(which) === location.origin;
  /** @type {Window} */ let frame = window;
  for (const position of which.split("/").reverse()) {
    if (frame === top) return false;
    const { parent } = frame, all = Array.from({ length: parent.length }, (_, index) => parent[index]);
    // A recorder may not count the frames of other sites, whose windows hide their prototype. None is listed in a shadow root.
    const counts = [all, all.filter((each) => Object.getPrototypeOf(each))];
    if (all.includes(frame) && !counts.some((frames) => frames[Number(position) - 1] === frame)) return false;
    frame = parent;
  }
  return true;
}

/** @param {El | null} scope the document, if null @param {string} link @returns {El[]} */
function linked(scope, link) {
  /** @param {string} css */
  const below = (css) => (scope ? [scope, ...roots().filter((root) => root instanceof ShadowRoot && holds(scope, /** @type {El} */ (root.host)))]
    .flatMap((root) => /** @type {El[]} */ ([...root.querySelectorAll(css)])) : everywhere(css));
  const all = () => (scope ? [scope, ...below("*")] : below("*"));
  const role = /^role=([a-z]+|\*)(?:\[name=(".*")\])?$/s.exec(link);
  if (role) return withRole(scope, all(), role[1], role[2] ? unquoted(role[2]) : "");
  if (link.startsWith("text=")) return withText(all(), unquoted(link.slice("text=".length)));
  if (scope && link.startsWith("says=")) {
    const wanted = collapseSpace(unquoted(link.slice("says=".length)));
    return [scope.innerText, scope.textContent].some((text) => collapseSpace(text) === wanted) ? [scope] : [];
  }
  const near = scope ? (scope.shadowRoot ?? scope).querySelectorAll(link) : document.querySelectorAll(link);
  return near.length ? /** @type {El[]} */ ([...near]) : below(link);
}

/** Browsers differ from aria.js in the spaces of a name, and case may be a matter of style. @param {string} text */
const unspaced = (text) => collapseSpace(text).normalize("NFKC").toUpperCase().replace(/ |[ :]+$/g, "");

/** Whether a browser gives it a name. Text alone gives none to a paragraph, a label or a box. @param {El} el */
const takesName = (el) => isControl(el) || NAMED_BY_CONTENT.has(roleOf(el))
  || el.matches("[aria-label],[aria-labelledby],[title],[alt],svg,fieldset,table,details,output,tr,[role=row]");

/** @param {El | null} scope @param {El[]} pool @param {string} role @param {string} name in which `*` is a count @returns {El[]} */
function withRole(scope, pool, role, name) {
  const fits = (/** @type {El} */ el) => (role === "*" ? takesName(el) : (roleOf(el) || (el.localName === "svg" ? "img" : "generic")) === role);
  const control = closest(scope, CONTROLS);
  const pressed = control && PRESS_ROLES.has(roleOf(control)) ? [control] : [];
  // To a person, the icon or the words in a button are the button.
  if (!name && /^(generic|img)$/.test(role) && pressed[0] === scope) return pressed;
  const found = [...pressed.filter((el) => name && el !== scope), ...pool].filter((el) => !NEVER_TEXT.has(el.localName) && fits(el));
  if (!name) return role === "*" ? found : found.filter((el) => el !== scope);
  const literal = (/** @type {string} */ text) => text.replace(/[$()+.?[\\\]^{|}]/g, "\\$&");
  const pieces = unspaced(name).replace("(*)", "*").split("*").map(literal);
  const wanted = new RegExp(`^${pieces.join(String.raw`(?:\(?\d{1,3}\+?\)?)?`)}$`);
  const says = (/** @type {El} */ el) => (roleOf(el) === "row" && nameOf(el) === "" ? textOf(el) : nameOf(el));
  return found.filter((el) => wanted.test(unspaced(says(el).replaceAll("*", ""))));
}

/** The innermost elements that say the text and no more. If it ends in `*`, they may say more after it. @param {El[]} pool @param {string} text */
function withText(pool, text) {
  const plain = (/** @type {string} */ words) => collapseSpace(words).toUpperCase();
  const wanted = plain(text.replace(/\*$/, ""));
  const says = (/** @type {El} */ el) => plain(el.matches("input,textarea") ? el.value : el.textContent ?? "");
  const shown = pool.filter((el) => !NEVER_TEXT.has(el.localName) && says(el).startsWith(wanted));
  const whole = shown.filter((el) => says(el) === wanted || (text.endsWith("*") && !/[\p{L}\p{N}]/u.test(says(el)[wanted.length])));
  const innermost = whole.filter((el) => !whole.some((other) => other !== el && holds(el, other)));
  return innermost.map((el) => intendedControl(el, "click"));
}
