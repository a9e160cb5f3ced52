// Issues handles, and collects the facts about an element that targeting/element.py describes.

const DOCUMENT_ID = Math.random().toString(36).slice(2, 10);

/** @type {Map<string, {node: WeakRef<El>, stamp: string, words: string}>} */ const issued = new Map();
/** @type {WeakMap<El, string>} */ const handles = new WeakMap();
let handleCount = 0;

/** What an element stands for. A node that a page recycles for another record changes this. @param {El} el */
function identityOf(el) {
  return memo("identity", el, () => ({
    role: roleOf(el),
    name: nameOf(el),
    cells: cellsOf(el),
    row_kind: rowOf(el)?.kind,
    sections: sectionsOf(el),
    page: { heading: pageFacts().heading },
  }));
}

/** @param {El} el */
const stampOf = (el) => JSON.stringify(identityOf(el));

/** All that is written in it, shown or not: hovering may change which part shows. @param {El} el */
const wordsIn = (el) => collapseSpace(el.textContent).slice(0, 200);

/** A handle names a node together with what it stood for. @param {El} el */
function handleOf(el) {
  const stamp = el.matches("iframe,frame") ? "" : stampOf(el);
  let handle = handles.get(el);
  if (!handle || issued.get(handle)?.stamp !== stamp) {
    handle = `${DOCUMENT_ID}:${++handleCount}`;
    if (handleCount % 5000 === 0) for (const [old, { node }] of issued) if (!node.deref()) issued.delete(old);
    handles.set(el, handle);
    issued.set(handle, { node: new WeakRef(el), stamp, words: wordsIn(el) });
  }
  return handle;
}

/** @param {string} handle @returns {El | null} */
function nodeOf(handle) {
  const el = issued.get(handle)?.node.deref();
  return el?.isConnected ? el : null;
}

/** @param {El} el */
function pathOf(el) {
  return ancestry(el).reverse().slice(2).map((node) => {
    const index = keep("index", node.parentNode, () => {
      const counts = new Map();
      return new Map(siblingsOf(node).map((child) =>
        [child, counts.set(child.localName, (counts.get(child.localName) ?? 0) + 1).get(child.localName)]));
    }).get(node);
    return index > 1 ? `${node.localName}[${index}]` : node.localName;
  }).join("/");
}

