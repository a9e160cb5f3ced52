// Finds rows and cells in plain boxes: those that are laid out as a grid, and lists of cards.

/** Those that are empty and very high only hold the place of rows that are not drawn. @param {El} el @returns {El[]} */
const shownChildren = (el) => /** @type {El[]} */ ([...childrenOf(el)].filter((child) => isElement(child) && rendered(child)
  && (child.firstChild || child.shadowRoot || child.matches("img,canvas") || child.getBoundingClientRect().height < 200)));

/** Whether two boxes may be rows of one table. @param {El} one @param {El} other */
function areAlike(one, other) {
  const [own, others] = [one, other].map(shownChildren), leftOf = (/** @type {El} */ el) => el.getBoundingClientRect().left;
  if (!own.length || !others.length) return true;
  const areAligned = own.length === others.length && leftOf(own[own.length - 1]) > leftOf(own[0]) && own.every((cell, at) => Math.abs(leftOf(cell) - leftOf(others[at])) < 2);
  const areKin = [...one.classList].some((name) => other.classList.contains(name)) || one.classList.length + other.classList.length === 0;
  return areAligned || own.map(kindOf).join() === others.map(kindOf).join()
    || (areKin && own[0].localName === others[0].localName) || (one.classList.length > 0 && kindOf(one) === kindOf(other));
}

/** Whether its parts stand above each other, and each has parts of its own. @param {El} box */
function isStackOfRows(box) {
  const parts = shownChildren(box);
  return !hasOwnText(box) && parts.length > 0 && parts.every((part) => part.childElementCount > 1 && part.localName === parts[0].localName)
    && parts.every((part, index) => !index || part.getBoundingClientRect().top >= parts[index - 1].getBoundingClientRect().bottom - 2);
}

/** Whether it is one card in sections, such as a head and a body, although each of them has parts as a row has. @param {El} box */
function isInSections(box) {
  const parts = shownChildren(box);
  return parts.length > 1 && parts.length < 5 && parts.every((part, at) => part.childElementCount > 1 && part.localName === parts[0].localName
    && shownChildren(part).some((inner) => inner.childElementCount < 2) && !parts.slice(0, at).some((other) => areAlike(part, other)));
}

/** The rows of boxes with no roles: children that have parts, or the lines of a CSS grid. @param {El} box @returns {DrawnRow[]} */
function boxRows(box) {
  const children = shownChildren(box);
  const isCard = (/** @type {El} */ el) => el.matches("article,li,[role=listitem],[role=article]");
  const partsOf = (/** @type {El} */ el) => (shownChildren(el).length === 1 && !hasOwnText(el) ? shownChildren(shownChildren(el)[0]) : shownChildren(el));
  const worded = children.filter((child) => child.textContent?.trim() || child.shadowRoot || child.querySelector("img"));
  /** @type {(el: El) => boolean} */
  const holdsRows = (el) => shownChildren(el).some((part) => part.childElementCount > 1 || (el.childElementCount < 4 && part.textContent === el.textContent && holdsRows(part)));
  if (worded.length === 1 && !isCard(worded[0]) && !isInSections(worded[0]) && holdsRows(worded[0])) return boxRows(worded[0]);
  const tracks = /grid/.test(styleOf(box).display) ? styleOf(box).gridTemplateColumns.split(" ").length : 1;
  const holdsCards = tracks > 1 && children.every((child) => isCard(child) || child.childElementCount === 1) && children.some((child) => partsOf(child).length > 1);
  if (tracks > 1 && !holdsCards && children.every((child) => styleOf(child).display !== "contents" && child.childElementCount < 2)) {
    return Array.from({ length: Math.ceil(children.length / tracks) }, (_, row) => children.slice(row * tracks, (row + 1) * tracks))
      .map((cells) => ({ node: cells[0], cells }));
  }
  const rest = unread(children);
  const kinds = new Set(rest.filter((child) => shownChildren(child).length + Number(isCard(child) && hasOwnText(child)) > 1).map(kindOf));
  const stacks = new Set(rest.filter((child) => !isCard(child) && isStackOfRows(child)));
  const sectioned = new Set([...stacks].filter(isInSections).map(kindOf));
  return rest.flatMap((child) => {
    const parts = shownChildren(child);
    // One whose head has no badge today is taken apart as the others are.
    const hasSections = stacks.has(child) ? isInSections(child) : sectioned.has(kindOf(child)) && parts.length > 1;
    if (hasSections) return [{ node: child, cells: parts.flatMap((part) => (hasOwnText(part) || !shownChildren(part).length ? part : shownChildren(part))) }];
    if (stacks.has(child)) return boxRows(child);
    // A card that has only its title today is still one of the cards.
    const count = parts.length + Number(hasOwnText(child)), isOfAKind = kinds.has(kindOf(child)) && (isCard(child) || child.classList.length > 0);
    const isRow = parts.length > 1 || partsOf(child).length > 1 || (count > 0 && isOfAKind) || (count > 1 && isCard(child));
    return isRow ? [{ node: child, cells: parts }] : [];
  });
}

