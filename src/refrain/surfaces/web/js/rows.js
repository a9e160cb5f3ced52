// Finds the row that an element is in, be it a table's, a list's or a card, and that row's cells.

/** @typedef {{text: string, column?: string, own?: boolean, editable?: boolean, shared?: boolean, badge?: boolean, spans?: boolean}} Cell */

const HEADING = "h1,h2,h3,h4,h5,h6,[role=heading]";
const BADGE = "time,[role=status],[class*=status i],[class*=state i],[class*=badge i],[class*=pill i],[class*=chip i]";
const NO_ROW_BEYOND = "html,body,main,dialog,[role=dialog],[role=alertdialog],[role=main],nav,[role=toolbar],[role=tablist]";

/** Controls whose words are not the row's. @param {El} el */
const mute = (el) => el.matches("button,select,textarea,input,summary,[role=button],[role=menu],[role=menuitem]");

/**
 * The texts in an element that each stand by themselves. Highlighting does not part a text; any other element does.
 * @param {El} root @param {(el: El) => boolean} [skip] @returns {{text: string, holder: El}[]}
 */
function piecesOf(root, skip = mute, limit = 40) {
  /** @type {{text: string, holder: El}[]} */ const pieces = [];
  const shown = rendered(root);
  /** @param {El} holder */
  const walk = (holder) => {
    let run = "";
    const end = () => {
      if (/[\p{L}\p{N}]/u.test(run)) pieces.push({ text: collapseSpace(run).slice(0, 300), holder });
      run = "";
    };
    for (const child of childrenOf(holder)) {
      if (pieces.length >= limit) break;
      if (child.nodeType === Node.TEXT_NODE) run += child.nodeValue;
      if (!isElement(child) || NEVER_TEXT.has(child.localName) || (shown && !rendered(child))) continue;
      const midWord = /\w$/.test(run) || /^\w/.test(child.nextSibling?.nodeValue ?? "");
      if (child.matches("mark,wbr,.highlight") || (midWord && child.matches("b,i,em,strong,u") && !isIconText(child))) {
        run += child.textContent;
        continue;
      }
      end();
      if (!skip(child)) walk(child);
    }
    end();
  };
  walk(root);
  return pieces;
}

/** Whether a text is the element's own, or its label's. @param {El} el @param {El} holder */
const isOwn = (el, holder) => holds(el, holder) || isShownBy(el, holder) || closest(holder, "label")?.control === el;

/** @param {El} one @param {El} other */
function lookAlike(one, other) {
  if (one.localName !== other.localName || !other.firstElementChild) return false;
  const [own, its] = [one, other].map((el) => attribute(el, "id"));
  if (own && its && !/\d/.test(own + its) && !one.classList.length) return false; // two named parts of a layout
  const classed = one.classList.length > 0 || other.classList.length > 0;
  const sameClass = [...one.classList].some((name) => other.classList.contains(name));
  const shape = (/** @type {El} */ el) => elementsIn(el).slice(0, 2).map((child) => child.localName).join();
  const sameStart = one.firstElementChild?.localName === other.firstElementChild.localName;
  return classed ? (sameClass && sameStart) || (one.childElementCount > 1 && shape(one) === shape(other)) : sameStart;
}

/** @param {El} el @returns {El[]} */
function siblingsNear(el) {
  const near = [];
  let before = el.previousElementSibling, after = el.nextElementSibling;
  for (let count = 0; count < 4; count++, before = before?.previousElementSibling ?? null, after = after?.nextElementSibling ?? null) {
    near.push(before, after);
  }
  return /** @type {El[]} */ (near.filter(Boolean));
}

/** @param {El} el @returns {{node: El, kind: "table" | "list" | "loose"} | null} */
function rowOf(el) {
  return memo("row", el, () => {
    /** @type {El | null} */ let loose = null;
    let levels = 0;
    const tableRow = tableRowOf(el);
    // A row that holds another table, or a heading and a form, lays out the page and is no record.
    const record = tableRow && !tableRow.querySelector(`${TABLE},h1`) ? tableRow : null;
    if (record && !holds(record, closest(el, "[role=dialog],dialog"))) return { node: record, kind: "table" };
    for (const node of ancestry(el)) {
      if (node.matches(NO_ROW_BEYOND) || node === tableRow || (loose && ++levels > 3)) break;
      if (node === el && !el.matches("li,article,[role=listitem]")) continue;
      const pieces = memo("pieces", node, () => piecesOf(node)).filter(({ holder }) => node === el || !isOwn(el, holder));
      if (!pieces.length) continue;
      if (pieces.length > 30) break;
      if (node.matches("li,article,[role=listitem],[role=article]") && !node.querySelector("h1")) return { node, kind: "list" };
      if (siblingsNear(node).some((sibling) => lookAlike(node, sibling))) return { node, kind: "list" };
      // The one card that a list happens to hold today.
      if (/(^|[\s_-])(card|item|entry|result|tile)($|\s)/.test(attribute(node, "class")) && node.querySelector("b,strong,h3,h4,h5")
        && !node.querySelector("h1,h2,input,select,textarea,table")) return { node, kind: "list" };
      const titled = node.firstElementChild?.matches("h2,h3,h4,h5,h6") && !loose?.querySelector(`${HEADING},a,b,strong`);
      if (!loose || (titled && levels === 1)) loose = node;
    }
    return loose && { node: loose, kind: "loose" };
  });
}