/** Selectors that find it alone, the most lasting first and its bare position last. @param {El} el */
function selectorsOf(el) {
  const tag = el.localName;
  const byAttribute = (/** @type {string} */ name) => attribute(el, name) && `${tag}[${name}="${attribute(el, name).replace(/["\\]/g, "\\$&")}"]`;
  const own = (/** @type {El} */ node) => [attribute(node, "id") && `#${CSS.escape(attribute(node, "id"))}`,
    ...[...node.classList].map((name) => `${node.localName}.${CSS.escape(name)}`)].filter(Boolean);
  const anchors = ancestry(el).slice(1, 4).flatMap(own);
  // A class that other kinds of element have too is one of layout, and says less of a link than its kind of file does.
  const ending = tag === "a" && /^[^?#]*\/[^/?#]+(\.(?!s?html?$|php$|aspx?$|jsp$|cgi$|do$)[a-z][a-z\d]{1,3})$/i.exec(attribute(el, "href"))?.[1];
  const isOfLayout = !!ending && !el.id && el.classList.length > 0 && [...el.classList].every((name) => everywhere(`.${CSS.escape(name)}:not(a)`).length > 0);
  const byEnding = isOfLayout ? [tag, ...own(el)].map((start) => `${start}[href$="${ending}"]`) : [];
  const tries = [byAttribute("data-testid"), ...byEnding, ...own(el).slice(0, 1), byAttribute("name"), ...own(el).slice(1),
    ...anchors.flatMap((anchor) => [tag, ...own(el)].map((last) => `${anchor} ${last}`)), tag];
  const steps = [];
  for (let /** @type {Element | null} */ node = el; node && node !== document.documentElement; node = node.parentElement) {
    const same = siblingsOf(node).filter((child) => child.localName === node?.localName);
    steps.unshift(CSS.escape(node.localName) + (same.length > 1 ? `:nth-of-type(${same.indexOf(/** @type {El} */ (node)) + 1})` : ""));
  }
  const alone = (/** @type {string} */ selector) => selector && !/\n/.test(selector) && everywhere(selector).every((other) => other === el);
  return [...tries.slice(0, 30).filter(alone), steps.join(" > ")];
}

/** The labels of the controls about it, in page order. @param {El} el */
function peersOf(el) {
  const row = rowOf(el);
  let found = /** @type {El[]} */ ([]);
  for (const node of ancestry(el).slice(1)) {
    found = withinBig(node, CONTROLS).slice(0, 400);
    if (found.length > 6 || (node === row?.node && row.kind === "table") || node.matches(DIALOG)) break;
  }
  const at = Math.max(0, found.indexOf(el));
  const about = found.slice(Math.max(0, at - 6), at + 7).filter((other) => other !== el && visible(other));
  return [...new Set(about.map((other) => nameOf(other).slice(0, 40)))].filter(Boolean);
}

/** @param {El} el @returns {El | null} */
const formOf = (el) => (el.form instanceof HTMLFormElement ? /** @type {El} */ (el.form) : closest(el, "form"));

/** @param {El} form */
const formSignature = (form) => memo("form", form, () => [attribute(form, "action").split("?")[0],
  ...new Set(within(form, "input:not([type=hidden]),select,textarea").slice(0, 12).map((field) => field.name || field.type))].join(" "));

/** @param {El} el */
const isSubmit = (el) => /^(button|input)$/.test(el.localName) && /^(submit|image)$/.test(el.type) && !!el.form;

/** The suggestion that Enter would pick. @param {El} el */
function choiceOf(el) {
  const lit = "[aria-selected=true],[class*=highlight],[class*=active],[class*=focus],.selected";
  const option = referents(el, "aria-activedescendant")[0] ?? everywhere("[role=option]").find((each) => each.matches(lit) && visible(each));
  return option && visible(option) ? textOf(option, undefined, 200) : "";
}

/** @param {El} el */
const isCollapsed = (el) => attribute(el, "aria-expanded") === "false" || (el.localName === "summary" && !parentOf(el)?.open);

/** @param {El} el */
function traitsOf(el) {
  const role = roleOf(el);
  const types = FIELD_ROLES.has(role) ? EDITS : TOGGLE_ROLES.has(role) ? `${PRESSES} ${EDITS}` : PRESSES;
  const native = FIELD_ROLES.has(role) || isSubmit(el) || el.matches("input:not([type=button]),summary,label,[popovertarget],[commandfor]") || !!hrefOf(el);
  return Object.entries({
    hidden: !visible(visiblePartOf(el)),
    blank: !isControl(el) && !el.textContent?.trim() && rendered(el) && !isShutAway(el), // it may be hidden only for want of text
    behind: isBehind(el),
    wired: listensTo(el, types),
    handled: !!formOf(el) && listensTo(/** @type {El} */ (formOf(el)), "submit", true),
    dead: !native && !listensTo(el, types, true),
    badge: within(el, "span,sup,small,b,em,i").some((part) => /^\d+\+?$/.test(collapseSpace(part.textContent))),
    drawn: el.localName === "select" && visiblePartOf(el) !== el,
    counted: showsCount(el),
    opens: el.matches("summary,[aria-haspopup]:not([aria-haspopup=false]),[aria-expanded],[popovertarget]"),
    shut: isCollapsed(el),
    checked: checkedOf(el),
    mixed: halfTicked(el),
    selected: el.getAttribute("aria-selected") === "true",
    multiple: el.localName === "select" && el.multiple,
    clickable: !role && clickable(el),
    disabled: disabled(el) || !!closest(el, ".disabled"),
    submit: isSubmit(el),
    sole: isSubmit(el) && memo("submits", el.form, () => [...el.form.elements].filter(isSubmit)).every((other) => other === el),
    editable: takesText(el) || !!el.editContext,
    ...widgetTraits(el),
    password: isPassword(el),
    danger: looksDangerous(el),
    confirms: asksFirst(el),
    dismisses: dismisses(el),
    picks: movesOptions(el),
    alert: !!closest(el, "[role=alertdialog]"),
  }).flatMap(([trait, has]) => (has ? trait : []));
}

/** Where a link really leads; "" for one that only runs a script. @param {El} el */
function hrefOf(el) {
  const written = el.matches("a,area") ? attribute(el, "href") : "";
  if (!written || /^(#$|#!$|javascript:)/i.test(written)) return "";
  const url = URL.parse(written, document.baseURI);
  return !url ? written : url.origin === location.origin ? url.pathname + url.search + url.hash : url.href;
}

/** @param {El} el @param {boolean} [recording] adds what only wording a target needs */
function factsOf(el, recording = false) {
  const box = visiblePartOf(el).getBoundingClientRect();
  const row = rowOf(el), form = formOf(el), overlay = overlayOf(el), dialog = closest(el, DIALOG);
  const [near, labelled] = nearOf(el);
  const identity = identityOf(el), handle = handleOf(el);
  const cells = identity.cells.map((cell) => ({ ...cell }));
  if (recording && row && row.kind !== "loose") markShared(row.node, cells);
  const button = form && within(form, "button,input[type=submit],input[type=image]").find(isSubmit);
  return {
    ...identity,
    handle,
    alias: aliasOf(el),
    parts: namePartsOf(el),
    cells,
    near,
    row_number: row ? keep("rows", row.node.parentNode, () => new Map(siblingsOf(row.node)
      .filter(({ firstElementChild: first }) => first?.localName !== "th" || (first.nextElementSibling?.localName ?? "th") !== "th")
      .map((other, index) => [other, index + 1]))).get(row.node) ?? 0 : 0,
    column: columnOf(el),
    dialog: dialog ? memo("title", dialog, () => titleOf(dialog)) || "(untitled)" : "",
    overlay: overlay ? memo("overlay", overlay, () => collapseSpace(`${attribute(overlay, "aria-label")} ${textOf(overlay, mute, 400)}`)) : "",
    frame_text: window === top ? "" : memo("frameText", 0, () => textOf(/** @type {El} */ (document.body ?? document.documentElement), mute, 400)),
    landmark: landmarkOf(el),
    page: pageFacts(),
    tag: el.localName,
    html_id: attribute(el, "id"),
    field: attribute(el, "name"),
    type: el.localName === "input" ? el.type : attribute(el, "type"),
    test_id: attribute(el, "data-testid") || attribute(el, "data-test") || attribute(el, "data-qa") || attribute(el, "data-cy"),
    classes: collapseSpace(attribute(el, "class")).slice(0, 160),
    href: hrefOf(el).slice(0, 500),
    hint: collapseSpace(attribute(el, "placeholder") || attribute(el, "title") || attribute(el, "alt")).slice(0, 120),
    text: el.matches("textarea,select") ? "" : textOf(el, undefined, 500),
    path: pathOf(el),
    box: [box.x + scrollX, box.y + scrollY, box.width, box.height].map(Math.round),
    peers: peersOf(el),
    selectors: recording ? selectorsOf(el) : [],
    value: isPassword(el) ? "" : valueOf(el).slice(0, 20000),
    form: form ? `${pathOf(form)}\n${formSignature(form)}` : "",
    submits: button && el.localName === "input" && !isSubmit(el) ? nameOf(button) : "",
    chosen: form ? memo("chosen", form, () => within(form, "select:not([multiple])").slice(0, 10).map(valueOf).join(" | ")) : "",
    choice: el === focused() && takesText(el) ? choiceOf(el) : "",
    icons: iconsOf(el),
    request: requestOf(el.localName === "input" && takesText(el) && button ? button : el),
    inputs: inputsAround(el),
    warning: warningOf(el),
    question: questionOf(el),
    traits: [...traitsOf(el), ...dayTraits(el), ...(labelled ? ["labelled"] : [])],
  };
}

/** What a ref's node stood for, and what it is now. A node that was drawn anew, unchanged, is followed. @param {string} handle */
function recall(handle) {
  const stamp = issued.get(handle)?.stamp;
  if (!stamp) return null;
  const then = JSON.parse(stamp);
  let el = nodeOf(handle);
  if (!el) {
    const row = then.cells.find((/** @type {Cell} */ cell) => !cell.editable)?.text;
    const same = narrowed({ role: then.role, name: then.name, row }).filter((other) => visible(other) && stampOf(other) === stamp);
    // One that was there all along is its twin, not its successor.
    const older = (/** @type {El} */ other) => Number(handles.get(other)?.split(":")[1] ?? Infinity) <= Number(lastOutlined.get(handle));
    if (same.length !== 1 || older(same[0])) return null;
    el = same[0];
  }
  return { then, now: factsOf(el) };
}
