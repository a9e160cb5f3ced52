// Reads text as data: as it was written and not as it is styled, and once although screen readers get a copy.

/** Whether it is there for screen readers alone. @param {El} el */
function isUnseen(el) {
  const style = styleOf(el);
  if (!/^(absolute|fixed)$/.test(style.position)) return false;
  const box = el.getBoundingClientRect();
  const isClipped = /^rect\([01]px, [01]px/.test(style.clip) || /^inset\((50|100)%\)/.test(style.clipPath);
  return isClipped || (Math.min(box.width, box.height) <= 1 && style.overflow !== "visible") || parseFloat(style.left) <= -999;
}

/** Whether it is folded shut: it has no height or no width, and clips what it holds. @param {El} el */
function isShut(el) {
  if ((el.clientHeight && el.clientWidth) || !(el.scrollHeight || el.scrollWidth) || el.matches("html,body")) return false;
  const { overflowX, overflowY, position } = styleOf(el);
  if ((el.clientHeight ? overflowX : overflowY) === "visible") return false;
  // What is placed against the window, or against a box further up, is not clipped here.
  const escapes = position === "static" ? /^(fixed|absolute)$/ : /^fixed$/;
  const floats = (/** @type {El} */ part) => escapes.test(styleOf(part).position) && !holds(el, /** @type {El | null} */ (part.offsetParent));
  return memo("shut", el, () => !within(el, "*").slice(0, 300).some((part) => floats(part) && rendered(part) && !isUnseen(part)));
}

/** Whether `drawn` only draws what `unseen` says, perhaps with raised cents and no point. @param {El} unseen @param {El} drawn */
const isDrawingOf = (unseen, drawn) => attribute(drawn, "aria-hidden") === "true" && isUnseen(unseen)
  && !!lettersAndDigits(drawn.textContent ?? "") && lettersAndDigits(unseen.textContent ?? "") === lettersAndDigits(drawn.textContent ?? "");

/** Icon fonts draw a word such as "arrow_drop_down" as a picture. @param {El} el */
const isIconText = (el) => !el.firstElementChild && /^\s*([a-z\d_]+|\p{Co})\s*$/u.test(el.textContent ?? "")
  && /icons?\b|iconfont|symbols/i.test(styleOf(el).fontFamily.split(",")[0]);

/** Whether a part of a text is no data. @param {El} el */
function isAside(el) {
  if (isIconText(el)) return true;
  if (!isUnseen(el) && attribute(el, "aria-hidden") !== "true") return false;
  const beside = /** @type {El[]} */ ([el.previousElementSibling, el.nextElementSibling].filter(Boolean));
  return isUnseen(el) ? !beside.some((other) => isDrawingOf(el, other)) : beside.some((other) => isDrawingOf(other, el));
}

/** @param {string} text */
const hasWords = (text) => /[\p{L}\p{N}]/u.test(text);

/** Like `innerText`, but through shadow roots, in the case that was written, and without asides. @param {El} root */
function writtenLines(root) {
  let text = "";
  /** @param {string} mark */
  const part = (mark) => (text = text.replace(/ +$/, "") + (text.endsWith("\n") ? "" : mark));
  /** @param {El} el */
  const walk = (el) => {
    const keepsSpace = /^(pre|break-spaces)/.test(styleOf(el).whiteSpace);
    for (const child of childrenOf(el)) {
      const written = child.nodeType === Node.TEXT_NODE ? (child.nodeValue ?? "") : "";
      const plain = keepsSpace ? written : written.replace(/[ \t\r\n]+/g, " ");
      if (plain) text += !keepsSpace && /[ \t\n]/.test(text.at(-1) ?? " ") ? plain.replace(/^ /, "") : plain;
      if (!isElement(child) || NEVER_TEXT.has(child.localName) || !rendered(child) || isAside(child) || isShut(child)) continue;
      const { display } = styleOf(child);
      const isLine = child.localName === "br" || !(/^(inline|contents|ruby|table-cell)/.test(display) || isUnseen(child));
      if (isLine || display === "table-cell") part(isLine ? "\n" : "\t");
      if (child.localName !== "textarea") walk(child);
      if (isLine) part("\n");
    }
  };
  walk(root);
  return text.trim();
}

/** What `get text` gives. @param {El} el @returns {string} */
function readText(el) {
  if (isDrawnSelect(el)) return heldBy(el)?.join(", ") ?? "";
  const editor = editorOf(el), segments = segmentGroup(el);
  if (editor && isOnlyEditor(el, editor)) return editorText(editor);
  if (segments.length && el.matches("input,[role=group]")) return segmentsText(segments);
  if (el.matches("input,textarea,select")) return valueOf(el);
  const parts = [el, ...within(el, "*")];
  const isPlain = el instanceof HTMLElement
    && parts.every((part) => !part.shadowRoot && part.localName !== "slot" && styleOf(part).textTransform === "none" && !isUnseen(part) && !isShut(part) && !isIconText(part));
  return isPlain ? el.innerText.trim() : writtenLines(el) || textOf(el, undefined, 1000000);
}

const ADDRESSES = /^(href|xlink:href|src|action|formaction|poster|cite|data)$/;

/** What `get attr` gives. An address is made whole, as the browser would follow it. @param {string} handle @param {string} name */
function attributeOf(handle, name) {
  const el = nodeOf(handle);
  if (!el) return null;
  const names = Element.prototype.getAttributeNames.call(el), own = names.find((each) => each.toLowerCase() === name.toLowerCase());
  const text = own === undefined ? null : attribute(el, own);
  const isAddress = !!text?.trim() && ADDRESSES.test(name.toLowerCase()) && URL.canParse(String(text), document.baseURI);
  return { text: isAddress ? new URL(String(text), document.baseURI).href : text, names };
}

const TOGGLES = "input[type=checkbox],input[type=radio],[aria-checked]";

/** What a cell's tick boxes say, or null if its text says more. One that is not ticked says nothing. @param {El} cell @param {string} text */
function ticksIn(cell, text) {
  const all = within(cell, TOGGLES).filter((el) => rendered(el) || labelsOf(el).some(rendered));
  const toggles = all.filter((el) => !all.some((outer) => outer !== el && outer.contains(el)));
  const isMixed = (/** @type {El} */ el) => el.indeterminate || attribute(el, "aria-checked") === "mixed";
  if (toggles.length > 1 && toggles.every(nameOf)) return toggles.filter(checkedOf).map(nameOf).join(", ");
  const states = toggles.map((el) => (isMixed(el) ? "mixed" : checkedOf(el) ? "true" : toggles.length > 1 ? "false" : ""));
  const isLabel = toggles.length === 1 && labelsOf(toggles[0]).some((label) => textOf(label) === text);
  return toggles.length && (!text || isLabel) ? collapseSpace(`${text} ${states.join(" ")}`) : null;
}

/** The values or labels of the icons and gauges in an element, or its own. @param {El} el @returns {string} */
function iconLabels(el) {
  const inner = [...childrenOf(el)].filter(isElement).filter((child) => rendered(child) && !child.matches(FIELD));
  const own = attribute(el, "aria-valuetext") || attribute(el, "aria-valuenow") || (el.matches("progress,meter") ? attribute(el, "value") : "")
    || attribute(el, "aria-label") || attribute(el, "alt") || svgTitle(el);
  const inside = () => collapseSpace(inner.map(iconLabels).join(" "));
  return collapseSpace((el.matches(CELL) ? inside() || own : own || inside()) || attribute(el, "title"));
}

/** A short name for a picture that is written into the page, which is the same wherever that picture is. @param {El} icon */
function drawingName(icon) {
  const strokes = [icon, ...within(icon, "*")].flatMap((el) => ["src", "d", "points", "r", "fill", "stroke"].map((name) => attribute(el, name)).concat(el.style.color, el.style.fill));
  const digest = [...strokes.join("")].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 16777213, 0);
  return digest ? `drawing-${digest.toString(16)}` : "";
}

