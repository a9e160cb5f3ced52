// Turns the page into lines for a snapshot. Python gives the refs and writes the text.

/** @typedef {{role?: string, name?: string, text?: string, handle?: string, states?: string[], value?: string, cell?: number}} Part */
/** @typedef {{depth: number, kind: string, parts: Part[], frame?: string}} Line */

/** @type {Map<string, number>} For each handle in an outline, the newest handle when that outline ended. */
const lastOutlined = new Map();

const BOXES = new Set(["dialog", "alertdialog", "navigation", "form", "table", "grid", "treegrid", "menu", "listbox", "tablist", "tree", "group", "radiogroup", "region", "tabpanel"]);

/** @param {El} el @returns {Part} */
function partOf(el) {
  const role = isControl(el) ? roleOf(el) : "clickable", value = takesText(el) || FIELD_ROLES.has(role) || el.type === "file" ? valueOf(el) : "";
  const states = Object.entries({
    checked: checkedOf(el), disabled: disabled(el), readonly: el.readOnly, selected: attribute(el, "aria-selected") === "true",
    expanded: attribute(el, "aria-expanded") === "true" || (el.localName === "summary" && parentOf(el)?.open),
    invalid: attribute(el, "aria-invalid") === "true",
    [`type=${el.type}`]: el.localName === "input" && (SET_BY_SCRIPT.test(el.type) || el.type === "file"),
  }).flatMap(([state, on]) => (on ? state : []));
  if (el.localName === "select") {
    const labels = [...el.options].map((option) => collapseSpace(option.label));
    states.push(`options: ${labels.slice(0, 8).join(", ")}${labels.length > 8 ? `, and ${labels.length - 8} more` : ""}`);
  }
  if (!nameOf(el) && rowOf(el)?.kind !== "table" && nearOf(el)[0]) states.unshift(`near "${nearOf(el)[0].slice(0, 60)}"`);
  else if (!nameOf(el) && !FIELD_ROLES.has(role) && !TOGGLE_ROLES.has(role) && el.classList.length) states.unshift(`.${[...el.classList].slice(0, 2).join(".")}`);
  return { role, name: nameOf(el), handle: handleOf(el), states, value: isPassword(el) && value ? "••••" : value.slice(0, 2000) };
}

/**
 * @param {{handle?: string, interactive?: boolean, budget: number, changed?: boolean, text?: string}} options
 * `changed` keeps to what the last step touched, and `text` to the places that say it.
 */
