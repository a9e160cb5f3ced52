// Gathers what stands around a table and may tell of further rows: counts, page numbers and buttons. acting/tables/extent.py reads it.

const PAGER_CONTROL = "a,button,[role=button],[role=link],input[type=button],input[type=submit],input[type=image]";

/** The parts of the page that are about this table and no other, the nearest first. @param {Drawn} drawn @param {El} el @returns {El[]} */
function regionsAround(drawn, el) {
  const isOther = (/** @type {El} */ table) => !holds(table, drawn.root) && headAndBody(table)[1] !== drawn.root && visible(table)
    && headersOf(table).length > 1;
  const hasOther = (/** @type {El} */ box) => [box, ...within(box, TABLE)].some((table) => table.matches(TABLE) && isOther(table));
  const rows = new Set(drawn.rows.filter((row) => !row.part).flatMap((row) => [row.node, ...(row.node === row.cells[0] ? row.cells : [])]));
  const holders = new Set([...new Set([...rows].map(parentOf))].flatMap(ancestry));
  /** @type {(box: El) => El[]} */
  const outsideRows = (box) => (rows.has(box) || box.matches(`thead,${COLUMN_HEADER}`) ? [] : holders.has(box) ? [...childrenOf(box)].filter(isElement).flatMap(outsideRows) : [box]);
  const regions = outsideRows(el), open = { nextElementSibling: true, previousElementSibling: true };
  for (const node of ancestry(el)) {
    if (node !== el && node.matches(`body,main,[role=main],[role=tabpanel],${DIALOG}`)) break;
    for (const way of /** @type {(keyof open)[]} */ (Object.keys(open))) {
      const found = [];
      for (let other = /** @type {El | null} */ (node[way]); other && open[way] && found.length < 30; other = /** @type {El | null} */ (other[way])) {
        open[way] = !hasOther(other);
        if (open[way] && !other.matches("aside,script,style") && rendered(other)) found.push(other);
      }
      // What stands between two tables is the pager of the upper one.
      if (open[way] || way === "nextElementSibling") regions.push(...found);
    }
  }
  return regions;
}

/** @param {El} el */
const marksOf = (el) => `${attribute(el, "class")} ${attribute(el, "id")} ${attribute(el, "aria-label")}`;

/** @param {El} el */
const isInPager = (el) => ancestry(el).slice(0, 5).some((node) => /pag(er|in)|pagenav|\bpages\b/i.test(marksOf(node)));

/** @param {El} el */
const looksDisabled = (el) => disabled(el) || ancestry(el).slice(0, 2).some((node) => /(^|[\s_-])disabled($|\s)/i.test(attribute(node, "class")));

/** @param {El} el @returns {El | undefined} */
const controlAround = (el) => ancestry(el).slice(0, 3).find((node) => node.matches("a[href],button,[role=button],[role=link]") || clickable(node));

/** @param {El} holder @param {number} number */
function pageNumberOf(holder, number) {
  const control = controlAround(holder);
  const isMarked = ancestry(holder).slice(0, 3).some((node) => node.matches("[aria-current]:not([aria-current=false])")
    || (/(^|[\s_-])(active|current|selected)($|\s)/i.test(attribute(node, "class")) && collapseSpace(node.textContent).length < 24));
  return { number, is_current: isMarked || !control || looksDisabled(control) };
}

/** @param {Drawn} drawn @param {El} el */
function surroundingsOf(drawn, el) {
  const regions = regionsAround(drawn, el);
  /** @type {Set<El>} */ const boxes = new Set();
  /** @type {{holder: El, number: number}[]} */ const numbers = [];
  let budget = 3000;
  for (const region of regions) {
    const walker = document.createTreeWalker(region, NodeFilter.SHOW_TEXT);
    for (let node; budget-- > 0 && (node = walker.nextNode()); ) {
      const text = node.nodeValue ?? "", holder = parentOf(node);
      if (!/\d/.test(text) || text.length > 400 || !holder || !rendered(holder) || closest(holder, "select")) continue;
      const alone = /^[\s|[\]()]*(\d{1,6})[\s|[\]()]*$/.exec(text);
      if (alone && numbers.length < 200) numbers.push({ holder, number: Number(alone[1]) });
      for (const box of ancestry(holder).slice(0, 3)) {
        if (boxes.size < 100) boxes.add(box);
        if (box === region) break;
      }
    }
  }
  const texts = [...boxes].filter((box) => !box.matches(PAGER_CONTROL))
    .map((box) => ({ text: textOf(box, (part) => part.matches(PAGER_CONTROL), 161), in_pager: isInPager(box), in_control: !!closest(box, CONTROLS) }));
  const runOf = (/** @type {El} */ holder) => ancestry(holder).slice(0, 4).find((box) => numbers.filter((each) => box.contains(each.holder)).length > 1);
  const runs = [...Map.groupBy(numbers, ({ holder }) => runOf(holder))].flatMap(([box, run]) => (box && run.some(({ holder }) => controlAround(holder))
    ? { numbers: run.map(({ holder, number }) => pageNumberOf(holder, number)), in_pager: isInPager(box) } : []));
  const controls = regions.flatMap((region) => [region, ...within(region, PAGER_CONTROL).slice(0, 60)]).filter((each) => each.matches(PAGER_CONTROL));
  return {
    texts: texts.filter(({ text }) => text.length <= 160 && /\d/.test(text)),
    runs,
    controls: controls.slice(0, 150).filter(visible).map((control) => ({
      name: nameOf(control).slice(0, 60),
      role: roleOf(control),
      in_pager: isInPager(control),
      says_next: /\bnext\b/i.test(attribute(control, "rel")) || (isInPager(control) && /next/i.test(`${marksOf(control)} ${marksOf(parentOf(control) ?? control)}`)),
      is_enabled: !looksDisabled(control) && !!controlAround(control) || (control.localName === "input" && !control.disabled),
    })),
  };
}
