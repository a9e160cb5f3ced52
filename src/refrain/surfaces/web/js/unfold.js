// Finds the controls that may unfold a target: disclosures, overflow menus, tabs and hover menus.

/** What opens the hidden box that an element is in, the outermost first. @param {El} el @returns {[El, string][]} */
function openersOf(el) {
  const box = ancestry(el).findLast((node) => !visible(node));
  const shown = box && parentOf(box);
  if (!box || !shown) return [];
  const details = closest(shown, "details:not([open])");
  if (details) return within(details, ":scope > summary").map((summary) => [summary, "tied"]);
  const ids = ancestry(el).filter((node) => holds(box, node)).map((node) => attribute(node, "id")).filter(Boolean);
  const pointing = ids.flatMap((id) => everywhere(["aria-controls~", "popovertarget", "commandfor"].map((name) => `[${name}="${CSS.escape(id)}"]`).join()));
  const before = /** @type {El | null} */ (box.previousElementSibling);
  const beside = before ? [before, ...within(before, CONTROLS)].filter((each) => isControl(each) || clickable(each)).slice(-1) : [];
  /** @type {[El, string][]} */ const found = [...pointing, ...referents(box, "aria-labelledby"), ...beside].map((each) => [each, "tied"]);
  return shown === document.body ? found : [...found, [before ?? shown, "tied hover"]];
}

/** @param {Query} query */
function gatherOpeners(query) {
  const hidden = narrowed({ name: query.name, row: query.row, css: query.css, near: query.near, role: query.name ? "" : query.role })
    .filter((el) => !visible(visiblePartOf(el))).slice(0, 5);
  let shut = everywhere("summary,[aria-expanded=false],[aria-haspopup]:not([aria-haspopup=false],[aria-expanded=true]),[popovertarget]")
    .filter((el) => el.localName !== "summary" || isCollapsed(el));
  if (query.row) shut = shut.filter(inRow(query.row));
  /** @type {[El, string][]} */ const all = [...hidden.flatMap(openersOf), ...shut.slice(0, 30).map((el) => /** @type {[El, string]} */ ([el, ""]))];
  const elements = all.filter(([el, how], index) => visible(el) && all.findIndex(([other, way]) => other === el && (way === how || !how)) === index).map(([el, how]) => {
    const facts = factsOf(el);
    facts.traits.push(...how.split(" ").filter(Boolean));
    return facts;
  });
  return { elements, count: elements.length };
}
