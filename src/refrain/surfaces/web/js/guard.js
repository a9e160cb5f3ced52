// Gets ready to act: finds a point that really hits the element, and guards that input arrives nowhere else.

/** @typedef {{x: number, y: number}} Point */
/**
 * @typedef {object} Guard
 * @property {El | null} el The element that the input is for. It is null in a frame above the element's.
 * @property {string} handle
 * @property {"waiting" | "hit" | "blocked"} state
 * @property {boolean} keys Whether it guards keys, or else the pointer.
 * @property {Point} [point] Where the pointer is to press.
 * @property {boolean} [checksRow] Whether the row is to be checked again at the release.
 * @property {boolean} [coveredByFrame]
 * @property {boolean} [pressCounts] Whether the click was stopped after a press that must not be repeated.
 * @property {Press} [press] The first press, until its release.
 */
/** @typedef {{on: El, handled: boolean, unheard: boolean, toggles: boolean}} Press */
/** @type {Guard | null} */
let guard = null;
/** @type {El | null} What is being dragged, which may cover the place where it is to go. */
let dragged = null;

/** @param {string | null} handle */
const setDragged = (handle) => void (dragged = handle ? nodeOf(handle) : null);

/** @param {Event} event */
function checkInput(event) {
  if (!guard || !event.isTrusted || guard.keys !== /^(key|beforeinput)/.test(event.type)) return;
  const { el } = guard;
  if (guard.state === "waiting") {
    memos = new Map();
    const path = /** @type {El[]} */ (event.composedPath());
    const onIt = !!el && (path.includes(el) || labelsOf(el).some((label) => path.includes(label)));
    guard.state = onIt && stillTheSame(el, guard.handle) ? "hit" : "blocked";
    if (el && guard.state === "hit" && event.type === "pointerdown") {
      guard.press = followPress(path.includes(el) ? el : path[0], /** @type {PointerEvent} */ (event));
    }
  } else if (event.type === "pointerup") {
    memos = new Map();
    if (guard.checksRow && el?.isConnected && !inTheSameRow(el, guard.handle)) guard.state = "blocked";
    if (guard.press && releaseMissed(guard.press, /** @type {PointerEvent} */ (event))) guard.state = "blocked";
    guard.pressCounts ||= guard.state === "blocked" && (guard.press?.handled || guard.press?.toggles);
    guard.checksRow = false;
    guard.press = undefined;
  }
  if (guard.state === "hit" && event.type === "contextmenu") {
    guard.press = undefined; // the right click has arrived, wherever its release lands
    afterListeners(event, () => event.preventDefault()); // no step could close the browser's own menu
  }
  if (guard.state === "blocked") {
    event.preventDefault();
    event.stopImmediatePropagation();
  }
}
for (const type of `${PRESSES} contextmenu auxclick keydown keypress keyup beforeinput`.split(" ")) addEventListener(type, checkInput, true);

/** Runs `then` once the page's own listeners have had an event that is in its capture phase. @param {Event} event @param {() => void} then */
function afterListeners(event, then) {
  const done = new AbortController();
  for (const node of event.composedPath()) {
    node.addEventListener(event.type, (seen) => {
      if (seen === event && !event.cancelBubble && node !== window) return;
      done.abort();
      if (seen === event) then();
    }, { signal: done.signal });
  }
}

/** @param {El} el @param {{clientX: number, clientY: number}} pointer */
const liesUnder = (el, { clientX: x, clientY: y }) =>
  [...el.getClientRects()].some((box) => x >= box.left - 1 && x <= box.right + 1 && y >= box.top - 1 && y <= box.bottom + 1);

/**
 * Notes whether the page acts on the press itself, by moving the element or sending a request. Such a press has been
 * delivered wherever its release lands, and must not be repeated.
 * @param {El} on @param {PointerEvent} event @returns {Press}
 */
function followPress(on, event) {
  const unheard = PRESS_ROLES.has(roleOf(on)) && !!askHook("notes") && !listensTo(on, "pointerdown mousedown", true);
  // Lists add to their selection at a press with a modifier, and a second one would take the item out again.
  const toggles = event.ctrlKey || event.metaKey || event.shiftKey || event.altKey;
  const press = { on, handled: false, unheard, toggles };
  const effects = () => JSON.stringify([liesUnder(on, event), moving(on), askHook("notes")?.calls]);
  const compareAround = (/** @type {Event} */ each) => {
    const before = effects(), handledBefore = press.handled;
    press.handled = true; // it stays so if a listener stops the event before ours
    afterListeners(each, () => (press.handled = handledBefore || effects() !== before));
  };
  compareAround(event);
  addEventListener("mousedown", (each) => guard?.press === press && compareAround(each), { capture: true, once: true });
  return press;
}