/** @param {El} cell */
const iconWords = (cell) => within(cell, "*").filter((el) => isIconText(el) && visible(el)).map((el) => textOf(el)).join(" ");

/** What tells one icon with no label from another: its file, its symbol, or its classes and its drawing. @param {El} cell */
function iconSources(cell) {
  const icons = within(cell, "img:not([alt='']),svg,i").filter((el) => visible(el) && !cell.contains(closest(el, "a,button,[role=button]")));
  const file = (/** @type {string} */ address) => (address.startsWith("data:") ? "" : address.split("?")[0].split(/[/#]/).at(-1));
  const source = (/** @type {El} */ el) => file(attribute(el, "src") || attribute(within(el, "use")[0] ?? el, "href"))
    || attribute(el, "data-icon") || `${attribute(el, "class")} ${el.localName === "i" ? "" : drawingName(el)}`;
  return collapseSpace(icons.map(source).join(" "));
}

/** Whether a field only backs a select that the page draws itself, whose choice is in `text`. @param {El} field @param {string} text */
const backsText = (field, text) => !!text
  && (styleOf(field).opacity === "0" || attribute(field, "aria-hidden") === "true" || (!!closest(field, "[role=combobox]") && text.includes(valueOf(field))));

/** @param {El} cell @param {boolean} [isNamed] its column has a name, so that even a bare icon in it means something @returns {string} */
function cellText(cell, isNamed = false) {
  const text = textOf(cell, isAside, 100000);
  if (!cell.firstElementChild && !cell.shadowRoot && text) return text;
  const fields = [...(cell.matches(FIELD) ? [cell] : []), ...within(cell, FIELD)].filter((el) => (takesText(el) || el.localName === "select") && visible(el) && !isPassword(el));
  const said = collapseSpace([text, ...fields.filter((field) => !backsText(field, text)).map(valueOf)].join(" "));
  const ticks = ticksIn(cell, said);
  if (ticks !== null || hasWords(said) || fields.length) return ticks ?? said;
  const spoken = textOf(cell, (part) => attribute(part, "aria-hidden") === "true" || isAside(part) && !isUnseen(part), 100000);
  if (said && !cell.querySelector("[aria-hidden=true],[role=img]")) return said;
  return (hasWords(spoken) && spoken) || iconLabels(cell) || said || iconWords(cell) || (isNamed ? iconSources(cell) : "");
}

/** @param {El} cell */
function headerText(cell) {
  const text = textOf(cell, (part) => isSortMark(part) || isAside(part), 200);
  return text || (cell.querySelector(`${TOGGLES},${FIELD}`) ? "" : textOf(cell, isSortMark, 200) || iconLabels(cell));
}
