// Finds the rows and cells of a table, an ARIA grid, or plain boxes that are laid out as one, as they are drawn now.

/** @typedef {{node: El, cells: El[], part?: "remark" | "footer"}} DrawnRow Its cells are by column, with gaps where none is drawn. */
/** @typedef {{root: El, names: string[], headers: El[], rows: DrawnRow[], otherRows: number, areCards?: boolean}} Drawn */

/** Those that are empty and very high only hold the place of rows that are not drawn. @param {El} el @returns {El[]} */
const shownChildren = (el) => /** @type {El[]} */ ([...childrenOf(el)].filter((child) => isElement(child) && rendered(child)
  && (child.firstChild || child.shadowRoot || child.matches("img,canvas") || child.getBoundingClientRect().height < 200)));

/** Rows that end above this height in the window have been read. */
let readAbove = -Infinity;

/** Leaves out most rows that have been read, so that a list which keeps growing is not gone through again and again. @param {El[]} rows */
function unread(rows) {
  if (rows.length < 200 || readAbove === -Infinity || styleOf(rows[100]).position === "absolute") return rows;
  const isRead = (/** @type {El} */ row) => row.getClientRects().length > 0 && row.getBoundingClientRect().bottom < readAbove;
  const last = rows.findLastIndex((row) => isRead(row) && !closest(row, "tfoot"));
  return rows.filter((row, at) => at < 10 || at >= last || row.hidden || row.style.display === "none");
}

