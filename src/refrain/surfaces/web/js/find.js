// Gathers candidates. Whatever is ruled out here could not have passed in Python, which has the rules.

/** @typedef {{role?: string, name?: string, near?: string, row?: string, css?: string, xpath?: string, nth?: string | number}} Query */

const CROWD = 2000; // elements with one role and text
const TEXT_INPUT = "input[type=text],input:not([type])";

/** Selectors that hold at least every element of a role. @type {Record<string, string>} */
const ROLE_TAGS = {
  button: "button,input,summary", link: "a,area", textbox: "input,textarea,[contenteditable],body", searchbox: "input",
  checkbox: "input", radio: "input", spinbutton: "input", slider: "input", combobox: "input,select", listbox: "select",
  heading: "h1,h2,h3,h4,h5,h6", cell: "td", row: "tr", rowheader: "th", columnheader: "th", option: "option", table: "table",
};

/** @param {Query} query @returns {El[]} */
function selected({ css, xpath }) {
  if (css) return followed(css);
  const result = document.evaluate(String(xpath), document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
  return Array.from({ length: result.snapshotLength }, (_, index) => /** @type {Node} */ (result.snapshotItem(index))).filter(isElement);
}

/** Whether a target with no role can mean it: it is a control, or says something and is no part of one. @param {El} el */
function standsAlone(el) {
  if (NEVER_TEXT.has(el.localName) || el.matches("html,body,option") || (el.localName === "label" && el.control)) return false;
  if (isControl(el)) return true;
  const outer = closest(parentOf(el), CONTROLS);
  if (outer && PRESS_ROLES.has(roleOf(outer)) && roleOf(outer) !== "treeitem") return false;
  if (clickable(el)) return true;
  if (!hasOwnText(el) && !el.matches("[aria-label],[title],[alt]")) return false;
  return !ancestry(el).slice(1, 4).some((above) => clickable(above) && nameOf(above) === nameOf(el));
}

/** @param {string} row @returns {(el: El) => boolean} */
function inRow(row) {
  const parts = row.split(" | ").map(lettersAndDigits), words = row.split(/\s+/).map(lettersAndDigits);
  const has = (/** @type {El} */ node) => memo("hasRow", node, () => {
    let text = node.textContent ?? "";
    if (roots().length > 1) text += textOf(node);
    const found = (/** @type {string} */ all) => parts.every((part) => all.includes(part));
    return found(lettersAndDigits(text)) || found(lettersAndDigits(textOf(node, mute) + within(node, "input").map((field) => field.defaultValue)));
  });
  const rowAround = keepEach("tableRow", tableRowOf), rowText = rowTexts();
  const hasFields = everywhere(TEXT_INPUT).length > 0, hasSpans = everywhere(JOINS_ROWS).length > 0;
  const hasQuickly = (/** @type {El} */ node) => memo("hasRowQuickly", node, () => {
    if (roots().length > 1 || (hasFields && node.querySelector(TEXT_INPUT))) return true;
    const text = lettersAndDigits(rowText(node));
    // A key may span a cell's hidden parts, so its words are looked for one by one.
    return words.every((word) => text.includes(word));
  });
  return (el) => {
    const tableRow = rowAround(el);
    const others = tableRow && hasSpans ? memo("otherCells", tableRow, () => cellsFromOtherRows(tableRow)) : [];
    if (others.length) {
      const text = lettersAndDigits([tableRow, ...others].map((node) => node?.textContent).join(""));
      if (words.every((word) => text.includes(word))) return true;
    }
    if (tableRow && !hasQuickly(tableRow)) return false;
    const node = rowOf(el)?.node;
    return !!node && has(node);
  };
}

/** @param {string} [role] @returns {El[]} */
function withRoleAnywhere(role) {
  return role ? mayHaveRole(role).filter((el) => roleOf(el) === role) : everywhere("*");
}

/** @param {string} role */
const mayHaveRole = (role) => everywhere(Object.hasOwn(ROLE_TAGS, role) ? `${ROLE_TAGS[role]},[role]` : "*");

/** What a selector finds. With a role, it may point at a part of the control, or at a box around it. @param {Query} query */
function selectedControls(query) {
  if (!query.role) return selected(query);
  const control = (/** @type {El} */ el) => ["get", "click", "fill", "check"].map((verb) => intendedControl(el, verb)).find((each) => roleOf(each) === query.role);
  return [...new Set(selected(query).flatMap((el) => (roleOf(el) === query.role ? el : control(el) ?? [])))];
}

/** @param {Query} query @param {boolean} [partly] the name may be only some of an element's @returns {El[]} */
function narrowed(query, partly = false) {
  const { role, name, near, row, css, xpath } = query;
  const letters = (/** @type {string} */ text) => lettersAndDigits(text).replace(/\p{N}/gu, "");
  let pool = css || xpath ? selectedControls(query) : withRoleAnywhere(role);
  if (row) pool = pool.filter(inRow(row));
  if (name) {
    const wanted = letters(name), word = lettersAndDigits(name.split(/[^\p{L}]+/u).sort((a, b) => b.length - a.length)[0]);
    // Computing a name is slow, so elements that could not have this one are passed over first.
    const could = (/** @type {El} */ el) => el.childElementCount > 0 || !el.firstChild || el.shadowRoot || labelsOf(el).length > 0
      || el.matches("[aria-label],[aria-labelledby],[title]") || lettersAndDigits(el.textContent ?? "").includes(word);
    const whole = lettersAndDigits(name);
    const fits = (/** @type {string} */ its) => (role === "option" ? letters(its).startsWith(wanted) : letters(its) === wanted) || (partly && lettersAndDigits(its).includes(whole));
    pool = pool.filter((el) => could(el) && (role || el.childElementCount < 30) && (fits(nameOf(el)) || (!!aliasOf(el) && fits(aliasOf(el))) || (partly && el.matches("[aria-label],[aria-labelledby]") && lettersAndDigits(el.textContent ?? "") === whole)));
    const exact = pool.filter((el) => lettersAndDigits(nameOf(el)) === whole);
    if (pool.length > 50 && exact.length) pool = exact;
  }
  if (!role && !css && !xpath) pool = pool.filter(standsAlone);
  if (near) pool = pool.filter((el) => lettersAndDigits(nearOf(el)[0]) === lettersAndDigits(near));
  return oneForEachControl(pool);
}

/** Visible ones first, so that the limit cuts hidden ones. @param {El[]} pool @param {number} limit @param {string[]} [extra] traits */
function described(pool, limit, extra = []) {
  const shown = pool.filter((el) => visible(visiblePartOf(el)));
  const hidden = shown.length < limit ? pool.filter((el) => !shown.includes(el)).slice(0, 20) : [];
  const elements = [...shown.slice(0, limit), ...hidden].map((el) => factsOf(el));
  for (const facts of elements) facts.traits.push(...extra);
  return { elements, count: shown.length };
}

/** @param {Query} query @param {number} limit @param {boolean} fromEnd */
function gather(query, limit, fromEnd) {
  let pool = query.nth && !query.row ? narrowed(query) : [];
  if (!pool.some(visible)) pool = narrowed(query, true);
  // One that has the very name is always preferred, so those that differ in a number need not be described.
  const exact = query.name && !query.nth ? pool.filter((el) => lettersAndDigits(nameOf(el)) === lettersAndDigits(String(query.name))) : [];
  if (exact.some((el) => visible(visiblePartOf(el)))) pool = exact;
  return described(fromEnd ? pool.filter(visible).slice(-limit) : pool, limit, query.css || query.xpath ? ["matched"] : []);
}

/**
 * For healing: all that have one of these roles, in the target's row. Past the limit, those that share a word with
 * its name go first.
 * @param {Query} query @param {string[]} roles @param {number} limit
 */
function gatherLike({ name, row, css, xpath, role }, roles, limit) {
  const pressed = PRESS_ROLES.has(role ?? "");
  let pool = everywhere("*").filter((el) => (role ? roles.includes(roleOf(el)) : true) && !NEVER_TEXT.has(el.localName));
  if (row) pool = pool.filter(inRow(row));
  pool = pool.filter((el) => isControl(el) || (pressed && !roleOf(el) ? clickable(el) && standsAlone(el) : roleOf(el) && role || standsAlone(el)));
  if (pool.length > limit) {
    const words = (name ?? "").split(/\s+/).map(lettersAndDigits).filter(Boolean);
    const rank = new Map(pool.map((el) => [el, Number(!words.some((word) => lettersAndDigits(nameOf(el)).includes(word))) + Number(!!closest(el, TABLE_ROW)) / 2]));
    pool.sort((a, b) => Number(rank.get(a)) - Number(rank.get(b)));
  }
  const found = described(pool, limit);
  // What the selector finds may have another role by now.
  /** @type {Set<El | null>} */ const chosen = new Set(css || xpath ? [...selectedControls({ role, css, xpath }), ...selected({ css, xpath })] : []);
  for (const facts of found.elements) if (chosen.has(nodeOf(facts.handle))) facts.traits.push("matched");
  return found;
}

/** The controls in floating boxes. */
const gatherOverlays = () => described(everywhere(CONTROLS).filter((el) => visible(el) && (overlayOf(el) || window !== top)), 60);

/** The control that a person would mean by pointing at this part of it. @param {El} el @param {string} verb @returns {El} */
function intendedControl(el, verb) {
  if (/^(get|expect|wait|snapshot|scroll|drop)$/.test(verb)) return el;
  if (verb === "select" && !closest(el, `${CONTROLS},label`)) return selectAt(el) ?? el;
  const label = closest(el, "label");
  if (label?.control && !closest(el, CONTROLS)) return label.control;
  const only = (/** @type {(el: El) => boolean} */ fits) => {
    const inner = fits(el) ? [el] : within(el, CONTROLS).filter((each) => fits(each) && visible(visiblePartOf(each)));
    return inner.length === 1 ? inner[0] : null;
  };
  if (verb === "fill" || verb === "type") return ancestry(el).find(takesText) ?? only(takesText) ?? el;
  if (verb === "check" || verb === "uncheck") return treeItemOf(el) ?? only((each) => checkedOf(each) !== null) ?? el;
  const control = closest(el, CONTROLS);
  const showsChoice = !!control && roleOf(control) === "combobox" && !holds(control, closest(el, "li"));
  const isItsLabel = !!control && roleOf(control) !== "treeitem" && !!textOf(el) && textOf(el, isIconText) === textOf(control, isIconText);
  if (control && (control === el || (PRESS_ROLES.has(roleOf(control)) && (!clickable(el) || isItsLabel)) || showsChoice)) return control;
  return ancestry(el).slice(0, 4).find((above) => clickable(above) && nameOf(above) === nameOf(el)) ?? el;
}

/**
 * The smallest elements that say a text: all of it if any do, else as a part. A word that an icon font draws counts
 * only where no element says all of the text without.
 * @param {string} text @returns {{pool: El[], partial: boolean}}
 */
function elementsWithText(text, partly = false, iconsToo = false) {
  const plain = (/** @type {string} */ words) => collapseSpace(words).toLowerCase().replace(/(?<=\p{sc=Han}) (?=\p{sc=Han})/gu, "");
  const wanted = plain(text), key = lettersAndDigits(text);
  const says = (/** @type {El} */ el) => plain(el.matches("input,area") ? nameOf(el) : textOf(el, iconsToo ? undefined : isIconText, 5000));
  /** @type {El[]} */ const found = [];
  let hasMetIcons = false;
  /** @param {El} el @returns {boolean} */
  const search = (el) => {
    if (NEVER_TEXT.has(el.localName) || el.matches("select,textarea") || !lettersAndDigits(el.textContent ?? "").includes(key) || !rendered(el)) return false;
    hasMetIcons ||= isIconText(el) || elementsIn(el).some(isIconText);
    if (!iconsToo && isIconText(el)) return false;
    const inner = elementsIn(el).filter(search).length > 0;
    return inner || (says(el).includes(wanted) && found.push(el) > 0);
  };
  for (const root of roots()) elementsIn(root).forEach(search);
  found.push(...everywhere("input[type=submit],input[type=button],input[type=reset],area[href]").filter((el) => says(el).includes(wanted)));
  const whole = found.filter((el) => says(el) === wanted && visible(el));
  const drawn = !iconsToo && hasMetIcons && (partly || !whole.length) ? elementsWithText(text, partly, true) : null;
  if (drawn && (partly || !drawn.partial || !found.length)) return drawn;
  return partly || !whole.length ? { pool: found, partial: true } : { pool: whole, partial: false };
}

/**
 * What a command's TARGET points at.
 * @param {Query & {text?: string, label?: string, focus?: boolean}} address @param {string} verb @param {number} limit
 */
function lookUp(address, verb, limit) {
  let pool, partial = false;
  if (address.focus) {
    const el = focused();
    pool = el && !el.matches("iframe,frame") && (el !== document.body || editingHost(el)) && (window === top || document.hasFocus()) ? [el] : [];
  } else if (address.text) {
    ({ pool, partial } = elementsWithText(address.text));
  } else if (address.label) {
    const fields = everywhere(`${CONTROLS},[aria-label],[aria-labelledby],output`);
    const labelled = fields.filter((el) => FIELD_ROLES.has(roleOf(el)) || TOGGLE_ROLES.has(roleOf(el)) || el.matches(DRAWN_SELECT) || labelsOf(el).length || el.matches("input,[aria-label],[aria-labelledby]"));
    const wanted = lettersAndDigits(address.label) || address.label;
    const words = (/** @type {El} */ el) => (nameOf(el) || nearOf(el)[0]).replace(/[\s:：*]+$/, "");
    const whole = labelled.filter((el) => words(el).toLowerCase() === collapseSpace(address.label).replace(/[\s:：*]+$/, "").toLowerCase());
    const containing = () => labelled.filter((el) => [words(el), aliasOf(el)].some((each) => lettersAndDigits(each).includes(wanted)));
    // A button "Login" does not keep `fill` from the field "Login name".
    const onlyPressed = /^(fill|type)$/.test(verb) && whole.length > 0 && whole.every((el) => isSubmit(el) || roleOf(el) === "link" || el.matches("button:not([role],[aria-haspopup],[aria-expanded])"));
    partial = !whole.length || (onlyPressed && containing().some(takesText));
    pool = partial ? containing() : whole;
    const captioned = whole.length ? [] : controlsCaptioned(address.label, verb);
    if (captioned.length) [pool, partial] = [captioned, false];
  } else {
    pool = narrowed({ ...address, row: undefined, name: address.row ? undefined : address.name });
  }
  if (address.row) pool = pool.filter(inRow(address.row));
  pool = oneForEachControl([...new Set(pool.map((el) => intendedControl(el, verb)))]);
  return { ...described(pool, limit), partial };
}

/** Those first that have the same text near them, and then those whose rows have most of these cells. @param {El[]} pool @param {Cell[]} cells */
function byLikeness(pool, cells, near = "") {
  const rowAround = keepEach("tableRow", tableRowOf), rowText = rowTexts();
  const likeness = (/** @type {El} */ el) => {
    const row = rowAround(el) ?? rowOf(el)?.node, all = row ? rowText(row) : "";
    return cells.filter(({ text }) => row && all.includes(text)).length + (near && nearOf(el)[0] === near ? 100 : 0);
  };
  return pool.map((el) => ({ el, score: likeness(el) })).sort((a, b) => b.score - a.score).map(({ el }) => el);
}

/**
 * An element's likeliest twins, where thousands of rows have one; else null. To name each of them and see whether it
 * shows would take most of a step, and would only add the element's position, which a row with a key does not need.
 * @param {El} el @param {Query} query @param {Cell[]} cells @param {(other: El) => boolean} isTwin
 */
function likeliestOfACrowd(el, { role, name }, cells, isTwin) {
  const crowd = !role || !name ? [] : Object.hasOwn(ROLE_TAGS, role) ? mayHaveRole(role) : withRoleAnywhere(role);
  const text = el.textContent;
  let alike = 0;
  if (!crowd.includes(el) || !crowd.some((other) => other.textContent === text && ++alike > CROWD)) return null;
  const twins = [];
  for (const other of byLikeness(crowd, cells)) if (other !== el && roleOf(other) === role && isTwin(other) && twins.push(other) === 200) return twins;
  return null;
}

/**
 * For recording: the elements most easily taken for one, which may be in another frame.
 * @param {Query} query @param {{handle: string, near: string, cells: Cell[]}} like
 */
function rivals(query, like) {
  const el = nodeOf(like.handle);
  // A replay passes over what is behind a dialog, and the days of other months, so neither counts towards a position.
  const isOutside = (/** @type {El} */ day) => dayTraits(day).includes("outside");
  const counts = (/** @type {El} */ other) => visible(visiblePartOf(other)) && (!el || ((isBehind(el) || !isBehind(other)) && isOutside(el) === isOutside(other)));
  const name = lettersAndDigits(query.name ?? ""), isNamesake = (/** @type {El} */ other) => !query.name || lettersAndDigits(nameOf(other)) === name;
  const element = el && factsOf(el, true), hasKey = element?.cells.some((cell) => cell.shared === false && !cell.own && !cell.editable);
  const twins = el && hasKey && isNamesake(el) ? likeliestOfACrowd(el, query, like.cells, (other) => isNamesake(other) && counts(other)) : null;
  const pool = twins ?? narrowed(query).filter((other) => other === el || counts(other));
  const others = pool.filter((other) => other !== el), same = pool.filter(isNamesake);
  const ranked = twins ?? (others.length > 30 ? byLikeness(others, like.cells, others.length < CROWD ? like.near : "") : others);
  return {
    element,
    rivals: ranked.slice(0, 30).map((other) => factsOf(other)),
    likes: el ? likesOf(el) : {},
    position: twins ? -1 : el ? same.indexOf(el) + 1 : 0,
    count: same.length,
    labels: [...new Set(everywhere(CONTROLS).slice(0, 400).filter(visible).map((other) => `${roleOf(other)} ${nameOf(other).slice(0, 60)}`))],
  };
}

/** The frames that show, as handles of the elements that hold them. */
const frameHandles = () => (window.length || roots().length > 1 ? everywhere("iframe,frame").filter(visible) : [])
  .filter((el) => el.clientWidth > 2 && el.clientHeight > 2).slice(0, 30)
  .map((el) => ({ handle: handleOf(el), sections: [attribute(el, "title") || attribute(el, "aria-label"), ...sectionsOf(el)].filter(Boolean),
    overlay: overlayOf(el) ? attribute(el, "title") || "frame" : "", headings: pageFacts().headings }));