/** Each cell of a table's row with its header: also those that reach into it from above, or are pinned beside it. @param {El} row @returns {[El, string][]} */
function headedCells(row) {
  const headers = headersOf(tableOf(row));
  /** @type {Map<El, string>} */ const headed = new Map();
  for (const line of linesOf(row)) line.forEach((cell, column) => headed.has(cell) || headed.set(cell, headers[column] ?? ""));
  // A cell that spans rows and holds much, such as a side bar, lays out the page and is no part of a record.
  return [...headed].filter(([cell]) => holds(row, cell) || memo("pieces", cell, () => piecesOf(cell)).length <= 10);
}

/** Whether a text is in one of the several records of a table that the element only stands beside. @param {El} el @param {El} holder */
function isInRecordBeside(el, holder) {
  const table = tableOf(holder);
  if (!table || holds(table, el) || !headersOf(table).some(Boolean)) return false;
  return memo("records", table, () => rowsIn(table).filter((row) => row.querySelector("td,[role=cell],[role=gridcell]")).length) > 1;
}

/** @param {El} el @returns {Cell[]} */
function cellsOf(el) {
  const row = rowOf(el);
  if (!row) return [];
  /** @type {[El, string][]} */ const parts = row.kind === "table" ? headedCells(row.node) : [[row.node, ""]];
  /** @type {Cell[]} */ const cells = [];
  const ownCell = parts.find(([part]) => holds(part, el))?.[0];
  for (const [part, column] of parts) {
    const from = cells.length;
    const pieces = memo("pieces", part, () => piecesOf(part)).filter(({ holder }) => row.kind !== "loose" || !isInRecordBeside(el, holder));
    const own = (/** @type {El} */ holder) => el !== row.node && isOwn(el, holder);
    const marks = (/** @type {El} */ holder) => ({ ...(holder.matches(BADGE) && { badge: true }), ...(row.kind !== "table" && isInAnEditor(holder) && { editable: true }) });
    cells.push(...pieces.map(({ text, holder }) => ({ text, column, own: own(holder), ...marks(holder) })));
    if (pieces.length > 1 && row.kind === "table") {
      cells.push({ text: textOf(part, mute, 300), column, own: pieces.some(({ holder }) => own(holder)) });
    }
    for (const field of row.kind === "loose" ? [] : within(part, "input")) {
      if (field.type === "text" && field.defaultValue && field !== el && !isPassword(field)) {
        cells.push({ text: collapseSpace(field.defaultValue), column, editable: true });
      }
    }
    if (row.kind === "table" && !pieces.length && !holds(part, el)) {
      // Some tables make the record's name a button.
      const buttons = within(part, "button");
      if (buttons.length === 1 && textOf(buttons[0])) cells.push({ text: textOf(buttons[0]), column, editable: true });
    }
    if (rowSpanOf(part) > (ownCell ? rowSpanOf(ownCell) : 1)) for (const cell of cells.slice(from)) cell.spans = true;
  }
  return cells.slice(0, 60);
}

/** @param {El} el */
function columnOf(el) {
  const row = rowOf(el);
  return row?.kind === "table" ? (headedCells(row.node).find(([cell]) => holds(cell, el))?.[1] ?? "") : "";
}

const rowTexts = () => keepEach("rowText", (row) => collapseSpace(row.textContent));

/** Marks the cells that another row has too. @param {El} row @param {Cell[]} cells */
function markShared(row, cells) {
  const others = elementsIn(row.parentElement).filter((other) => other !== row);
  const texts = others.map(rowTexts());
  for (const cell of cells) {
    const suspects = others.filter((_, index) => texts[index].includes(cell.text)).slice(0, 200);
    cell.shared = cell.spans || suspects.some((other) => piecesOf(other).some(({ text }) => text === cell.text));
  }
}