/** The rows of boxes with no roles: children that have parts, or the lines of a CSS grid. @param {El} box @returns {DrawnRow[]} */
function boxRows(box) {
  const children = shownChildren(box);
  const isCard = (/** @type {El} */ el) => el.matches("article,li,[role=listitem],[role=article]");
  const partsOf = (/** @type {El} */ el) => (shownChildren(el).length === 1 && !hasOwnText(el) ? shownChildren(shownChildren(el)[0]) : shownChildren(el));
  const worded = children.filter((child) => child.textContent?.trim() || child.shadowRoot || child.querySelector("img"));
  /** @type {(el: El) => boolean} */
  const holdsRows = (el) => shownChildren(el).some((part) => part.childElementCount > 1 || (el.childElementCount < 4 && part.textContent === el.textContent && holdsRows(part)));
  if (worded.length === 1 && !isCard(worded[0]) && holdsRows(worded[0])) return boxRows(worded[0]);
  const tracks = /grid/.test(styleOf(box).display) ? styleOf(box).gridTemplateColumns.split(" ").length : 1;
  const holdsCards = tracks > 1 && children.every((child) => isCard(child) || child.childElementCount === 1) && children.some((child) => partsOf(child).length > 1);
  if (tracks > 1 && !holdsCards && children.every((child) => styleOf(child).display !== "contents" && child.childElementCount < 2)) {
    return Array.from({ length: Math.ceil(children.length / tracks) }, (_, row) => children.slice(row * tracks, (row + 1) * tracks))
      .map((cells) => ({ node: cells[0], cells }));
  }
  const rest = unread(children);
  const kinds = new Set(rest.filter((child) => shownChildren(child).length > 1).map(kindOf));
  return rest.flatMap((child) => {
    const parts = shownChildren(child);
    const isGroup = !isCard(child) && parts.length > 0 && parts.every((part) => part.childElementCount > 1 && part.localName === parts[0].localName)
      && parts.every((part, index) => !index || part.getBoundingClientRect().top >= parts[index - 1].getBoundingClientRect().bottom - 2);
    if (isGroup) return boxRows(child);
    // A card that has only its title today is still one of the cards.
    const isRow = parts.length > 1 || partsOf(child).length > 1 || (parts.length === 1 && kinds.has(kindOf(child)) && (isCard(child) || child.classList.length > 0));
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

/** @param {El} box @returns {Drawn} */
function drawnBoxes(box) {
  const rows = boxRows(box);
  if (!rows.length) throw new Error("it has no rows and columns");
  const marked = (/** @type {El} */ cell) => Number(styleOf(cell).fontWeight) >= 600 || !!cell.querySelector("b,strong")
    || /head|\bth\b|hdr/i.test(`${attribute(cell, "class")} ${attribute(parentOf(cell) ?? cell, "class")}`);
  const isMarked = (/** @type {DrawnRow | undefined} */ row) => !!row && row.cells.length > 1 && row.cells.every(marked);
  if (isMarked(rows[0]) && !isMarked(rows[1])) {
    return { root: box, names: rows[0].cells.map(headerText), headers: rows[0].cells, rows: rows.slice(1), otherRows: 1 };
  }
  const areCards = rows[0].node !== rows[0].cells[0];
  return { root: box, names: [], headers: [], otherRows: 0, areCards, rows: areCards ? rows.map(({ node, cells }) => ({ node, cells: unwrapped(cells) })) : rows };
}

/** Whether a row only holds the place of others, or measures the columns. @param {El} row @param {number} width */
function isSpacer(row, width) {
  if (attribute(row, "aria-hidden") === "true" || !cellsIn(row).length) return true;
  if (row.textContent?.trim() || row.querySelector("img,svg,input,select") || row.hasAttribute("aria-rowindex")) return false;
  const { height } = row.getBoundingClientRect();
  const isSized = [row, ...cellsIn(row)].some((part) => part.style.height), isAtAnEnd = !row.previousElementSibling || !row.nextElementSibling;
  return height > 200 || (row.localName === "tr" && isSized && isAtAnEnd) || (height < 1 && styleOf(row).display !== "contents") || (row.localName === "tr" && row.cells.length === 1 && width > 1);
}

/** @param {El} table @returns {Drawn} */
function drawnTable(table) {
  const [head, body] = headAndBody(table), names = columnNames(table, headerText);
  const mayCut = readAbove > -Infinity && !body.querySelector("td[rowspan],tbody [rowspan],[aria-rowspan]");
  const all = mayCut ? unread(within(body, TABLE_ROW)).filter((row) => tableOf(row) === body) : rowsIn(body), headerRows = ownHeaderRows(head);
  // A grid's head may also hold a row of filters.
  const heads = new Set(headerRows.map((row) => row.parentNode).filter((box) => !box?.contains(all.at(-1) ?? null)));
  const isFilter = (/** @type {El} */ row) => row.localName !== "tr" && heads.has(row.parentNode) && !textOf(row, isAside);
  const isHeading = (/** @type {El} */ row) => !!closest(row, "thead") || isFilter(row) || (names.length > 0 && isHeaderRow(row));
  const nodes = all.filter((row) => rendered(row) && !isHeading(row) && !isSpacer(row, names.length));
  /** @type {Map<number, DrawnRow>} */ const byIndex = new Map();
  /** @type {DrawnRow[]} */ const rows = [];
  layOut(nodes).forEach((cells, at) => {
    const node = nodes[at], index = numberIn(node, "aria-rowindex"), pinned = byIndex.get(index);
    if (index && pinned && isBeside(pinned.node, node)) {
      const overlaps = cells.some((_, column) => pinned.cells[column]) && !cellsIn(node)[0].hasAttribute("aria-colindex");
      return void (overlaps ? pinned.cells.push(...cells) : Object.assign(pinned.cells, cells));
    }
    // One cell across the whole table is a remark, such as "No results".
    const isRemark = names.length > 1 && cells.length >= names.length && cells[0] === cells.at(-1) && node.contains(cells[0]);
    /** @type {DrawnRow} */ const row = { node, cells, part: isRemark ? "remark" : parentOf(node)?.localName === "tfoot" ? "footer" : undefined };
    byIndex.set(index, row);
    rows.push(row);
  });
  const indexes = new Set(), others = [...new Set([...headerRows, ...all])].filter((row) => !rendered(row) || isHeading(row));
  for (const row of others) indexes.add(numberIn(row, "aria-rowindex") || row);
  return { root: body, names, headers: Object.assign([], ...layOut(headerRows)), rows, otherRows: indexes.size };
}

/** A table that holds only the headers may have its rows in plain boxes below it. @param {Drawn} head @returns {Drawn} */
function withBoxesBelow(head) {
  const body = /** @type {El | undefined} */ (ancestry(head.root).slice(0, 3).map((node) => node.nextElementSibling).find(Boolean));
  const rows = body && head.names.length > 1 && follows(body, head.root) ? boxRows(body) : [];
  return body && rows.length && rows.every(({ cells }) => cells.length === head.names.length) ? { ...head, root: body, rows } : head;
}

/** Throws if the element is not, and does not hold, one table. @param {El} el @returns {Drawn} */
function drawnIn(el) {
  const all = el.matches(TABLE) ? [/** @type {El} */ (tableOf(el))] : within(el, TABLE).filter((table) => visible(table) && tableOf(table) === table);
  const tables = new Set(all.map((table) => headAndBody(table)[1]));
  if (tables.size > 1) throw new Error(`it holds ${tables.size} tables`);
  let drawn = tables.size ? drawnTable([...tables][0]) : drawnBoxes(el);
  if (!drawn.rows.length) drawn = withBoxesBelow(drawn);
  // A grid that places its rows itself keeps them in any order, and parks spare ones far above.
  if (drawn.rows.slice(0, 100).some(({ node }) => styleOf(node).position === "absolute")) {
    const boxOf = (/** @type {El} */ node) => memo("box", node, () => node.getBoundingClientRect());
    drawn.rows = drawn.rows.filter(({ node }) => boxOf(node).bottom > boxOf(parentOf(node) ?? node).top - 900)
      .sort((one, other) => Math.round(boxOf(one.node).top - boxOf(other.node).top) || boxOf(one.node).left - boxOf(other.node).left);
  }
  return drawn;
}