function outline({ handle, interactive, budget, changed, text }) {
  /** @type {Line[]} */ const lines = [];
  const messages = messagesNow();
  let spent = 0, cut = false;
  /** @type {Part[] | null} The parts of the row that is being read. */ let row = null;
  let cell = 0, run = "", runDepth = 0;

  /** @param {number} depth @param {string} kind @param {Part[]} parts */
  const add = (depth, kind, parts) => {
    if (row && kind !== "row") row.push(...parts.map((part) => ({ ...part, cell })));
    else lines.push({ depth, kind, parts });
    if (kind !== "row") for (const part of parts) spent += (part.handle ? 18 : 2) + Math.min(300, (part.name ?? part.text ?? "").length);
  };
  const flush = () => {
    if (collapseSpace(run) && (row || !interactive) && (row || /[\p{L}\p{N}]/u.test(run))) add(runDepth, "text", [{ text: collapseSpace(run) }]);
    run = "";
  };
  /** @param {El} el @param {number} depth */
  const children = (el, depth, silent = false) => {
    for (const child of childrenOf(el)) {
      if ((cut ||= spent > budget && !row)) return;
      if (isElement(child)) visit(child, depth, silent);
      else if (child.nodeType === Node.TEXT_NODE && !silent && (el.localName !== "details" || el.open)) [run, runDepth] = [run + child.nodeValue, depth];
    }
  };
  /** @param {El} el @param {number} depth @param {boolean} silent its text was already given as a name */
  const visit = (el, depth, silent = false) => {
    if (NEVER_TEXT.has(el.localName)) return;
    if (!rendered(el) && !(el.localName === "input" && visiblePartOf(el) !== el)) {
      if (el.checkVisibility()) children(el, depth, true); // only invisible: parts of it may show
      return;
    }
    const role = roleOf(el), message = messages.get(el);
    const control = (isControl(el) && (role !== "listbox" || el.localName === "select")) || editingHost(el);
    const pressable = !control && !silent && !el.matches(TABLE_ROW) && clickable(el);
    if (!control && !pressable && !message && inline(el) && !/^(img|iframe|frame|svg)$/.test(el.localName)) {
      return children(el, depth, silent || (el.localName === "label" && !!el.control));
    }
    flush();
    if (el.matches("iframe,frame")) {
      if (visible(el)) lines.push({ depth, kind: "frame", parts: [{ role: "iframe", name: attribute(el, "title") || attribute(el, "name") }], frame: handleOf(el) });
    } else if (control || pressable) {
      if (visible(visiblePartOf(el)) && (attribute(el, "aria-hidden") !== "true" || el.offsetWidth > 1)) add(depth, "control", [partOf(el)]);
      if (!el.matches("select,textarea") && !editingHost(el)) children(el, depth + 1, nameOf(el).length < 80);
    } else if (message) {
      add(depth, "message", [{ role: message.tone === "error" || message.tone === "alert" ? "alert" : "status", text: message.text }]);
      messages.delete(el);
      children(el, depth + 1, true);
    } else if (role === "heading" && !row) {
      if (textOf(el)) add(depth, "heading", [{ role, name: headingText(el), states: [`level=${levelOf(el)}`] }]);
      children(el, depth + 1, true);
    } else if (role === "img") {
      if (nameOf(el) && !silent && (row || !interactive)) add(depth, "text", [row ? { text: nameOf(el) } : { role, name: nameOf(el) }]);
    } else if (!row && (el.matches(TABLE_ROW) ? rowOf(el)?.node === el : isRecord(el))) {
      const parts = (row = /** @type {Part[]} */ (clickable(el) ? [{ role: "", handle: handleOf(el), cell: -1 }] : []));
      const cells = el.matches(TABLE_ROW) ? cellsIn(el) : [];
      cell = 0;
      if (!cells.length) children(el, depth);
      cells.forEach((each, index) => ((cell = index), visit(each, depth), flush()));
      flush();
      row = null;
      if (parts.length) add(depth, "row", parts);
    } else if (!row && BOXES.has(role) && (titleOf(el) || !/^(form|group|region|tabpanel)$/.test(role))) {
      const at = lines.length, isTable = el.matches(TABLE);
      add(depth, "box", [{ role, name: titleOf(el), handle: isTable || el.matches(DIALOG) ? handleOf(el) : undefined }]);
      children(el, depth + 1, silent);
      flush();
      if (lines.length === at + 1 && !cut) lines.pop();
    } else {
      children(el, depth, silent || (el.localName === "label" && !!el.control) || el.matches("legend,caption"));
    }
    flush();
  };
  /** An item of a list that has both words and controls. @param {El} el */
  const isRecord = (el) => el.matches("li,[role=listitem]") && !!el.querySelector("button,[role=button],input") && !el.querySelector("li,table,[role=listitem]")
    && piecesOf(el).length > 0;

  for (const start of outlineStarts(handle, changed, text)) {
    if ((cut ||= spent > budget)) break;
    visit(start, 0);
    flush();
  }
  // Errors and statuses are given even when the rest is cut short.
  const unsaid = handle || changed || text ? [] : [...messages.values()].filter(({ in_row }) => !in_row);
  for (const { text, tone } of unsaid) lines.push({ depth: 0, kind: "message", parts: [{ role: /error|alert/.test(tone) ? "alert" : "status", text }] });
  for (const { parts } of lines) for (const part of parts) if (part.handle) lastOutlined.set(part.handle, handleCount);
  for (const old of lastOutlined.size > 2 * issued.size ? lastOutlined.keys() : []) if (!issued.has(old)) lastOutlined.delete(old);
  return { lines, cut };
}

/** @param {string | undefined} handle @param {boolean | undefined} changed @param {string | undefined} text @returns {El[]} */
function outlineStarts(handle, changed, text) {
  if (handle) return [nodeOf(handle)].filter((el) => !!el);
  const whole = /** @type {El} */ (document.body ?? document.documentElement);
  if (!whole) return []; // a document whose markup has yet to come
  let starts = changed && began ? [...touched].filter((el) => el.isConnected) : [whole];
  if (text) {
    const named = everywhere(CONTROLS).filter((el) => (el.matches("input,select,textarea,[aria-label],[title]") || el.querySelector("[alt]"))
      && nameOf(el).toLowerCase().includes(text.toLowerCase()));
    starts = [...elementsWithText(text, true).pool, ...named].slice(0, 500).map((el) => closest(el, "label")?.control ?? el);
  } else if (!changed && modal()) {
    return [/** @type {El} */ (modal())];
  }
  const widened = new Set(starts.map((el) => (closest(el, TABLE_ROW) && rowOf(el)?.node) || closest(el, CONTROLS) || (text && rowOf(el)?.kind === "list" && rowOf(el)?.node) || el));
  return [...widened].filter((el) => !ancestry(el).slice(1).some((above) => widened.has(above)))
    .sort((a, b) => (a.compareDocumentPosition(b) & Node.DOCUMENT_POSITION_FOLLOWING ? -1 : 1));
}
