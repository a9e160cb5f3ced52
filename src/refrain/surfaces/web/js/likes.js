// For recording: finds the elements that are like one, by which the compiler proves a target while its page is there.

const MOST_COUNTERPARTS = 4;

/** Only what a target is matched against. @param {El} el */
const briefOf = (el) => ({ ...identityOf(el), parts: namePartsOf(el), column: columnOf(el), near: nearOf(el)[0] });

/** What stands in `other` where `el` stands in `item`. @param {El} el @param {El} item @param {El} other @returns {El | undefined} */
function counterpartIn(el, item, other) {
  const line = ancestry(el);
  /** @type {El | undefined} */ let found = other;
  for (const node of line.slice(0, line.indexOf(item)).reverse()) {
    const sameTag = (/** @type {El | null} */ parent) => (parent ? [...childrenOf(parent)].filter(isElement).filter((child) => child.localName === node.localName) : []);
    found = found && sameTag(found)[sameTag(parentOf(node)).indexOf(node)];
  }
  return found && rendered(found) ? found : undefined;
}

/** Its counterparts in the items beside one that holds it, each with its item. @param {El} el @param {El} item @returns {[El, El][]} */
function counterpartsBeside(el, item) {
  const alike = (/** @type {El} */ other) => other.localName === item.localName
    && (item.matches(`li,${TABLE_ROW},[role]`) ? attribute(other, "role") === attribute(item, "role") : lookAlike(item, other) || (item === el && sharesClass(item, other)));
  /** @type {[El, El][]} */ const found = [];
  for (const other of siblingsNear(item).filter(alike)) {
    const counterpart = counterpartIn(el, item, other);
    if (counterpart) found.push([counterpart, other]);
  }
  return found.slice(0, MOST_COUNTERPARTS);
}

/** @param {El} one @param {El} other */
const sharesClass = (one, other) => [...one.classList].some((name) => other.classList.contains(name));

/** The others of the list that it is an item of, as a menu's links or a board's cards are. @param {El} el */
function fellowsOf(el) {
  for (const item of ancestry(el).slice(0, 4)) {
    if (item !== el && piecesOf(item).some(({ holder }) => !isOwn(el, holder))) break;
    const found = item.matches("td,th,[role=cell],[role=gridcell]") ? [] : counterpartsBeside(el, item);
    if (found.length) return found.map(([fellow]) => fellow);
  }
  return [];
}

/** Whether lists like its own stand in other sections, as the columns of a board do. @param {El} el @param {El} item */
function hasListsBeside(el, item) {
  const title = sectionsOf(el)[0];
  return !!title && ancestry(item).slice(1, 6).some((box) => siblingsNear(box).some((other) => {
    const list = lookAlike(box, other) && counterpartIn(/** @type {El} */ (parentOf(item)), box, other);
    const [own, its] = [box, other].map((each) => each.getBoundingClientRect());
    return list && Math.abs(own.top - its.top) < 8 && own.left !== its.left && sectionsOf(/** @type {El} */ (list.firstElementChild ?? list))[0] !== title;
  }));
}

/** Selectors that find it alone in its row, and its counterpart alone in another. @param {El} el @param {El} row @param {[El, El][]} others */
function rowSelectorsOf(el, row, others) {
  const own = (/** @type {El} */ node) => [
    ...[...node.classList].map((name) => `.${CSS.escape(name)}`),
    ...[...node.attributes].filter(({ name, value }) => /^(data-[\w-]+|name|type|headers)$/.test(name) && /^[\w -]{1,40}$/.test(value)).map(({ name, value }) => `[${name}="${value}"]`)];
  const line = ancestry(el), above = line.slice(1, line.indexOf(row)).flatMap(own);
  const findsOnly = (/** @type {string} */ selector, /** @type {[El, El]} */ [one, item]) => {
    const found = within(item, selector).filter((each) => roleOf(each) === roleOf(one) && (each === one || rendered(each)));
    return found.length === 1 && found[0] === one;
  };
  return [...own(el), ...above.map((anchor) => `${anchor} ${CSS.escape(el.localName)}`)].slice(0, 30)
    .filter((selector) => findsOnly(selector, [el, row]) && (!others.length || others.some((other) => findsOnly(selector, other))));
}

/** The fields of ElementCapture that describe its likes. @param {El} el */
function likesOf(el) {
  const found = rowOf(el), row = found && found.kind !== "loose" ? found.node : null, role = roleOf(el);
  const others = row ? counterpartsBeside(el, row) : [];
  const usable = (/** @type {El} */ each) => roleOf(each) === role && (role || standsAlone(each)) && visible(visiblePartOf(each));
  const parts = row?.matches(NUMBERED_CELL) ? linesOf(row).flat() : row ? [row] : [];
  const inside = parts.flatMap((part) => [...(part.matches(NUMBERED_CELL) ? [part] : []), ...within(part, "*")]);
  const neighbours = inside.slice(0, 600).filter((each) => each === el || (usable(each) && parts.includes(/** @type {El} */ (rowOf(each)?.node)))).slice(0, 60);
  const words = [nameOf(el), ...namePartsOf(el)].flatMap((text) => text.split(/ ?[(（<]| [-–—·|] /)).map(lettersAndDigits).filter((word) => word.length > 2);
  const shares = (/** @type {El} */ each) => words.filter((word) => lettersAndDigits(nameOf(each)).includes(word)).length;
  const lookalikes = role && words.length > 1 ? withRoleAnywhere(role).slice(0, 1000).filter((each) => each !== el && shares(each) && usable(each)) : [];
  return {
    counterparts: others.map(([other]) => briefOf(other)),
    fellows: fellowsOf(el).map(briefOf),
    neighbours: neighbours.map(briefOf),
    place: neighbours.indexOf(el) + 1,
    lookalikes: lookalikes.sort((a, b) => shares(b) - shares(a)).slice(0, 20).map(briefOf),
    row_selectors: row && row !== el ? rowSelectorsOf(el, row, others) : [],
    on_a_board: found?.kind !== "table" && hasListsBeside(el, row ?? closest(el, "li,[role=listitem],[draggable=true]") ?? el),
  };
}
