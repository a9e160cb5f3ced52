// Collects what markup says of a control apart from its label: its icon, its style, its request, its form and its question.

const PRESSABLE = "a[href],button,input[type=submit],input[type=button],input[type=image],[role=button],[role=link]";
const TEXT_FIELDS = "input,textarea,[contenteditable]:not([contenteditable=false])";
const COMMAND_KEY = /^_?(action|do|op|cmd|intent)$/;

/** The control that a press on it sets off, and the custom element that only wraps that control. @param {El} el @returns {El[]} */
function controlAndHost(el) {
  const control = roleOf(el) ? el : (closest(el, PRESSABLE) ?? el);
  return control.parentNode instanceof ShadowRoot ? [control, /** @type {El} */ (control.parentNode.host)] : [control];
}

/** @param {El} el */
const canBePressed = (el) => /^(button|link|menuitem|img|)$/.test(roleOf(el));

/** "DeleteIcon" and "btn-danger" as words. @param {string} name */
const wordsOfName = (name) => name.replace(/([a-z])([A-Z])/g, "$1 $2").replace(/[\W_]+/g, " ").toLowerCase();

/** Its classes, without those that apply only in some state, such as "invalid:border-danger". @param {El} el */
const plainClasses = (el) => attribute(el, "class").split(/\s+/).filter((name) => /^i-/.test(name) || !name.includes(":"));

