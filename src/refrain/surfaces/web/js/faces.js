// Works out what a control is drawn as. Its node is often tiny, transparent or hidden, with a stand-in in its place.

const FOLDED_LISTBOX = "[role=listbox][aria-expanded][tabindex='0']"; // an older way to write a combobox
const DRAWN_SELECT = `[role=combobox]:not(select),[aria-haspopup=listbox],${FOLDED_LISTBOX}`;
const LISTBOX = `[role=listbox]:not(select,${FOLDED_LISTBOX})`;
const OPTION_LIST = `${LISTBOX},[role=menu],[role=tree]`;
const ANY_FIELD = `input:not([type=hidden]),select,textarea,${DRAWN_SELECT},[role=checkbox],[role=switch],[role=radio]`;
const BEYOND_A_CONTROL = "html,body,main,form,fieldset,table,tr,td,th,dialog,[role=dialog],[role=row],[role=cell],[role=gridcell]";

/** @param {El} el */
const floats = (el) => /^(absolute|fixed)$/.test(styleOf(el).position);

/** @param {El} el */
const isTransparent = (el) => !el.checkVisibility({ opacityProperty: true }) && styleOf(el).display !== "contents";

/** Whether it is too small or too far off to point at, or is clipped away by a wrapper. @param {El} el */
function isOutOfReach(el) {
  const box = el.getBoundingClientRect();
  const isPassedThrough = styleOf(el).opacity === "0" && styleOf(el).pointerEvents === "none";
  return !rendered(el) || isPassedThrough || box.width <= 2 || box.height <= 2 || box.right + scrollX <= 0 || ancestry(el).slice(0, 3).some(isUnseen);
}

/** What to point at for a control: its stand-in if it has one, such as a restyled checkbox's label. @param {El} el @returns {El} */
function visiblePartOf(el) {
  if (el.localName === "select") return standInOf(el) ?? el;
  if (el.localName !== "input") return el;
  if (el.matches(DRAWN_SELECT)) return rendered(el) && (isOutOfReach(el) || el.offsetWidth < 20) ? frameOf(el) : el;
  if (!/^(checkbox|radio|file)$/.test(el.type)) return waitsInAFrame(el) ? frameOf(el) : el;
  const box = el.getBoundingClientRect();
  if (visible(el) && box.width > 2 && box.right > 0) return el;
  return labelsOf(el).find(visible) ?? (el.type === "file" ? null : drawnBoxOf(el)) ?? el;
}

/** Whether it is a search field that is put away until the box around it, which takes the focus for it, is pressed. @param {El} el */
const waitsInAFrame = (el) => el.tabIndex < 0 && el.type !== "hidden" && !visible(el)
  && ancestry(el).slice(1, 4).some((node) => node.tabIndex === 0 && visible(node) && holds(frameOf(el), node));

/** The small wrapper that draws a checkbox, a switch or a radio button, and takes its clicks. @param {El} el */
function drawnBoxOf(el) {
  const isSmall = (/** @type {El} */ node) => node.offsetHeight <= 64 && node.offsetWidth <= 240 && !node.matches(BEYOND_A_CONTROL);
  const isOwn = (/** @type {El} */ node) => within(node, CONTROLS).every((each) => each === el);
  const invites = (/** @type {El} */ node) => listensTo(node, PRESSES) || [node, ...elementsIn(node)].some((each) => each !== el && styleOf(each).cursor === "pointer");
  return ancestry(el).slice(1, 3).find((node) => visible(node) && isSmall(node) && isOwn(node) && invites(node)) ?? null;
}

/** Whether it draws a field's edge, itself or by a child that is laid over it. @param {El} el */
function drawsAnEdge(el) {
  const hasEdge = (/** @type {El} */ node) => parseFloat(styleOf(node).borderBottomWidth) > 0 || /inset/.test(styleOf(node).boxShadow);
  const isLaidOver = (/** @type {El} */ child) => floats(child) && !child.querySelector(ANY_FIELD) && !child.matches(ANY_FIELD)
    && Math.abs(child.offsetWidth - el.offsetWidth) < 3 && Math.abs(child.offsetHeight - el.offsetHeight) < 8;
  return !isOutOfReach(el) && styleOf(el).opacity !== "0" && (hasEdge(el) || elementsIn(el).some(isLaidOver));
}

/** The box that a person takes for a field. It also holds the field's placeholder, chips and arrow. @param {El} el @returns {El} */
function frameOf(el) {
  return memo("frame", el, () => {
    if (el.localName === "select") return standInOf(el) ?? el;
    if (!el.matches("input,textarea")) return el;
    const isOther = (/** @type {El} */ field) => field !== el && !holds(field, el) && !isOutOfReach(field) && !isTransparent(field);
    const line = ancestry(el).slice(0, 7);
    const end = line.findIndex((node) => node.matches(BEYOND_A_CONTROL) || within(node, ANY_FIELD).some(isOther));
    const own = end < 0 ? line : line.slice(0, end);
    const hugs = (/** @type {El} */ node) => node.offsetHeight <= Math.max(el.offsetHeight, 24) + 24 && !node.querySelector("label");
    return own.find(drawsAnEdge) ?? own.slice(0, 4).findLast(hugs) ?? el;
  });
}

