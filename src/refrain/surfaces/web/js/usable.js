// Decides, for a snapshot, what a person can use besides the controls, and how each such thing is described.

const LONGEST_NAME = 80; // of a card or a row; a longer one is all that it holds, and no name
const LOWEST_DROP_ZONE = 24; // pixels; asking the page about every line of text would be slow
const SITE_FRAME = "nav,aside,[role=navigation],[role=banner],[role=contentinfo],[role=complementary]";
const ITEM_LIST = "ul,ol,[role=list]";

/** Whether the page listens to this element in particular. A framework's root listens to everything. @param {El} el @param {string} types */
const listensOnlyHere = (el, types) => listensTo(el, types) && !listensTo(el, "submit input") && !el.matches("html,body");

/** Whether something can be dropped on it. @param {El} el */
function takesDrops(el) {
  return memo("drops", el, () => el.offsetHeight >= LOWEST_DROP_ZONE && !el.matches(`${TABLE},${TABLE_ROW},tbody,${CELL}`)
    && (listensOnlyHere(el, "dragover drop") || (el.matches(ITEM_LIST) && listensOnlyHere(el, "mousedown pointerdown") && !listensTo(el, "click"))));
}

/** @param {El} el */
function isDraggable(el) {
  if (attribute(el, "draggable") === "true") return !el.matches("a,img");
  const parent = parentOf(el);
  const { cursor } = styleOf(el), isGrabbed = cursor === "grab" || cursor === "move";
  if (!parent || !(isGrabbed || takesDrops(parent)) || el.matches(`${HEADING},label,p`) || inline(el)) return false;
  if (isGrabbed) return styleOf(parent).cursor !== cursor;
  return listensTo(parent, "mousedown pointerdown") && !takesDrops(el) && !el.querySelector(`${TABLE},textarea`) && !!textOf(el);
}

/** An item of a list that hears its items' clicks, or of one that floats as a menu does. @param {El} el */
function isMenuItem(el) {
  const list = parentOf(el);
  if (el.localName !== "li" || !list || el.querySelector(CONTROLS) || !textOf(el)) return false;
  return listensOnlyHere(list, PRESSES) || (floats(list) && !closest(list, DIALOG));
}

/** Whether it only hears the clicks on what it holds, as a grid or a canvas does. @param {El} el */
function onlyDelegates(el) {
  if (el.matches(TABLE) || el.querySelector(`${TABLE_ROW},${CELL}`) || takesDrops(el) || within(el, "text").length > 1) return true;
  if (styleOf(el).cursor === "pointer" || !el.firstElementChild) return false;
  const parts = within(el, "*").slice(0, 200), isEmpty = !textOf(el) && !parts.some(visible);
  return isEmpty || parts.filter(isPointedOut).length > 1 || piecesOf(el).length > 6 || (parts.some(isControl) && !textOf(el, isControl));
}

/** @param {El} el */
const isPointedOut = (el) => /^(pointer|move|grab)$/.test(styleOf(el).cursor) && styleOf(parentOf(el) ?? el).cursor !== styleOf(el).cursor;

/** The caption of a drawn shape that takes clicks. The two are siblings, since a shape cannot hold text. @param {El} el */
function isShapeCaption(el) {
  const groups = el.localName === "text" ? ancestry(el).slice(1, 3).filter((node) => node.localName === "g") : [];
  return groups.some((group) => within(group, "text").filter((each) => textOf(each)).length === 1 && elementsIn(group).some(clickable)) && !!textOf(el);
}

/** Whether a person can use an element that has no control's role. @param {El} el */
function isUsable(el) {
  if (el instanceof SVGElement && el.localName !== "svg") {
    return isShapeCaption(el) || (clickable(el) && !onlyDelegates(el) && (!!nameOf(el) || !closest(el, "svg")?.querySelector("text")));
  }
  if (clickable(el)) return !el.matches(TABLE_ROW) && !/resize$/.test(styleOf(el).cursor) && !onlyDelegates(el);
  if (attribute(el, "role") === "gridcell") return !el.querySelector(CONTROLS) && attribute(el, "aria-readonly") !== "true";
  return (isDraggable(el) && !el.matches(TABLE_ROW)) || isMenuItem(el);
}

/** Whether it shows a large drawing that takes presses, as a diagram's editor does. @param {El} el */
function isDrawingBoard(el) {
  const drawing = /** @type {El | null} */ (el.firstElementChild);
  return drawing?.localName === "svg" && drawing.clientWidth > 300 && [drawing, ...within(drawing, "g").slice(0, 3)].some((part) => listensTo(part, PRESSES));
}