/** The last part of an address, which names its picture. @param {string} address */
const pictureName = (address) => (/^["']?data:/.test(address) ? "" : address.replace(/\?[^#]*/, "").split(/[/#]/).at(-1) ?? "");

/** The names that may say what its icon shows. @param {El} el @returns {string[]} */
function iconsOf(el) {
  if (!canBePressed(el)) return [];
  const owners = controlAndHost(el), parts = [...owners];
  for (const part of parts) {
    if (part === owners[1]) continue;
    parts.push(...[...childrenOf(part)].filter(isElement).filter((child) => !isControl(child) && !child.matches("path,style")
      && styleOf(child).display !== "none"));
    if (parts.length > 16) return []; // a card or a row, in which an icon is only a detail
  }
  const names = parts.flatMap((part) => {
    const naming = part === owners[0] ? /icon/ : /icon|^(data-.*|name|id|alt|aria-label)$/;
    const style = styleOf(part), isLeaf = part !== owners[0] && !part.childElementCount;
    return [
      ...plainClasses(part),
      ...[...part.attributes].filter(({ name }) => naming.test(name)).map(({ value }) => value),
      part.localName.includes("-") ? part.localName : "",
      pictureName(part.matches("use,image") ? attribute(part, "href") || attribute(part, "xlink:href") : attribute(part, "src")),
      ...[style.backgroundImage, style.maskImage].map((image) => pictureName(/url\(([^)]*)/.exec(image)?.[1] ?? "")),
      part.localName === "svg" ? (part.querySelector("title")?.textContent ?? "") : "",
      // An icon font draws a word as a picture.
      isLeaf && (isIconText(part) || /icon|symbol/i.test(`${part.localName} ${attribute(part, "class")}`)) ? collapseSpace(part.textContent) : "",
    ];
  });
  return [...new Set(names.filter((name) => name && name.length <= 60))].slice(-40);
}

/** @param {El} el */
function looksDangerous(el) {
  const variants = ["variant", "color", "kind", "type", "appearance", "intent", "theme", "severity", "tone"];
  return canBePressed(el) && controlAndHost(el).some((part) => /\b(danger|dangerous|destructive|negative|critical|error)\b/.test(wordsOfName(
    [...plainClasses(part), ...variants.flatMap((name) => [attribute(part, name), attribute(part, `data-${name}`)])].join(" "))));
}

/** The control, and the form that it hands in. @param {El} el */
const controlAndForm = (el) => (canBePressed(el) ? [...controlAndHost(el), ...(isSubmit(el) ? [/** @type {El} */ (el.form)] : [])] : []);

/** Whether an attribute such as data-confirm has the person confirm first. @param {El} el */
const asksFirst = (el) => controlAndForm(el).some((part) => Element.prototype.getAttributeNames.call(part).some((name) => /[-:]confirm$/.test(name)));

/** What a handler in its markup passes to confirm(), as it is written there. @param {El} el */
function warningOf(el) {
  const handlers = controlAndForm(el).flatMap((part) => ["onclick", "onsubmit", "href"].map((name) => attribute(part, name)));
  const call = /\bconfirm\(\s*(?:(["'`])((?:\\.|(?!\1).)*)\1)?/.exec(handlers.join("\n"));
  return call ? (call[2] || "…").slice(0, 200) : "";
}

/** Whether its markup says that it only closes its box. @param {El} el */
function dismisses(el) {
  if (!canBePressed(el)) return false;
  const closes = el.getAttributeNames().some((name) => /^data-.*(dismiss|close|cancel)$/.test(name))
    && !listensTo(el, PRESSES) && !/primary|confirm/.test(attribute(el, "class")); // a button that acts may close its box too
  const isNamedSo = [...plainClasses(el), attribute(el, "id"), attribute(el, "value"), attribute(el, "command"), attribute(el, "data-testid")]
    .some((name) => /\b(cancel|close|dismiss|reject|no)( btn| button)?$/.test(wordsOfName(name)));
  return closes || isNamedSo || el.type === "reset" || attribute(el, "popovertargetaction") === "hide";
}

/** Whether it is a button of a picker, which moves options between two lists and leaves the saving to its form. @param {El} el */
function movesOptions(el) {
  const form = roleOf(el) === "button" && !isSubmit(el) && formOf(el);
  return !!form && ancestry(el).slice(1, 4).some((box) => box !== form && holds(form, box) && memo("picker", box, () =>
    within(box, "select[multiple]").length === 2 && !within(box, "button,input").some(isSubmit)));
}

/** "METHOD address" of what pressing it sends, or "". Of the query, only what names a command is kept. @param {El} el */
function requestOf(el) {
  const form = isSubmit(el) ? /** @type {El} */ (el.form) : null;
  const hidden = form ? memo("hidden", form, () => within(form, "input[type=hidden]")) : [];
  const sent = [...hidden, ...(form ? [el] : [])].map((field) => [String(field.name), String(field.value)]);
  let method = attribute(el, "data-turbo-method") || attribute(el, "data-method"), address = attribute(el, "href");
  if (form) {
    const written = attribute(el, "formmethod") || attribute(form, "method");
    const isScripted = !written && (listensTo(form, "submit", true) || listensTo(el, PRESSES));
    method ||= sent.findLast(([name]) => name.toLowerCase() === "_method")?.[1] || written || (isScripted ? "POST" : "GET");
    address = attribute(el, "formaction") || attribute(form, "action");
  }
  for (const part of form ? [form, el] : [el]) {
    for (const verb of ["post", "put", "patch", "delete"]) {
      const name = [`hx-${verb}`, `data-hx-${verb}`].find((each) => Element.prototype.hasAttribute.call(part, each));
      if (name) [method, address] = [verb, attribute(part, name)];
    }
  }
  if (!method) return "";
  const [path, query] = address.split("#")[0].split("?");
  const commands = new URLSearchParams([...new URLSearchParams(query), ...sent].filter(([name]) => COMMAND_KEY.test(name)));
  return `${method.toUpperCase()} ${path}${commands.size ? `?${commands}` : ""}`.slice(0, 300);
}

/** @param {El} field */
function inputKind(field) {
  const filledWith = attribute(field, "autocomplete");
  if (filledWith.includes("one-time-code")) return "code";
  if (isPassword(field)) return filledWith.includes("new-password") ? "new-password" : "password";
  return field.localName !== "input" ? "lines" : field.type === "search" ? "search" : "text";
}

/** The text fields of its form. With no form, those of the nearest box that has any. @param {El} el */
function inputsAround(el) {
  if (roleOf(el) !== "button" && !takesText(el)) return [];
  const fieldsIn = (/** @type {El} */ box) => memo("inputs", box, () => {
    const fields = within(box, TEXT_FIELDS).filter(takesText).slice(0, 200);
    return fields.filter((field, index) => (index < 12 || isPassword(field)) && visible(field)).map((field) => ({
      kind: inputKind(field),
      label: collapseSpace(`${nameOf(field) || nearOf(field)[0]} ${wordsOfName(attribute(field, "name"))}`).slice(0, 80),
      filled: !!valueOf(field),
    }));
  });
  const form = formOf(el);
  if (form) return fieldsIn(form);
  for (const box of ancestry(el).slice(1, 7)) {
    if (fieldsIn(box).length > (takesText(el) ? 1 : 0) || box.matches(`${DIALOG},${TABLE_ROW},section,body`)) return fieldsIn(box);
  }
  return [];
}

/**
 * What the box around it says, if that is shaped like a confirmation: it has few controls, and either asks a question,
 * or floats and offers a choice.
 * @param {El} el
 */
function questionOf(el) {
  if (!isControl(el) && !clickable(el)) return "";
  const dialog = closest(el, DIALOG);
  for (const box of dialog ? [dialog] : ancestry(el).slice(1, 7)) {
    const question = memo("question", box, () => {
      const controls = withinBig(box, CONTROLS);
      const shown = controls.length > 30 ? controls : controls.filter(visible);
      if (shown.length > (dialog ? 12 : 6) || box.matches("html,nav,[role=menu]")) return null;
      const text = textOf(box, mute, 400);
      const floats = !!dialog || box.matches("[popover],[role=tooltip]") || /^(absolute|fixed)$/.test(styleOf(box).position);
      const answers = shown.filter((each) => each.matches(PRESSABLE) && /\p{L}.|[^\0-\u2fff]/u.test(textOf(each) || each.value || ""));
      const asks = /[?？؟]/.test(textOf(box, (part) => mute(part) || part.matches("a"), 400));
      return asks || (floats && answers.length > 1) ? text : "";
    });
    if (question !== "") return question ?? "";
  }
  return "";
}
