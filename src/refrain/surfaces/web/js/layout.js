// Lays a table's cells out in rows and columns, through spans, pinned parts, and a head that is a table of its own.

const TABLE_ROW = "tr,[role=row]";
const TABLE = "table,[role=table],[role=grid],[role=treegrid]";
const CELL = "td,th,[role=cell],[role=gridcell],[role=rowheader],[role=columnheader]";
const NUMBERED_CELL = ":is([role=cell],[role=gridcell])[aria-rowindex][aria-colindex]";
const JOINS_ROWS = "[rowspan],[aria-rowspan],[aria-rowindex]"; // without these, a row element holds all of its cells
const COLUMN_HEADER = "th,[role=columnheader]";
const ROW_HEADER = "[scope=row],[scope=rowgroup],[role=rowheader]";

/** @param {El} el @param {string} name */
const numberIn = (el, name) => Math.max(0, parseInt(attribute(el, name)) || 0);

/** A span of 0 reaches to the end of its group of rows. @param {El} cell */
const rowSpanOf = (cell) => (cell.rowSpan === 0 ? Infinity : Math.max(cell.rowSpan ?? 1, numberIn(cell, "aria-rowspan")));

/** @param {El} cell */
const colSpanOf = (cell) => Math.min(1000, Math.max(cell.colSpan ?? 1, numberIn(cell, "aria-colspan")));

/** The table that an element is in. A grid may be made of several tables, which are then only its parts. @param {El | null} el @returns {El | null} */
function tableOf(el) {
  const table = closest(el, TABLE);
  if (!table) return null;
  return memo("table", table, () => {
    const outer = closest(parentOf(table), `${TABLE},${TABLE_ROW},${CELL},caption`);
    return outer?.matches(TABLE) ? tableOf(outer) : table;
  });
}

/** @param {El} table @returns {El[]} */
const rowsIn = (table) => memo("rowsIn", table, () => within(table, TABLE_ROW).filter((row) => tableOf(row) === table));

/** @param {El} row @returns {El[]} */
function cellsIn(row) {
  const direct = /** @type {El[]} */ ([...childrenOf(row)].filter((child) => isElement(child) && child.matches(CELL)));
  if (direct.length && (row.localName === "tr" || direct.length === row.childElementCount)) return direct;
  const nested = within(row, CELL).filter((cell) => closest(cell, TABLE_ROW) === row);
  return nested.length ? nested : direct.length ? direct : elementsIn(row);
}

/** For each row, the cell in each of its columns. One that spans is in every place that it covers. @param {El[]} rows @returns {El[][]} */
function layOut(rows) {
  /** @type {El[][]} */ const grid = rows.map(() => []);
  rows.forEach((row, down) => {
    let across = 0;
    for (const cell of cellsIn(row)) {
      while (grid[down][across]) across++;
      across = (numberIn(cell, "aria-colindex") || across + 1) - 1;
      const width = colSpanOf(cell), end = Math.min(rows.length, down + rowSpanOf(cell));
      for (let below = down; below < end && (row.localName !== "tr" || rows[below].parentNode === row.parentNode); below++) {
        for (let column = across; column < across + width; column++) grid[below][column] = cell;
      }
      across += width;
    }
  });
  return grid;
}

/** The row element around this. In a grid that is drawn column by column, its numbered cell stands for one. @param {El} el */
const tableRowOf = (el) => closest(el, TABLE_ROW) ?? closest(el, NUMBERED_CELL);

/** The cells that have the same row number, by column. @param {El} cell @param {El} table */
function numberedLine(cell, table) {
  const byRow = memo("numbered", table, () => Map.groupBy(within(table, NUMBERED_CELL), (each) => numberIn(each, "aria-rowindex")));
  /** @type {El[]} */ const line = [];
  for (const each of byRow.get(numberIn(cell, "aria-rowindex")) ?? []) line[numberIn(each, "aria-colindex") - 1] = each;
  return line;
}

/** The cells of a row by column. A grid that pins columns draws a row in several parts, each with a line. @param {El} row @returns {El[][]} */
function linesOf(row) {
  const table = tableOf(row);
  if (!table) return layOut([row]);
  if (row.matches(NUMBERED_CELL)) return [numberedLine(row, table)];
  const lineOf = (/** @type {El} */ part) => memo("lines", table, () => {
    const rows = withinBig(table, "[rowspan],[aria-rowspan]").length ? rowsIn(table).filter(rendered) : [];
    return new Map(layOut(rows).map((line, index) => [rows[index], line]));
  }).get(part) ?? layOut([part])[0];
  const index = numberIn(row, "aria-rowindex");
  const parts = index ? memo("parts", table, () => Map.groupBy(rowsIn(table), (each) => numberIn(each, "aria-rowindex"))).get(index) : null;
  return (parts ?? [row]).filter((part) => part === row || isBeside(part, row)).map(lineOf);
}

