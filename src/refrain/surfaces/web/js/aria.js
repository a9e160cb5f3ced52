// Computes roles and accessible names, because asking the browser takes seconds on a large page.

/** @type {Record<string, string>} */
const TAG_ROLES = {
  article: "article", aside: "complementary", button: "button", dd: "definition", details: "group", dialog: "dialog",
  dt: "term", fieldset: "group", form: "form", h1: "heading", h2: "heading", h3: "heading", h4: "heading",
  h5: "heading", h6: "heading", img: "img", li: "listitem", main: "main", menu: "list", nav: "navigation", ol: "list",
  option: "option", output: "status", p: "paragraph", progress: "progressbar", search: "search", summary: "button",
  table: "table", td: "cell", textarea: "textbox", tr: "row", ul: "list",
};
/** @type {Record<string, string>} */
const INPUT_ROLES = {
  button: "button", checkbox: "checkbox", file: "button", hidden: "", image: "button", number: "spinbutton",
  radio: "radio", range: "slider", reset: "button", search: "searchbox", submit: "button",
};
const FIELD_ROLES = new Set(["textbox", "searchbox", "combobox", "spinbutton", "slider", "listbox"]);
const TOGGLE_ROLES = new Set(["checkbox", "radio", "switch", "menuitemcheckbox", "menuitemradio"]);
const PRESS_ROLES = new Set(["button", "link", "menuitem", "tab", "option", "treeitem", ...TOGGLE_ROLES]);
const NAMED_BY_CONTENT = new Set([...PRESS_ROLES, "heading", "cell", "gridcell", "columnheader", "rowheader", "tooltip"]);
const CONTROLS = `a[href],area[href],button,input:not([type=hidden]),select,textarea,summary,[contenteditable]:not([contenteditable=false]),${[
  ...PRESS_ROLES, ...FIELD_ROLES].map((role) => `[role=${role}]`)}`;

/** @param {El} el */
const editingHost = (el) => el.isContentEditable && !parentOf(el)?.isContentEditable && el !== document.documentElement
  || (document.designMode === "on" && el === document.body);

/** @param {El} el @returns {string} */
function roleOf(el) {
  const given = attribute(el, "role").trim().split(" ")[0];
  if (given && !/^(none|presentation|generic)$/.test(given)) return given === "image" ? "img" : given;
  if (given && !el.matches(CONTROLS)) return "";
  switch (el.localName) {
    case "a":
    case "area":
      return el.hasAttribute("href") ? "link" : "";
    case "input":
      return el.list && /^(text|search|email|tel|url)$/.test(el.type) ? "combobox" : (INPUT_ROLES[el.type] ?? "textbox");
    case "select":
      return el.multiple || el.size > 1 ? "listbox" : "combobox";
    case "th":
      return el.scope === "row" || (el.scope !== "col" && parentOf(el)?.querySelector(":scope > td")) && !closest(el, "thead")
        ? "rowheader" : "columnheader";
    case "header":
    case "footer":
      return closest(el, "main,article,section,aside,nav,dialog,[role=main],[role=dialog]") ? "" : el.localName === "header" ? "banner" : "contentinfo";
    case "section":
      return el.hasAttribute("aria-label") || el.hasAttribute("aria-labelledby") ? "region" : "";
  }
  return editingHost(el) ? "textbox" : Object.hasOwn(TAG_ROLES, el.localName) ? TAG_ROLES[el.localName] : "";
}

/** @param {El} el */
const isControl = (el) => el.matches(CONTROLS);

/** An element with no role that a page has made clickable. @param {El} el */
function clickable(el) {
  return memo("clickable", el, () => {
    if (/^(html|body|label|form|main|table|tbody|ul|ol|nav|iframe)$/.test(el.localName) || isControl(el)) return false;
    const parent = parentOf(el);
    if (styleOf(el).cursor === "pointer" && (!parent || styleOf(parent).cursor !== "pointer")) return true;
    if (attribute(el, "draggable") === "true" || el.hasAttribute("onclick")) return true;
    return el.childElementCount < 8 && listensTo(el, PRESSES) && !el.querySelector(CONTROLS);
  });
}

/** The elements that an attribute such as aria-labelledby points at. @param {El} el @param {string} name @returns {El[]} */
function referents(el, name) {
  const root = /** @type {Document} */ (el.getRootNode());
  return attribute(el, name).split(/\s+/).flatMap((id) => /** @type {El | null} */ (id && root.getElementById?.(id)) || []);
}

