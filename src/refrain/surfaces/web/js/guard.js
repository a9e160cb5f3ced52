// Gets ready to act: finds a point that really hits the element, and guards that input arrives nowhere else.

/** @typedef {{x: number, y: number}} Point */
/**
 * @typedef {object} Guard
 * @property {El | null} el The element that the input is for. It is null in a frame above the element's.
 * @property {string} handle
 * @property {"waiting" | "hit" | "blocked"} state
 * @property {boolean} keys Whether it guards keys, or else the pointer.
 * @property {string[]} arrived The types of the input's events so far.
 * @property {string} [sent] The type of the last event that the browser says it has delivered. A click may come in two parts.
 * @property {() => void} [wake] Tells `awaitInput` of either.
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
  guard.arrived.push(event.type);
  guard.wake?.();
  if (guard.state === "waiting") {
    memos = new Map();
    const path = /** @type {El[]} */ (event.composedPath());
    const onIt = !!el && (path.includes(el) || labelsOf(el).some((label) => path.includes(label)) || (!guard.keys && belongsTo(path[0], el)));
    // The pointer's arrival may have brought out a button at that very place.
    const parts = el && !guard.keys ? path.slice(0, Math.max(path.indexOf(el), 0)).filter(isElement) : [];
    guard.state = onIt && stillTheSame(el, guard.handle) && !parts.some((part) => actsByItself(part, el)) ? "hit" : "blocked";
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
  if (el.matches("iframe,frame")) return true; // its handle keeps no identity
  const then = JSON.parse(issued.get(handle)?.stamp ?? "{}"), now = identityOf(el);
  const sameWords = then.name === now.name || (!!wordsIn(el) && issued.get(handle)?.words === wordsIn(el));
  return sameWords && then.sections[0] === now.sections[0] && then.page.heading === now.page.heading && inTheSameRow(el, handle);
}