/** The cells that belong to a row although another row element holds them. @param {El} row @returns {El[]} */
function cellsFromOtherRows(row) {
  const table = tableOf(row);
  if (!table || !withinBig(table, JOINS_ROWS).length) return [];
  return linesOf(row).flat().filter((cell) => !row.contains(cell));
}

/** @param {El} one @param {El} other */
const isBeside = (one, other) => rendered(one) && one.parentNode !== other.parentNode
  && Math.abs(one.getBoundingClientRect().top - other.getBoundingClientRect().top) < 8;

/** Whether it has nothing to say but headers of columns. @param {El} row */
function isHeaderRow(row) {
  const cells = cellsIn(row);
  if (closest(row, "thead")) return cells.length > 0;
  return cells.some((cell) => cell.matches(COLUMN_HEADER) && !cell.matches(ROW_HEADER)) && cells.every((cell) => cell.matches(COLUMN_HEADER) || !textOf(cell));
}

/** Whether a row that looks like headers is a group's heading, or a record with no text beside its own header. @param {El} row @param {El[]} above */
function beginsTheBody(row, above) {
  const cells = cellsIn(row), next = /** @type {El | null} */ (row.nextElementSibling);
  if (closest(row, "thead") || cells.some((cell) => cell.matches("[scope=col],[role=columnheader]"))) return false;
  if (cells.length === 1) return above.some((header) => cellsIn(header).length > 1) && colSpanOf(cells[0]) >= layOut(above)[0].length;
  const tags = (/** @type {El} */ each) => cellsIn(each).map((cell) => cell.localName).join();
  return cells.at(-1)?.localName === "td" && (above.some((header) => cellsIn(header).length > 1) || (!!next && tags(next) === tags(row)));
}

/** The rows of headers that a table begins with. @param {El} table @returns {El[]} */
function ownHeaderRows(table) {
  return memo("headerRows", table, () => {
    const rows = [];
    for (const row of keep("allRows", table, () => /** @type {NodeListOf<El>} */ (table.querySelectorAll(withoutTheAbsent(TABLE_ROW) || "tr")))) {
      if (tableOf(row) !== table || !row.firstElementChild) continue;
      if (!isHeaderRow(row) || beginsTheBody(row, rows)) break;
      rows.push(row);
    }
    // A grid that places its parts itself may have its head after its body.
    return rows.length || !table.querySelector("[role=columnheader]") ? rows : rowsIn(table).filter((row) => row.querySelector("[role=columnheader]") && isHeaderRow(row));
  });
}

/** The table that holds a table's headers, and the one that holds its rows. Mostly both are itself. @param {El} table @returns {[El, El]} */
function headAndBody(table) {
  return memo("headAndBody", table, () => {
    const onlyHeads = (/** @type {El} */ each) => ownHeaderRows(each).length > 0
      && within(each, TABLE_ROW).every((row) => ownHeaderRows(each).includes(row) || !textOf(row));
    // To size its columns, a body may repeat the headers with no height.
    const headless = (/** @type {El} */ each) => ownHeaderRows(each).every((row) => row.getBoundingClientRect().height < 4);
    if (!headless(table) && (table.querySelector("td,[role=cell],[role=gridcell]")?.textContent?.trim() || !onlyHeads(table))) return [table, table];
    const around = ancestry(table).slice(1, 6).map((box) => within(box, TABLE).filter((each) => tableOf(each) === each && rendered(each)));
    const tables = around.find((each) => each.length > 1) ?? [], at = tables.indexOf(table);
    const [head, body] = headless(table) ? [tables[at - 1], table] : [table, tables[at + 1]];
    return at >= 0 && head && body && onlyHeads(head) && headless(body) && follows(body, head) ? [head, body] : [table, table];
  });
}

/** Whether a table begins where another does, with no text between them. @param {El} body @param {El} head */
function follows(body, head) {
  const between = new Range();
  between.setStartAfter(head);
  between.setEndBefore(body);
  return !between.toString().trim() && Math.abs(body.getBoundingClientRect().left - head.getBoundingClientRect().left) < 20;
}

/** The names of a table's columns. Headers above each other are joined. @param {El} table @param {(cell: El) => string} read @returns {string[]} */
function columnNames(table, read) {
  /** @type {string[]} */ const names = [];
  for (const line of layOut(ownHeaderRows(headAndBody(table)[0]))) {
    line.forEach((cell, column) => {
      const above = names[column] ?? "", text = read(cell);
      names[column] = above === text || above.endsWith(` ${text}`) ? above : collapseSpace(`${above} ${text}`);
    });
  }
  return names;
}

/** @param {El} part */
const isSortMark = (part) => /sort(options|priority)/.test(attribute(part, "class")) || isIconText(part);

/** @param {El | null} table @returns {string[]} */
const headersOf = (table) => (table ? memo("headers", table, () => columnNames(table, (cell) => textOf(cell, isSortMark, 80))) : []);