/** Whether it is in a panel that is fixed outside the window, where no scrolling reaches it. @param {El} el @returns {boolean} */
function isPutAway(el) {
  const box = el.getBoundingClientRect(), line = ancestry(el);
  if (box.top < innerHeight && box.bottom > 0 && box.left < innerWidth && box.right > 0) return false;
  const scrolls = (/** @type {El} */ node) => /auto|scroll/.test(styleOf(node).overflow) && (node.scrollHeight > node.clientHeight || node.scrollWidth > node.clientWidth);
  const panel = line.findIndex((node) => styleOf(node).position === "fixed");
  if (panel < 0 || line.some((node) => node.getAnimations().length)) return false;
  const scroller = line.slice(1, panel + 1).find(scrolls);
  return !scroller || isPutAway(scroller);
}

/** @param {El} el */
const isEditor = (el) => editingHost(el) || isKeySink(el);

/** Whether it is an editor's toolbar or line numbers, which stand between the editor and its label. @param {El} el */
function isEditorTrim(el) {
  if (attribute(el, "aria-hidden") === "true" || el.matches("[role=toolbar],[role=menubar],[aria-live]")) return true;
  const isTool = (/** @type {El} */ part) => isControl(part) && !takesText(part);
  return within(el, CONTROLS).filter(isTool).length > 2 && !within(el, EDITOR_INPUT).some(visible) && !textOf(el, isTool);
}

/** A selector for a control that says nothing. Of its classes and its icon's, the rarest on the page says most. @param {El} el */
function markOf(el) {
  const isWritten = (/** @type {string} */ name) => /^[a-z][a-z_-]{2,50}$/i.test(name) && !/^(css|sc)-|active|hover|focus|disabled|selected/.test(name);
  if (isWritten(attribute(el, "id"))) return `#${attribute(el, "id")}`;
  const parts = [el, ...within(el, "*").slice(0, 8).filter((part) => isControl(el) || !clickable(part))];
  for (const name of ["data-icon", "data-testid"]) {
    const marked = parts.find((part) => isWritten(attribute(part, name)));
    if (marked) return `${name}=${attribute(marked, name)}`;
  }
  const picture = parts.map((part) => pictureName(attribute(part, "src"))).find((name) => /^[\w.-]{3,50}$/.test(name));
  if (picture) return `src*="${picture}"`;
  const rarest = (/** @type {El[]} */ owners) => owners.flatMap((part) => [...part.classList]).filter(isWritten).reverse()
    .sort((a, b) => timesUsed(a) - timesUsed(b))[0];
  const isGlyph = (/** @type {El} */ part) => part.matches("i,svg") && !part.parentElement?.matches("svg");
  const name = rarest(parts.filter(isGlyph)) ?? rarest(parts);
  return name ? `.${name}` : "";
}

/** @param {string} name */
const timesUsed = (name) => memo("timesUsed", name, () => document.getElementsByClassName(name).length);

/** Its name, unless that is only a glyph of an icon font. @param {El} el */
const spokenName = (el) => (/^\p{Co}*$/u.test(nameOf(el)) ? "" : nameOf(el));