/** Whether the element has left the pointer since the press, so that it gets no click. @param {Press} press @param {PointerEvent} release */
function releaseMissed({ on, handled, unheard }, release) {
  if (handled || release.composedPath().includes(on)) return false;
  // If anything listens to the press, it may be what has covered or removed the element, as with a list of suggestions.
  return unheard || (on.isConnected && visible(on) && !liesUnder(on, release));
}

// A press moves the focus, at which a page may put another record into the row. What the press itself did comes before.
for (const type of ["change", "blur"]) {
  addEventListener(type, () => {
    if (guard?.state !== "hit" || guard.keys || !guard.el) return;
    memos = new Map();
    guard.checksRow ??= inTheSameRow(guard.el, guard.handle);
  }, true);
}

/** Whether it still stands for what Python chose. Hovering may add to a row, but nothing may go. @param {El} el @param {string} handle */
function stillTheSame(el, handle) {
  const then = JSON.parse(issued.get(handle)?.stamp ?? "{}"), now = identityOf(el);
  const sameWords = then.name === now.name || (!!wordsIn(el) && issued.get(handle)?.words === wordsIn(el));
  return sameWords && then.sections[0] === now.sections[0] && then.page.heading === now.page.heading && inTheSameRow(el, handle);
}

/** @param {El} el @param {string} handle */
function inTheSameRow(el, handle) {
  const then = JSON.parse(issued.get(handle)?.stamp ?? "{}");
  const steady = (/** @type {string} */ text) => !/\d+:\d\d|\bago\b|\d ?(%|s$)|前$/.test(text);
  /** @type {Cell[]} */ const cells = then.row_kind && then.row_kind !== "loose" ? then.cells : [];
  // A row may make a control of a cell as it gets the focus. Its words are then no cell, but they are still the row's.
  const row = rowOf(el)?.node;
  const listsOthers = (/** @type {El} */ part) => part.matches("select,[role=listbox],[role=menu]"); // it may name any record
  const isWritten = (/** @type {string} */ wanted) => !!row && piecesOf(row, listsOthers).some(({ text }) => text === wanted);
  const isThere = (/** @type {Cell} */ cell) => identityOf(el).cells.some(({ text }) => text === cell.text) || isWritten(cell.text);
  return cells.every((cell) => !steady(cell.text) || isThere(cell));
}

/** A frame that has come in front of the element takes the press, and no event of it arrives here. @param {Guard} guard */
function wentIntoFrame({ el, point, coveredByFrame }) {
  const front = point && elementAt(point.x, point.y);
  return !!coveredByFrame || (!!el && !!front && isOtherFrame(front, el));
}

/** @param {El} front @param {El} el */
const isOtherFrame = (front, el) => front.matches("iframe,frame,object,embed") && !holds(el, front);

// The frame may be gone again by the time of `disarm`, but the press has moved the focus into it.
addEventListener("blur", (event) => {
  const front = event.target === window && focused();
  if (guard?.point && guard.el && front && isOtherFrame(front, guard.el)) guard.coveredByFrame = true;
}, true);

/** Ends the guard and says what it saw. */
function disarm() {
  const state = guard?.state === "waiting" && wentIntoFrame(guard) ? "blocked" : (guard?.state ?? "none");
  const pressCounts = guard?.pressCounts;
  guard = null;
  return pressCounts ? "pressed" : state;
}

/** Has the guard swallow the rest of a click. */
const cancelInput = () => void (guard && (guard.state = "blocked"));

/** @param {El} el */
function moving(el) {
  const line = new Set(ancestry(el));
  return roots().some((root) => root.getAnimations().some((animation) => {
    const effect = /** @type {KeyframeEffect} */ (animation.effect);
    if (animation.playState !== "running" || !line.has(/** @type {El} */ (effect.target)) || effect.pseudoElement) return false;
    const moves = (/** @type {string} */ property) => /transform|translate|scale|margin|left|right|top|bottom|width|height|inset/i.test(property) && !/color/i.test(property);
    return effect.getComputedTiming().endTime !== Infinity && effect.getKeyframes().some((frame) => Object.keys(frame).some(moves));
  }));
}

/** A point of the element that nothing covers, or else what covers it. @param {El} el @returns {{point?: Point, cover?: El}} */
function hitTest(el) {
  const face = visiblePartOf(el);
  const range = document.createRange();
  range.selectNodeContents(face);
  let cover;
  for (const box of [...face.getClientRects(), ...range.getClientRects()].slice(0, 6)) {
    const left = Math.max(box.left, 0), right = Math.min(box.right, innerWidth);
    const top = Math.max(box.top, 0), bottom = Math.min(box.bottom, innerHeight);
    if (right - left < 1 || bottom - top < 1) continue;
    for (const [across, down] of [[0.5, 0.5], [0.2, 0.5], [0.8, 0.5], [0.5, 0.15], [0.5, 0.85], [0.04, 0.1], [0.96, 0.9]]) {
      const point = { x: left + (right - left) * across, y: top + (bottom - top) * down };
      const hit = elementAt(point.x, point.y);
      const line = ancestry(hit), depth = line.findIndex((node) => node === el || node === face || labelsOf(el).includes(node));
      // The middle of a row or a card may be a button of its own.
      if (dragged && dragged !== el && line.includes(dragged)) return { point };
      if (depth >= 0 && !line.slice(0, depth).some((node) => node !== el && isControl(node) && roleOf(el) !== "combobox")) return { point };
      cover ??= hit ?? undefined;
    }
  }
  return { cover };
}

