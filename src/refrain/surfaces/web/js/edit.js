// Makes the changes that real input cannot make, and scrolls.

const SET_BY_SCRIPT = /^(date|time|datetime-local|month|week|color|range)$/;

/** @param {El} el */
function fireInputEvents(el) {
  el.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  el.dispatchEvent(new Event("change", { bubbles: true }));
}

/**
 * Selects a field's content so that typing replaces it, or puts the caret at its end. Fields that have no text to
 * select are set outright. Says what is left to do.
 * @param {string} handle @param {string} text @param {boolean} replace @param {boolean} secret
 */
async function startTyping(handle, text, replace, secret) {
  const el = /** @type {El} */ (nodeOf(handle));
  if (!typed.has(el)) firstValues.set(el, valueOf(el));
  typed.set(el, text);
  noteTypedIn(el, secret ? "" : text);
  if (secret) secretFields.add(new WeakRef(el));
  if (el.localName === "input" && SET_BY_SCRIPT.test(el.type)) {
    const probe = /** @type {El} */ (el.cloneNode());
    probe.value = text;
    if (text && !probe.value) return "malformed";
    el.value = text;
    fireInputEvents(el);
    return "set";
  }
  if (editingHost(el)) {
    getSelection()?.selectAllChildren(el);
    if (!replace) getSelection()?.collapseToEnd();
    await nextTask(); // editors learn of the selection by an event
  } else {
    el.select();
    if (!replace) getSelection()?.collapseToEnd();
  }
  return "type";
}

/** @param {string} handle @param {string} text @param {boolean} replace @param {boolean} secret */
async function prepareText(handle, text, replace, secret) {
  const editor = await prepareEditor(handle, text, secret);
  if (editor) return editor;
  const ready = await prepareInput(handle, "text");
  if ("obstacle" in ready) return ready;
  memos = new Map();
  if (guard?.el) guard.handle = handleOf(guard.el); // a picker may rename its field as that gets the focus
  return { ...ready, way: await startTyping(handle, text, replace, secret) };
}

/** Whether a person could pick this option of a native select. @param {HTMLOptionElement} option */
function offered(option) {
  const line = ancestry(/** @type {El} */ (option)), hides = (/** @type {El} */ el) => el.hidden || styleOf(el).display === "none" || styleOf(el).visibility !== "visible";
  return !option.matches(":disabled,[aria-disabled=true]") && !line.slice(0, line.findIndex((el) => el.localName === "select")).some(hides);
}

/** Picks options of a native select by their labels, or failing that their values. @param {string} handle @param {string[]} labels */
function choose(handle, labels, byValue = false) {
  const el = /** @type {El} */ (nodeOf(handle));
  /** @type {HTMLOptionElement[]} */ const options = [...el.options];
  const plain = (/** @type {string} */ text) => collapseSpace(text).toLowerCase();
  const uncounted = (/** @type {string} */ text) => plain(text).replace(/ ?[(（]\d{1,3}[)）]$/, "");
  if (labels.length > 1 && !el.multiple) return { obstacle: "it takes one option only", final: true };
  const picked = [];
  for (const label of labels) {
    const tiers = [options.filter((option) => collapseSpace(option.label) === collapseSpace(label)),
      options.filter((option) => plain(option.label) === plain(label)), options.filter((option) => option.value === label),
      options.filter((option) => uncounted(label) !== plain(label) && uncounted(option.label) === uncounted(label))];
    const fits = byValue ? options.filter((option) => option.value === label) : tiers.find((tier) => tier.length) ?? [];
    if (!fits.length) {
      const known = options.filter(offered).map((option) => `${byValue ? `"${option.value}" for ` : ""}"${collapseSpace(option.label)}"`);
      return { obstacle: `it has no option ${byValue ? "with the value " : ""}"${label}" (it has ${known.slice(0, 12).join(", ") || "none"}${known.length > 12 ? ", …" : ""})`, code: "NOT_FOUND" };
    }
    // A hidden option that is chosen already can be left so. A disabled one would not be sent with its form.
    const open = fits.some(offered) ? fits.filter(offered) : fits.filter((option) => option.selected && !(option.value && option.matches(":disabled")));
    if (!open.length) return { obstacle: `its option "${label}" is ${fits[0].matches(":disabled") ? "disabled" : "hidden"}` };
    if (new Set(open.map((option) => option.value)).size > 1) return { obstacle: `it has ${open.length} options "${label}"`, code: "AMBIGUOUS_TARGET" };
    picked.push(open[0]);
  }
  el.focus({ preventScroll: true });
  for (const option of options) option.selected = picked.includes(option);
  fireInputEvents(el);
  return { chosen: picked.map((option) => collapseSpace(option.label)) };
}