const LOADING = /^loading$/i; // a spinner's label, which some libraries keep on the arrow that takes its place

/**
 * What an element says when it is part of a name. An icon's word stands between two NULs.
 * @param {El} el @param {El} named @param {boolean} hiddenToo @returns {string}
 */
function nameText(el, named, hiddenToo) {
  let text = "";
  for (const child of childrenOf(el)) {
    if (text.length > 1000) break;
    if (child.nodeType === Node.TEXT_NODE) text += child.nodeValue?.replace(/\s+/g, " ");
    if (!isElement(child) || child === named || NEVER_TEXT.has(child.localName)) continue;
    if (attribute(child, "aria-hidden") === "true" || (!hiddenToo && !rendered(child))) continue;
    // A field's value is left out, unlike in the standard: a name must not change as the job types.
    if (/^(select|textarea|input)$/.test(child.localName) || attribute(child, "role") === "group") continue;
    const own = attribute(child, "aria-label") || attribute(child, "alt") || svgTitle(child);
    const gap = inline(child) && !own ? "" : " ";
    const mark = (own ? LOADING.test(own) && !child.textContent?.trim() : isIconText(child) && hasWords(child.textContent ?? "")) ? "\0" : "";
    text += gap + mark + (own || nameText(child, named, hiddenToo)) + mark + gap;
  }
  return text;
}

/** @param {El} el */
const svgTitle = (el) => (el.localName === "svg" ? (el.querySelector(":scope > title")?.textContent ?? "") : "");

/** Its name without the words of icon fonts and spinners, unless it has no others, and its name with them. @param {El} el */
function spellingsOf(el) {
  return memo("spellings", el, () => {
    const raw = rawName(el, roleOf(el)), tidied = (/** @type {string} */ text) => collapseSpace(text).slice(0, 500);
    const full = tidied(raw.replaceAll("\0", "")), plain = raw.includes("\0") ? tidied(raw.replace(/\0[^\0]*\0/g, " ")) : full;
    return { plain: /\p{L}/u.test(plain) || /\0loading\0/i.test(raw) ? plain : full, full };
  });
}

/** An icon's word stays in a name where it is all that tells a control from one beside it. @param {El} el @returns {string} */
function nameOf(el) {
  const { plain, full } = spellingsOf(el);
  const isTwin = (/** @type {El} */ other) => spellingsOf(other).plain === plain && spellingsOf(other).full !== full && visible(other);
  const beside = () => within(ancestry(el).slice(0, 3).at(-1) ?? el, CONTROLS).slice(0, 30).filter((other) => !holds(el, other) && !holds(other, el));
  return plain !== full && memo("twinned", el, () => beside().some(isTwin)) ? full : plain;
}

/** The other spelling of a name that has an icon's word in it; "" for any other. @param {El} el */
const aliasOf = (el) => Object.values(spellingsOf(el)).find((name) => name !== nameOf(el)) ?? "";

/** @param {El} el @param {string} role */
function rawName(el, role) {
  const says = (/** @type {El} */ part) => attribute(part, "aria-label") || nameText(part, el, !rendered(part));
  // A custom select is often "labelled" by its own current value.
  const isItsValue = (/** @type {El} */ part) => (FIELD_ROLES.has(role) || el.matches(DRAWN_SELECT)) && (holds(el, part) || !!closest(part, "[role=option]"));
  const labellers = referents(el, "aria-labelledby").filter((part) => !isItsValue(part));
  let name = labellers.map(says).join(" ").trim() || attribute(el, "aria-label").trim();
  if (!name && (/^(input|select|textarea|button|output|meter|progress)$/.test(el.localName) || editingHost(el))) name = labelsOf(el).map(says).join(" ").trim();
  if (name) return name;
  if (el.localName === "input" && /^(submit|reset|button|image)$/.test(el.type)) {
    name = attribute(el, "alt") || attribute(el, "value") || { submit: "Submit", reset: "Reset" }[String(el.type)] || "";
  } else if (/^(img|area|svg)$/.test(el.localName)) {
    name = attribute(el, "alt") || svgTitle(el);
  } else if (/^(fieldset|table|details)$/.test(el.localName)) {
    const caption = elementsIn(el).find((child) => child.matches("legend,caption,summary"));
    name = caption ? says(caption) : "";
  } else if (el.localName === "option") {
    name = el.label;
  } else if (NAMED_BY_CONTENT.has(role) || (!FIELD_ROLES.has(role) && (clickable(el) || hasOwnText(el)))) {
    name = collapseSpace(says(el));
  }
  // A title often ends in the element's access key, as in "Edit [e]", which is no part of what it is called.
  const title = attribute(el, "title").replace(el.hasAttribute("accesskey") ? /\s*\[[^\]]{1,16}\]$/ : /$^/, "");
  name ||= title || attribute(el, "placeholder") || attribute(el, "aria-placeholder");
  if (name || !(PRESS_ROLES.has(role) || clickable(el))) return name;
  const drawn = ["::before", "::after"].map((pseudo) => /^"(.*)"$/.exec(getComputedStyle(el, pseudo).content)?.[1] ?? "");
  return collapseSpace(drawn.join("")) || attribute(within(el, "[title]")[0] ?? el, "title") || textOf(el);
}

