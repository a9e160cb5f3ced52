// Tells a tree item's own parts from those of the items inside it.

/** The tree item that an element is, or is the label of. @param {El} el */
const treeItemOf = (el) => (roleOf(el) === "treeitem" ? el : isControl(el) ? null : closest(el, "[role=treeitem]"));

/** @param {El} item @param {string} selector */
const ownParts = (item, selector) => within(item, selector).filter((el) => closest(el, "[role=treeitem]") === item);

/** The one box that ticks a tree item. @param {El} el @returns {El | null} */
function treeBoxOf(el) {
  const item = treeItemOf(el);
  const boxes = item ? ownParts(item, "input[type=checkbox],input[type=radio],[role=checkbox]").filter((box) => visible(visiblePartOf(box))) : [];
  return boxes.length === 1 ? boxes[0] : null;
}

/** The label of an item whose children show inside it, so that its middle is one of them. @param {El} el @returns {El | null} */
function treeLabelOf(el) {
  if (roleOf(el) !== "treeitem" || !within(el, "[role=treeitem]").some(visible)) return null;
  return ownParts(el, "*").find((part) => hasOwnText(part) && /[\p{L}\p{N}]/u.test(textOf(part)) && visible(part) && !isUnseen(part)) ?? null;
}

/** Some trees mark their leaves as shut too. A branch has items inside it, or shows an icon to open it. @param {El} el */
function mayHoldItems(el) {
  if (!el.matches("[role=treeitem][aria-expanded=false]")) return false;
  const isAnIcon = (/** @type {El} */ part) => visible(part) && !textOf(part) && !part.querySelector("input") && !closest(part, "label,input,[role=checkbox]");
  return !!el.querySelector("[role=treeitem]") || ownParts(el, "*").some(isAnIcon);
}

/** Whether what it may open and shut is open, as "true" or "false". A popup does not count. @param {El} el */
function expansionBy(el) {
  if (el.localName === "summary") return String(!!parentOf(el)?.open);
  if (roleOf(el) === "button" && el.matches("[aria-expanded]:not([aria-haspopup])")) return attribute(el, "aria-expanded");
  const item = closest(el, "[role=treeitem],tr[aria-expanded],[role=row][aria-expanded]");
  const isAnIcon = !!item && item !== el && !/[\p{L}\p{N}]/u.test(textOf(el, isIconText)) && checkedOf(el) === null && !takesText(el);
  return isAnIcon ? attribute(item, "aria-expanded") : "";
}

/** @param {El} el */
const treeParts = (el) => Object.entries({ box: treeBoxOf(el), label: treeLabelOf(el) }).flatMap(([kind, part]) => (part ? { kind, el: part } : []));
