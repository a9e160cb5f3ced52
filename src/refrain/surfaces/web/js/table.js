// Reads a table, an ARIA grid, or plain boxes that are laid out as one.

/** @param {El} cell */
function cellText(cell) {
  const fields = within(cell, "input:not([type=hidden]),select,textarea").filter((field) => visible(field) && !isPassword(field));
  const said = [textOf(cell, undefined, 100000), ...fields.filter((field) => takesText(field) || field.localName === "select").map(valueOf)];
  const ticked = fields.filter((field) => field.type === "checkbox" && field.checked).map(() => "true");
  return collapseSpace(said.join(" ")) || within(cell, "img[alt]").map((image) => image.alt).join(" ") || ticked.join(" ");
}

/** @param {El} el @returns {El[]} */
const shownChildren = (el) => /** @type {El[]} */ ([...childrenOf(el)].filter((child) => isElement(child) && rendered(child)));

/** The rows of boxes with no roles: children with as many parts each, or the lines of a CSS grid. @param {El} box @returns {El[][]} */
function boxRows(box) {
  const children = shownChildren(box);
  if (children.length === 1 && shownChildren(children[0]).some((part) => part.childElementCount > 1)) return boxRows(children[0]);
  const tracks = /grid/.test(styleOf(box).display) ? styleOf(box).gridTemplateColumns.split(" ").length : 1;
  if (tracks > 1 && children.every((child) => styleOf(child).display !== "contents" && child.childElementCount < 2)) {
    return Array.from({ length: Math.ceil(children.length / tracks) }, (_, row) => children.slice(row * tracks, (row + 1) * tracks));
  }
  return children.flatMap((child) => {
    const parts = shownChildren(child);
    const isGroup = parts.length > 0 && parts.every((part) => part.childElementCount > 1) && parts.every((part, index) =>
      !index || part.getBoundingClientRect().top >= parts[index - 1].getBoundingClientRect().bottom - 2);
    return isGroup ? boxRows(child) : parts.length > 1 ? [parts] : [];
  });
}

/** @param {El} el @returns {{columns: string[], rows: [El, string[]][]}} */
function tableNow(el) {
  const inner = within(el, TABLE).filter(visible);
  const table = el.matches(TABLE) ? el : inner.length === 1 ? inner[0] : null;
  if (!table && inner.length) throw new Error(`it holds ${inner.length} tables`);
  if (table) {
    const columns = Array.from(headersOf(table), (name) => name ?? "");
    const rows = within(table, TABLE_ROW).filter((row) => closest(parentOf(row), TABLE) === table && rendered(row) && !closest(row, "thead"));
    const isHeader = (/** @type {El} */ row) => cellsIn(row).every((cell) => cell.matches("th,[role=columnheader]") || !textOf(cell)) && !!row.querySelector("th,[role=columnheader]");
    // One cell across the whole table is a remark, such as "No results".
    const isRemark = (/** @type {El} */ row) => columns.length > 1 && cellsIn(row).length === 1 && cellsIn(row)[0].colSpan >= columns.length;
    const body = rows.filter((row) => !(columns.length && isHeader(row)) && !isRemark(row) && cellsIn(row).length);
    return { columns, rows: layOut(body).map((line, index) => [body[index], Array.from(line, (cell) => (cell ? cellText(cell) : ""))]) };
  }
  const rows = boxRows(el);
  if (!rows.length) throw new Error("it has no rows and columns");
  const marked = (/** @type {El} */ cell) => Number(styleOf(cell).fontWeight) >= 600 || !!cell.querySelector("b,strong")
    || /head|\bth\b|hdr/i.test(`${attribute(cell, "class")} ${attribute(parentOf(cell) ?? cell, "class")}`);
  const headed = rows[0].every(marked) && !(rows[1] ?? []).every(marked) || (rows.length === 1 && rows[0].every(marked));
  return { columns: headed ? rows[0].map(cellText) : [], rows: rows.slice(headed ? 1 : 0).map((cells) => [cells[0], cells.map(cellText)]) };
}

/** Scrolls through a table that draws only the rows that show. @param {string} handle @param {number} limit */
async function readTable(handle, limit) {
  const el = nodeOf(handle);
  if (!el) return { problem: "it is gone" };
  try {
    const first = tableNow(el);
    const box = ancestry(first.rows[0]?.[0] ?? null).find((node) => scrolls(node) && node !== document.scrollingElement);
    const span = first.rows.length ? first.rows[first.rows.length - 1][0].getBoundingClientRect().bottom - first.rows[0][0].getBoundingClientRect().top : 0;
    if (!box || span > box.scrollHeight - box.clientHeight) return { columns: first.columns, rows: first.rows.map(([, texts]) => texts) };
    /** @type {Map<number, string[]>} */ const byOffset = new Map();
    const start = box.scrollTop;
    for (let top = 0, last = -1; byOffset.size <= limit; top += box.clientHeight * 0.8) {
      box.scrollTo({ top, behavior: "instant" });
      if (box.scrollTop === last) break;
      last = box.scrollTop;
      await nextFrame();
      await nextTask();
      memos = new Map();
      for (const [row, texts] of tableNow(el).rows) {
        const offset = Math.round(row.getBoundingClientRect().top - box.getBoundingClientRect().top + box.scrollTop);
        byOffset.set([offset - 1, offset + 1].find((near) => byOffset.has(near)) ?? offset, texts);
      }
    }
    box.scrollTo({ top: start, behavior: "instant" });
    return { columns: first.columns, rows: [...byOffset].sort(([a], [b]) => a - b).map(([, texts]) => texts) };
  } catch (error) {
    return { problem: /** @type {Error} */ (error).message };
  }
}