/** Scrolls until the element can be hit, trying several places in the window to get out from under fixed bars. @param {El} el */
function reach(el) {
  let result = hitTest(el);
  const face = visiblePartOf(el);
  for (const block of /** @type {const} */ (["center", "end", "start"])) {
    if (result.point) return result;
    face.scrollIntoView({ block, inline: "center", behavior: "instant" });
    const next = hitTest(el);
    result = next.point || !result.cover ? next : result;
  }
  for (const share of [0.75, 0.25, 0.62, 0.38, 0.87, 0.13]) {
    if (result.point) return result;
    const box = face.getBoundingClientRect();
    scrollBy({ top: box.top + box.height / 2 - innerHeight * share, behavior: "instant" });
    if (hitTest(el).point) result = hitTest(el);
  }
  return result;
}

/** @param {El | undefined} cover */
function covered(cover) {
  if (!cover) return { obstacle: "it cannot be scrolled into view" };
  const box = overlayOf(cover) ?? cover;
  const says = titleOf(box) || textOf(box, undefined, 120);
  return { obstacle: `it is covered by ${says ? `"${says}"` : `<${box.localName}>`}`, covered: true };
}

/**
 * Checks that the element can take this kind of input, and arms the guard.
 * @param {string} handle @param {"pointer" | "hover" | "keys" | "text" | "script"} by
 */
function prepare(handle, by) {
  const el = nodeOf(handle);
  if (!el || !stillTheSame(el, handle)) return { obstacle: "it changed as it was about to be used", changed: true };
  if (by !== "hover" && disabled(el)) return { obstacle: "it is disabled" };
  if (el.type === "file" && by === "script") return { many: el.multiple };
  if (!visible(visiblePartOf(el))) return { obstacle: "it is hidden" };
  if (by === "text" && !takesText(el)) return { obstacle: "it takes no text", final: true };
  const pointing = by === "pointer" || by === "hover";
  if (pointing && moving(el)) return { obstacle: "it is still moving" };
  const { point, cover } = by === "keys" && focused() === el ? { point: { x: 0, y: 0 }, cover: undefined } : reach(el);
  // A field may lie under its own floating label or styled stand-in, but not under an overlay.
  if (!point && (pointing || (cover && overlayOf(cover) && overlayOf(cover) !== overlayOf(el)))) return covered(cover);
  if (by === "text" || by === "keys") {
    const frameHasFocus = () => window === top || document.hasFocus();
    if (!frameHasFocus()) window.focus();
    if (focused() !== el || el === document.body) el.focus({ preventScroll: true });
    if (!holds(el, focused()) || !frameHasFocus()) return { obstacle: "it does not take the focus" };
    if (by === "text" && (el.readOnly || attribute(el, "aria-readonly") === "true")) return { obstacle: "it is read-only" };
  }
  guard = by === "hover" || by === "script" ? null : { el, handle, state: "waiting", keys: !pointing, point: pointing ? point : undefined };
  return { point, checked: checkedOf(el), empty: !valueOf(el) };
}

/** Turns a point in a frame into one in this document. Input that lands here instead is swallowed. @param {string} handle @param {Point} inner */
function pointInParent(handle, inner, armed = true) {
  const owner = nodeOf(handle);
  if (!owner) return { obstacle: "its frame is gone", changed: true };
  if (moving(owner)) return { obstacle: "its frame is still moving" };
  const place = () => {
    const box = owner.getBoundingClientRect(), style = getComputedStyle(owner), scale = box.width / owner.offsetWidth || 1;
    return {
      x: box.left + (owner.clientLeft + parseFloat(style.paddingLeft) + inner.x) * scale,
      y: box.top + (owner.clientTop + parseFloat(style.paddingTop) + inner.y) * scale,
    };
  };
  const hit = () => elementAt(place().x, place().y);
  if (hit() !== owner) owner.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
  if (hit() !== owner) scrollBy({ top: place().y - innerHeight / 2, behavior: "instant" });
  if (hit() !== owner) return covered(hit() ?? undefined);
  guard = armed ? { el: null, handle, state: "waiting", keys: false } : null;
  return { point: place() };
}