/** @param {El} el @param {string} handle */
function inTheSameRow(el, handle) {
  const then = JSON.parse(issued.get(handle)?.stamp || "{}");
  const steady = (/** @type {string} */ text) => !/\d+:\d\d|\bago\b|\d ?(%|s$)|前$/.test(text);
  /** @type {Cell[]} */ const cells = then.row_kind && then.row_kind !== "loose" ? then.cells : [];
  // A row may make a control of a cell as it gets the focus. Its words are then no cell, but they are still the row's.
  const row = rowOf(el)?.node;
  const listsOthers = (/** @type {El} */ part) => part.matches("select,[role=listbox],[role=menu]"); // it may name any record
  const isWritten = (/** @type {string} */ wanted) => !!row && piecesOf(row, listsOthers).some(({ text }) => text === wanted);
  const isThere = (/** @type {Cell} */ cell) => identityOf(el).cells.some(({ text }) => text === cell.text) || isWritten(cell.text);
  const isItsValue = (/** @type {Cell} */ cell) => cell.own && isDrawnSelect(el); // which goes as its list opens
  return cells.every((cell) => !steady(cell.text) || isItsValue(cell) || isThere(cell));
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
  return endHold() ? "held" : pressCounts ? "pressed" : state;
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

/** Whether the page has given this very element a click of its own. @param {El} el */
const takesClicks = (el) => listensTo(el, PRESSES) || el.hasAttribute("onclick")
  || (styleOf(el).cursor === "pointer" && styleOf(parentOf(el) ?? el).cursor !== "pointer");

/** Whether a part takes the clicks of the whole, and none of its own. @param {El} part @param {El} whole */
function standsFor(part, whole) {
  const area = (/** @type {El} */ el) => el.getBoundingClientRect().width * el.getBoundingClientRect().height;
  const saysAll = textOf(part) === textOf(whole) && (isControl(whole) || (!!textOf(part) && !takesClicks(whole)));
  // In a drawing, a shape's group is also as large as the badges and handles around it.
  if (saysAll || area(part) > (whole.localName === "g" ? 0.5 : 0.85) * area(whole)) return true;
  // Some tables listen on each cell, and not on the row.
  const cells = parentOf(part) === whole && roleOf(whole) === "row" && textOf(part) ? elementsIn(whole) : [];
  return cells.filter(takesClicks).length > Math.max(1, cells.length / 2);
}

/** Whether a web component puts all of its text into this control of its own. @param {El} control @param {El} host */
const isDrawnBy = (control, host) => control.getRootNode() === host.shadowRoot && !!textOf(host) && textOf(control) === textOf(host);

/** Whether a click on this part would set off something other than the whole. @param {El} part @param {El} whole */
function actsByItself(part, whole) {
  if (isDrawnSelect(whole) && removesAValue(part)) return true;
  if (roleOf(whole) === "combobox" || takesText(whole) || whole.localName === "select") return false;
  if (isControl(part)) return !isDrawnBy(part, whole);
  if (whole.matches("button,input") || dragged) return false;
  if (part.localName === "label" && part.control && part.control !== whole && !isControl(whole)) return true;
  return (isControl(whole) ? listensTo(part, "click") : takesClicks(part)) && !standsFor(part, whole);
}

/** A small picture may have a listener further up, which cannot be seen from here. @param {El} part */
function mayBeAnIcon(part) {
  const { width, height } = part.getBoundingClientRect();
  return (width <= 48 && height <= 48 && !/[\p{L}\p{N}]/u.test(textOf(part))) || part.matches("[tabindex='0'],[data-action],a");
}

const SHARES = [[0.5, 0.5], [0.2, 0.5], [0.8, 0.5], [0.5, 0.15], [0.5, 0.85], [0.04, 0.1], [0.96, 0.9], [0.35, 0.5], [0.65, 0.5], [0.04, 0.5]];

/** The points to try, those in the middle first. @param {El} face @returns {Generator<Point>} */
function* pointsOn(face) {
  const range = document.createRange();
  range.selectNodeContents(face);
  for (const box of [...face.getClientRects(), ...range.getClientRects()].slice(0, 6)) {
    const left = Math.max(box.left, 0), right = Math.min(box.right, innerWidth);
    const top = Math.max(box.top, 0), bottom = Math.min(box.bottom, innerHeight);
    if (right - left < 1 || bottom - top < 1) continue;
    for (const [across, down] of SHARES) yield { x: left + (right - left) * across, y: top + (bottom - top) * down };
  }
}

/**
 * A point of the element that nothing covers, or else what covers it. The middle of a row or a card may be a button of
 * its own, which is `inner`.
 * @param {El} el @returns {{point?: Point, cover?: El, inner?: El}}
 */
function hitTest(el, pressing = false) {
  const face = visiblePartOf(el);
  let cover, inner, lastResort;
  for (const point of pointsOn(face)) {
    const hit = elementAt(point.x, point.y);
    const line = ancestry(hit), depth = line.findIndex((node) => node === el || node === face || labelsOf(el).includes(node));
    if (dragged && dragged !== el && line.includes(dragged)) return { point };
    const parts = line.slice(0, Math.max(depth, 0));
    const acting = parts.find((part) => (pressing || isControl(part)) && actsByItself(part, el));
    if (depth < 0 && hit && belongsTo(hit, el)) lastResort ??= point;
    else if (depth < 0) cover ??= hit ?? undefined;
    else if (acting) inner ??= acting;
    else if (pressing && !dragged && !isControl(el) && parts.some((part) => mayBeAnIcon(part) && !standsFor(part, el))) lastResort ??= point;
    else if (pressing && isDrawnSelect(el) && parts.some((part) => isChip(part, face))) lastResort ??= point;
    else return { point };
  }
  return lastResort ? { point: lastResort } : { cover, inner };
}

/** Scrolls until the element can be hit, trying several places in the window to get out from under fixed bars. @param {El} el */
function reach(el, pressing = false) {
  let result = hitTest(el, pressing);
  const face = visiblePartOf(el);
  for (const block of /** @type {const} */ (["center", "end", "start"])) {
    if (result.point) return result;
    face.scrollIntoView({ block, inline: "center", behavior: "instant" });
    const next = hitTest(el, pressing);
    result = next.point || !result.cover ? next : result;
  }
  for (const share of [0.75, 0.25, 0.62, 0.38, 0.87, 0.13]) {
    if (result.point) return result;
    const box = face.getBoundingClientRect();
    scrollBy({ top: box.top + box.height / 2 - innerHeight * share, behavior: "instant" });
    if (hitTest(el, pressing).point) result = hitTest(el, pressing);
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

/** A select or a box has no read-only state of its own, so pages mark it or keep both pointer and Tab away. @param {El} el */
const readOnly = (el) => !!closest(el, "[inert],[role=radiogroup][aria-readonly=true]") || attribute(el, "aria-readonly") === "true"
  || (el.localName === "select" && (el.hasAttribute("readonly") || (styleOf(el).pointerEvents === "none" && styleOf(el).opacity !== "0" && el.offsetWidth > 2)));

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
  /** @type {ReturnType<typeof reach>} */
  const { point, cover, inner } = by === "keys" && focused() === el ? { point: { x: 0, y: 0 } } : reach(el, by === "pointer");
  if (!point && pointing && inner) return { obstacle: `the click would land on ${nameOf(inner) ? `"${nameOf(inner)}"` : `a <${inner.localName}>`} in it, which acts by itself` };
  // A field may lie under its own floating label or styled stand-in, but not under an overlay.
  if (!point && (pointing || (cover && overlayOf(cover) && overlayOf(cover) !== overlayOf(el)))) return covered(cover);
  if ((by === "script" || (by === "pointer" && checkedOf(el) !== null)) && readOnly(el)) return { obstacle: "it is read-only" };
  if (by === "text" || by === "keys") {
    const frameHasFocus = () => window === top || document.hasFocus();
    if (!frameHasFocus()) window.focus();
    if (focused() !== el || el === document.body) el.focus({ preventScroll: true });
    if (!holds(el, focused()) || !frameHasFocus()) return { obstacle: "it does not take the focus" };
    if (by === "text" && (el.readOnly || attribute(el, "aria-readonly") === "true")) return { obstacle: "it is read-only" };
  }
  if (by === "pointer") noteTicks(el);
  guard = by === "hover" || by === "script" ? null : { el, handle, state: "waiting", keys: !pointing, arrived: [], point: pointing ? point : undefined };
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
  guard = armed ? { el: null, handle, state: "waiting", keys: false, arrived: [] } : null;
  return { point: place() };
}