/** @type {WeakSet<El>} A "show" button does not make a password any less of one. */ const oncePasswords = new WeakSet();

/** Pages also put "new-password" on search boxes and other plain fields, only to keep autofill away. @param {El} el */
function isPassword(el) {
  if (el.localName !== "input") return false;
  if (el.type === "password") oncePasswords.add(el);
  const picks = el.matches("[type=search],[list],[aria-autocomplete],[role=searchbox],[role=combobox],[role=combobox] *");
  const isNamed = /pass(?!port|eng)|pwd|(?:^|[^a-z])pw(?:$|[^a-z])/i.test(`${el.name} ${el.id} ${el.placeholder} ${el.labels?.[0]?.textContent}`);
  const isMarked = /current-password$/.test(el.autocomplete) || (/new-password$/.test(el.autocomplete) && isNamed);
  return oncePasswords.has(el) || (isMarked && !picks) || styleOf(el).getPropertyValue("-webkit-text-security") === "disc";
}

/** @param {El} el */
const takesText = (el) => el.localName === "textarea" || editingHost(el)
  || (el.localName === "input" && !/^(button|checkbox|file|hidden|image|radio|reset|submit)$/.test(el.type));

/** Whether a person can type in it. A select's field may be there only to take the focus. @param {El} el */
const takesKeys = (el) => takesText(el) && !el.readOnly && !disabled(el) && attribute(el, "inputmode") !== "none";

/** @param {El} el @returns {string} */
function valueOf(el) {
  if (el.localName === "select") return [...el.selectedOptions].map((option) => collapseSpace(option.label)).join(", ");
  if (isDrawnSelect(el) && !takesKeys(el) && !el.hasAttribute("aria-valuetext")) return heldBy(el)?.join(", ") ?? "";
  if (el.localName === "input" && el.type === "file") return [...el.files].map((file) => file.name).join(", ");
  if (/^(input|textarea|output|progress|meter|button)$/.test(el.localName)) return String(el.value);
  if (editingHost(el)) return el.innerText.replace(/\n$/, "").replace(/[\u200b\ufeff]/g, "");
  return attribute(el, "aria-valuetext") || attribute(el, "aria-valuenow");
}

/** @type {WeakMap<El, boolean>} What an input's aria-checked said when it last agreed with the input. */ const lastAgreed = new WeakMap();

/** A page may keep only one of an input's two states up to date. Where they differ, the one that has moved counts. @param {El} el */
function checkedOfInput(el) {
  const said = attribute(el, "aria-checked"), own = !!el.checked;
  if (!/^(true|false)$/.test(said)) return own;
  if ((said === "true") === own) lastAgreed.set(el, own);
  return (said === "true") === own ? own : !lastAgreed.get(el);
}

/** True or false, or null where it cannot be checked. @param {El} el */
function checkedOf(el) {
  if (el.localName === "input" && /^(checkbox|radio)$/.test(el.type)) return checkedOfInput(el);
  const state = attribute(el, "aria-checked") || attribute(el, "aria-pressed");
  return state || TOGGLE_ROLES.has(roleOf(el)) ? state === "true" : null;
}

/** Whether it is neither on nor off, as a box is that stands for several others. @param {El} el */
const halfTicked = (el) => (el.type === "checkbox" && !!el.indeterminate) || (attribute(el, "aria-checked") || attribute(el, "aria-pressed")) === "mixed";

/** @param {El} el */
const disabled = (el) => el.matches(":disabled") || !!closest(el, "[aria-disabled=true],button:disabled");