/** Its tag and classes, which say what a part of a card is. @param {El} el */
const kindOf = (el) => [el.localName, ...el.classList, attribute(el, "itemprop")].filter(Boolean).join(" ");

/** The parts of a card, out of the one box that holds all of its text. @param {El[]} parts @returns {El[]} */
function unwrapped(parts) {
  const worded = parts.filter((part) => part.textContent?.trim());
  const body = worded.length === 1 && !hasOwnText(worded[0]) && worded[0].matches("a,div,section,span") ? worded[0] : null;
  return body && shownChildren(body).length ? parts.flatMap((part) => (part === body ? unwrapped(shownChildren(body)) : part)) : parts;
}

/** Headings between rows are those of groups. A single one is the list's title. @param {DrawnRow[]} rows @returns {DrawnRow[]} */
function withHeadings(rows) {
  const all = rows.flatMap((row, at) => {
    const above = /** @type {El | null} */ (row.node.previousElementSibling);
    const isHeading = above?.matches("h1,h2,h3,h4,h5,h6,[role=heading]") && rendered(above) && above !== rows[at - 1]?.node && !rows[at - 1]?.cells.includes(above);
    return above && isHeading ? [/** @type {DrawnRow} */ ({ node: above, cells: [above], part: "remark" }), row] : row;
  });
  return all.length > rows.length + 1 ? all : rows;
}

/** @param {El} box @returns {Drawn} */
function drawnBoxes(box) {
  const rows = boxRows(box);
  if (!rows.length) throw new Error("it has no rows and columns");
  const marked = (/** @type {El} */ cell) => Number(styleOf(cell).fontWeight) >= 600 || !!cell.querySelector("b,strong")
    || /head|\bth\b|hdr/i.test(`${attribute(cell, "class")} ${attribute(parentOf(cell) ?? cell, "class")}`);
  const isMarked = (/** @type {DrawnRow | undefined} */ row) => !!row && row.cells.length > 1 && row.cells.every(marked);
  if (isMarked(rows[0]) && !isMarked(rows[1])) {
    return { root: box, names: rows[0].cells.map(headerText), headers: rows[0].cells, rows: withHeadings(rows.slice(1)), otherRows: 1 };
  }
  const areCards = rows[0].node !== rows[0].cells[0];
  const read = areCards ? rows.map(({ node, cells }) => ({ node, cells: unwrapped(cells) })) : rows;
  return { root: box, names: [], headers: [], otherRows: 0, areCards, rows: withHeadings(read) };
}

/**
 * The kind and text of each part of a row, with the texts that stand loose between its elements.
 * @param {DrawnRow} row @param {boolean} isCard its loose texts come last, so that one more or less renumbers no element
 */
function partsOfRow({ node, cells }, isCard) {
  /** @type {{node: Node, kind: string, text: string}[]} */ const loose = [];
  let open = null;
  for (const child of childrenOf(node)) {
    if (isElement(child)) open = null;
    if (child.nodeType !== Node.TEXT_NODE) continue;
    if (!open) loose.push((open = { node: child, kind: "text", text: "" }));
    open.text += child.nodeValue;
  }
  const texts = loose.map((part) => ({ ...part, text: collapseSpace(part.text) })).filter(({ text }) => /[^\s·•|,;:/()–—-]/.test(text));
  const parts = [...cells.map((cell) => ({ node: /** @type {Node} */ (cell), kind: kindOf(cell), text: cellText(cell) })), ...texts];
  return texts.length && !isCard ? parts.sort((one, other) => (one.node.compareDocumentPosition(other.node) & Node.DOCUMENT_POSITION_FOLLOWING ? -1 : 1)) : parts;
}