/** Where a link leads, unless that is only further down its page. @param {El} el @returns {string} */
const destinationOf = (el) => (hrefOf(el) && !/^#\w/.test(attribute(el, "href")) && !closest(el, DIALOG) ? el.href : "");

/** What says that a control means the same on another page: where a link leads, or that it is the site's own. @param {El} el */
function placeOf(el) {
  if (!isControl(el) || !(PRESS_ROLES.has(roleOf(el)) || (roleOf(el) === "searchbox" && !el.value)) || checkedOf(el) !== null || !nameOf(el) || closest(el, DIALOG)) return "";
  if (!hrefOf(el) && closest(el, TABLE_ROW)) return "";
  const title = memo("mainTitle", 0, () => everywhere("h1").findLast(visible));
  const isSites = !!closest(el, SITE_FRAME) || /^(banner|contentinfo)$/.test(landmarkOf(el))
    || (!!title && !!(el.compareDocumentPosition(title) & Node.DOCUMENT_POSITION_FOLLOWING));
  if (destinationOf(el)) return isSites || !closest(el, TABLE_ROW) ? el.href : "";
  return isSites && !closest(el, `${TABLE_ROW},main,[role=main],form,aside,[role=complementary]`) ? `${location.origin} ${landmarkOf(el)}` : "";
}

/** @param {El} el @returns {string[]} */
function shownStates(el) {
  const isOn = (/** @type {string} */ name) => attribute(el, name) === "true";
  return Object.entries({
    checked: checkedOf(el) && !halfTicked(el), mixed: halfTicked(el), disabled: disabled(el), readonly: el.readOnly && !isDrawnSelect(el),
    selected: isOn("aria-selected"), expanded: isOn("aria-expanded") || (el.localName === "summary" && parentOf(el)?.open),
    collapsed: roleOf(el) === "treeitem" && isCollapsed(el), invalid: isOn("aria-invalid"), draggable: !isControl(el) && !el.matches(COLUMN_HEADER) && isDraggable(el),
    [`type=${el.type}`]: el.localName === "input" && (SET_BY_SCRIPT.test(el.type) || el.type === "file"),
  }).flatMap(([state, on]) => (on ? state : []));
}

/** @param {El} select */
function optionsState(select) {
  const labels = [...select.options].map((option) => collapseSpace(option.label));
  return `options: ${labels.slice(0, 8).join(", ")}${labels.length > 8 ? `, and ${labels.length - 8} more` : ""}`;
}

/** What a control shows apart from its name: a field's value, a drawn select's choice, or a labelled button's own words. @param {El} el */
function shownValue(el) {
  if (isPassword(el)) return valueOf(el) && "••••";
  const editor = el.matches("textarea") || el.editContext ? editorOf(el) : null;
  if (editor) return (isKeySink(editor) ? textOf(editorFace(editor), isEditorTrim) : richText(editor)).slice(0, 2000);
  if (isDrawnSelect(el)) return heldBy(el)?.join(", ") || valueOf(el);
  if (takesText(el) || FIELD_ROLES.has(roleOf(el)) || el.type === "file") return valueOf(el).slice(0, 2000);
  const words = roleOf(el) === "button" && el.hasAttribute("aria-label") ? textOf(el, (part) => part.matches("i,[aria-hidden=true]") || isIconText(part), 200) : "";
  return lettersAndDigits(nameOf(el)).includes(lettersAndDigits(words)) ? "" : words;
}

/** @param {El} el @returns {Part} */
function partOf(el) {
  const isCell = el.matches(CELL) && !isControl(el) && !el.matches(COLUMN_HEADER);
  const role = isControl(el) || editingHost(el) ? roleOf(el) : isCell ? "gridcell" : "clickable", states = shownStates(el);
  const isField = FIELD_ROLES.has(role) || TOGGLE_ROLES.has(role) || el.type === "file";
  let name = spokenName(el), named = el;
  if (role === "clickable" && (!name || name.length > LONGEST_NAME)) {
    // A card goes by its first words. If it has no name of its own, those are also what is recorded.
    const [first] = piecesOf(el, (part) => mute(part) || isIconText(part), 1);
    if (first && !name && !closest(first.holder, CONTROLS)) named = first.holder;
    name = first?.text ?? "";
  }
  if (el.localName === "select" && el.options.length) states.push(optionsState(el));
  const near = name || isCell || rowOf(el)?.kind === "table" ? "" : nearOf(el)[0].slice(0, 60);
  const mark = name || isCell || isField ? "" : markOf(el);
  if (mark || near) states.unshift(mark || `near "${near}"`);
  return { role, name, handle: handleOf(named), states, value: shownValue(el), place: placeOf(el), address: destinationOf(el) };
}

/** The days of the month that a box shows, if it is a calendar's. @param {El} el @returns {MonthView | undefined} */
function monthShownBy(el) {
  return memo("monthShown", el, () => {
    if (el.childElementCount < 4 || el.childElementCount > 60) return undefined;
    const text = el.textContent ?? "", mayBe = text.length < 20000 && /^\D*(\d\D*){47,110}$/.test(text) && /26\D*(\d\d?\D*)?27/.test(text);
    return mayBe ? memo("monthViews", 0, monthViews).find(({ box }) => box === el) : undefined;
  });
}

/** A month, and then each of its days. @param {MonthView} view @returns {Part[]} */
function calendarAsParts(view) {
  const days = view.days.map((day) => {
    const line = ancestry(day).slice(0, 4).filter((node) => holds(view.box, node) && textOf(node) === textOf(day));
    const el = line.find(isControl) ?? line.find(clickable) ?? day;
    const says = (/** @type {string} */ state) => line.some((node) => shownStates(node).includes(state) || attribute(node, "class").includes(state));
    return { role: isControl(el) ? roleOf(el) : "clickable", name: nameOf(el), handle: handleOf(el), states: ["selected", "disabled"].filter(says) };
  });
  return [{ role: "calendar", name: monthOf(view, /** @type {El} */ (ancestry(view.box).slice(0, 6).at(-1)), view.box) }, ...days];
}