/** @param {El} el */
const scrolls = (el) => el.scrollHeight > el.clientHeight + 4 && el.clientHeight > 20
  && (el === document.scrollingElement || /auto|scroll/.test(styleOf(el).overflowY));

/** @returns {El[]} the largest first */
const scrollers = () => everywhere("*").filter((el) => scrolls(el) && !el.matches("textarea,select"))
  .sort((a, b) => b.clientHeight * b.clientWidth - a.clientHeight * a.clientWidth);

/** @param {string | null} handle @param {string} direction @param {number} pixels */
async function scrollAs(handle, direction, pixels) {
  const el = handle ? nodeOf(handle) : null;
  if (el && !direction) el.scrollIntoView({ block: "center", behavior: "instant" });
  else {
    const sideways = /left|right/.test(direction);
    const fits = (/** @type {El} */ box) => (sideways ? box.scrollWidth > box.clientWidth + 4 && styleOf(box).overflowX !== "visible" : scrolls(box));
    const box = (el ? (ancestry(el).find(fits) ?? within(el, "*").find(fits)) : scrollers()[0]) ?? /** @type {El} */ (document.scrollingElement);
    if (!box) return; // a frameset, or a document with no root
    const far = /top|bottom/.test(direction) ? box.scrollHeight : pixels || (sideways ? box.clientWidth : box.clientHeight) * 0.8;
    box.scrollBy({ [sideways ? "left" : "top"]: /up|top|left/.test(direction) ? -far : far, behavior: "instant" });
    // Where a box stands may matter to the page later, though nothing shows it now.
    if (el || listensTo(box, "scroll", true)) touched.add(box);
  }
  await nextFrame();
}

/** @type {{box: El, start: number, drawn: boolean, idle: number, fresh: boolean}[] | null} */ let search = null;

/**
 * Scrolls on through lists that draw only what shows, until `text` has newly appeared or a moment has passed.
 * Says whether there is more to look through.
 * @param {string} text
 */
async function scrollOn(text) {
  search ??= scrollers().slice(0, 5).map((box) => ({ box, start: box.scrollTop, drawn: false, idle: 0, fresh: true }));
  const until = performance.now() + 300, key = lettersAndDigits(text);
  // `textContent` is quicker, but leaves out what is in slots and shadow roots.
  const wordsOf = (/** @type {El} */ box) => lettersAndDigits(roots().length > 1 ? textOf(box, undefined, Infinity) : box.textContent ?? "");
  // An empty box is a scroll bar of its own, for the rows beside it.
  const hasKey = (/** @type {El} */ box) => (wordsOf(box) || wordsOf(parentOf(box) ?? box)).includes(key);
  while (search.length) {
    const each = search[0], { box } = each, before = box.scrollTop, count = mutations;
    // A box that drew nothing new in three screens is an ordinary one, though it may load more at its end.
    const top = each.fresh && before > 0 ? 0 : !each.drawn && each.idle >= 3 ? box.scrollHeight : before + box.clientHeight * 0.9;
    each.fresh = false;
    box.scrollTo({ top, behavior: "instant" });
    if (Math.abs(box.scrollTop - before) < 1) {
      box.scrollTo({ top: each.start, behavior: "instant" });
      search.shift();
      continue;
    }
    await nextFrame();
    await nextTask();
    if (mutations > count) each.drawn = true;
    else each.idle += 1;
    const atEnd = box.scrollTop + box.clientHeight >= box.scrollHeight - 2;
    if (atEnd || performance.now() > until || (mutations > count && hasKey(box))) return true;
  }
  search = null;
  return false;
}

const endSearch = () => void (search = null);