/** What a script has drawn in place of a native select that it hid. @param {El} select @returns {El | null} */
function standInOf(select) {
  return memo("standIn", select, () => {
    const hidden = ancestry(select).slice(1, 3).findLast(isUnseen) ?? select; // it may be hidden by a wrapper of its own
    if (!isOutOfReach(hidden)) return null;
    const around = [hidden.nextElementSibling, hidden.previousElementSibling, ...ancestry(hidden).slice(1, 3)];
    return /** @type {El[]} */ (around).find((each) => each && visible(each) && standsInFor(each, select)) ?? null;
  });
}

/** A select may also be hidden because it does not apply now, and then its neighbour is another control. @param {El} drawn @param {El} select */
function standsInFor(drawn, select) {
  if (drawn.matches(`${BEYOND_A_CONTROL},label,select,input,textarea`) || within(drawn, "select").some((other) => other !== select)) return false;
  const parts = [drawn, ...within(drawn, CONTROLS)].filter((part) => part !== select && !closest(part, OPTION_LIST));
  const labelText = (/** @type {El} */ el) => lettersAndDigits(labelsOf(el).map((label) => label.textContent).join(""));
  const isNamedOtherwise = (/** @type {El} */ part) => !!labelText(part) && !!labelText(select) && labelText(part) !== labelText(select);
  if (parts.some((part) => isNamedOtherwise(part) || (part.matches("input:not([type=hidden],[type=search])") && !!part.name))) return false;
  if (holds(drawn, select) ? drawn.matches(DRAWN_SELECT) : parts.some((part) => part.matches(DRAWN_SELECT))) return true;
  const said = lettersAndDigits(drawn.textContent + within(drawn, "input").map((field) => field.value + field.placeholder).join(""));
  const labels = [...select.options].slice(0, 5).map((option) => lettersAndDigits(option.label)).filter(Boolean);
  const others = holds(drawn, select) ? said.replace(lettersAndDigits(select.textContent ?? ""), "") : said;
  if (labels.length > 1 && labels.every((label) => others.includes(label))) return !drawn.querySelector("[type=radio]");
  // One that lists nothing until it is opened has a search field, and an empty box for its list.
  const hasSearch = parts.some((part) => part.matches("input") && takesText(part));
  return drawn === select.nextElementSibling && hasSearch && !drawn.querySelector("label") && within(drawn, "ul,div").some(floats);
}

/** The hidden native select that this is, or is drawn for. @param {El} el @returns {El | null} */
function nativeSelectOf(el) {
  if (el.localName === "select") return standInOf(el) && el;
  for (const node of ancestry(el).slice(0, 7)) {
    if (node.matches(BEYOND_A_CONTROL)) break;
    const near = [node.previousElementSibling, node.nextElementSibling, ...(node.childElementCount < 6 ? node.querySelectorAll(":scope > select, :scope > * > select") : [])];
    const select = /** @type {El[]} */ (near).find((each) => each?.localName === "select" && standInOf(each) === node);
    if (select) return select;
  }
  return null;
}

/** @param {El} el */
const isDrawnSelect = (el) => memo("drawnSelect", el, () => el.matches(DRAWN_SELECT)
  || (el.localName === "select" ? !!standInOf(el) : takesText(el) && !!(closest(el, DRAWN_SELECT) ?? nativeSelectOf(el))));

/** @param {El} el */
const popupsNamedBy = (el) => [...referents(el, "aria-controls"), ...referents(el, "aria-owns")];

/** Whether a click on this part of a select would take a value out of it. @param {El} part */
function removesAValue(part) {
  const { width, height } = part.getBoundingClientRect();
  const marks = ["class", "aria-label", "title", "part", "data-testid"].map((name) => attribute(part, name)).join(" ");
  return width > 0 && width <= 48 && height <= 48 && (/remove|close|clear|delete|cancel|deselect/i.test(marks) || /^[×✕✖⨯]$/.test(textOf(part)));
}

/** Whether what lies at a point of the element is the element's own, though it is not inside it. @param {El} hit @param {El} el */
function belongsTo(hit, el) {
  if (holds(visiblePartOf(el), hit)) return true;
  const line = ancestry(hit), shared = ancestry(el).slice(1, 8).find((node) => line.includes(node));
  if (!shared || shared.matches(BEYOND_A_CONTROL)) return false;
  const between = line.slice(0, line.indexOf(shared));
  if (between.some((node) => styleOf(node).position === "fixed" || node.matches(`${DIALOG},${OPTION_LIST},[role=option],[aria-busy=true],[role=progressbar]`))) return false;
  if (el.matches("input,textarea") && !PRESS_ROLES.has(roleOf(el))) return holds(frameOf(el), hit) && !between.some((node) => isControl(node) || removesAValue(node));
  if (el.matches("input[type=checkbox],input[type=radio]")) return holds(drawnBoxOf(el) ?? el, hit);
  // A caption lets clicks through to the shape that it names, or a transparent input takes them for it.
  const isCaption = !isControl(el) && (el instanceof SVGTextContentElement || styleOf(el).pointerEvents === "none") && !between.some(isControl);
  const isInvisibleInput = hit.matches("input[type=checkbox],input[type=radio],input[type=file]") && isTransparent(hit);
  return (isCaption || isInvisibleInput) && ancestry(el).indexOf(shared) <= 3 && !textOf(hit).replace(textOf(el), "").trim()
    && (isInvisibleInput || shared.localName === "g" || textOf(shared) === textOf(el));
}

/** Whether a part of a select is one value of several. A click on it may only mark it. @param {El} part @param {El} face */
const isChip = (part, face) => !!textOf(part) && part.offsetWidth < 0.8 * face.offsetWidth && styleOf(part).backgroundColor !== "rgba(0, 0, 0, 0)";
